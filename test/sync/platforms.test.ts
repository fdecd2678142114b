import { expect, test } from 'vitest';
import { withHome } from '../../electron/fs/paths.ts';
import { asWritten, folderLinkTarget, linkType } from '../../electron/fs/platform-links.ts';
import { claudeDesktopFile } from '../../electron/tools/claude-desktop.ts';
import { scratchWorld } from '../support/scratch.ts';
import { syncIn } from './support.ts';

test.each([
  ['linux', '/r/.claude/skills', '/r/.agents/skills/a', '../../.agents/skills/a', 'dir'],
  ['darwin', '/r/.claude/skills', '/r/.agents/skills/a', '../../.agents/skills/a', 'dir'],
  ['win32', 'C:\\r\\.claude\\skills', 'C:\\r\\.agents\\skills\\a', 'C:\\r\\.agents\\skills\\a', 'junction'],
  ['win32', 'C:\\r\\.claude\\skills', 'D:\\skills\\a', 'D:\\skills\\a', 'junction'],
  // No junction can lie on a share, or lead to one.
  ['win32', '\\\\nas\\r\\.claude\\skills', '\\\\nas\\r\\.agents\\a', '..\\..\\.agents\\a', 'dir'],
])('on %s, a skill is linked from %s to %s', (platform, from, to, target, type) => {
  expect(folderLinkTarget(from, to, platform)).toBe(target);
  expect([linkType(from, target, false, platform), linkType(from, target, true, platform)]).toEqual([type, 'file']);
});

test('a junction reads back as it was planned, so that undo and a second export know it', () => {
  const read = ['C:\\r\\a\\', 'C:\\r\\a', 'C:\\'].map((target) => asWritten(target, 'win32'));
  expect([...read, asWritten('a\\', 'linux')]).toEqual(['C:\\r\\a', 'C:\\r\\a', 'C:\\', 'a\\']);
});

const FILE = 'Claude/claude_desktop_config.json';
const MSIX = `AppData/Local/Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/${FILE}`;
const USUAL = `AppData/Roaming/${FILE}`;

test.each([
  ['win32', [MSIX, USUAL, 'AppData/Local/Packages/Claude_empty/Settings/a'], MSIX],
  ['win32', [USUAL, 'AppData/Local/Packages/Claude_empty/Settings/a'], USUAL],
  ['win32', [], USUAL],
  ['darwin', [MSIX], `Library/Application Support/${FILE}`],
  ['linux', [MSIX], `.config/${FILE}`],
])("on %s with %j, Claude Desktop's file is %s", (platform, files, found) => {
  const world = scratchWorld(Object.fromEntries(files.map((name) => [`home/${name}`, '{}'])));
  expect(claudeDesktopFile(world.env, platform)).toBe(world.path('home', found));
});

test('LOCALAPPDATA moves the packages', () => {
  const world = scratchWorld({ [`moved/${MSIX}`]: '{}' });
  const env = { ...world.env, LOCALAPPDATA: world.path('moved/AppData/Local') };
  expect(claudeDesktopFile(env, 'win32')).toBe(world.path('moved', MSIX));
});

test("an editor's ${userHome} comes in as ${HOME}, and goes out as it came", async () => {
  const docs = { command: 'docs', args: ['${userHome}/notes'] };
  const world = scratchWorld({ 'ws/.vscode/mcp.json': { json: { servers: { docs } } } });
  await syncIn(world).import('vscode');
  await syncIn(world).export(['cursor']);
  const argsIn = (file) => JSON.parse(world.read(file)).mcpServers.docs.args;
  expect([argsIn('ws/.agents/mcp.json'), argsIn('ws/.cursor/mcp.json')]).toEqual([['${HOME}/notes'], docs.args]);

  // As 0.1.0 exported it.
  world.write({ 'ws/.cursor/mcp.json': world.read('ws/.cursor/mcp.json').replace('userHome', 'env:HOME') });
  expect((await syncIn(world).cell('docs', 'cursor')).state).toBe('in-sync');
});

test.each([
  ['win32', { USERPROFILE: 'C:\\Users\\a' }, 'C:\\Users\\a'],
  ['win32', { USERPROFILE: 'C:\\Users\\a', HOME: 'D:\\a' }, 'D:\\a'],
  ['linux', { USERPROFILE: '/a' }, undefined],
])('on %s with %j, ${HOME} is %s', (platform, env, home) => {
  expect([withHome(env, platform).HOME, { ...withHome(env, platform) }]).toEqual([home, env]);
});
