// These tests are of files that no tool would write, and of what the audit says where it lists nothing.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { mayHaveTools } from '../../electron/inspection/presence.ts';
import { FINDERS } from '../../electron/tools/audit/index.ts';
import { auditWorld } from '../support/audit.ts';
import { scanOf } from '../support/resolution.ts';
import { scratchWorld } from '../support/scratch.ts';
import { markdown } from '../support/world.ts';
import { claudeHook, flatHook, inRepository, line } from './rows.ts';

const ODD = { toString: 1 };

test.for([
  ['.mcp.json', line({ mcpServers: { a: { command: 'run', env: { A: ODD } } } })],
  ['.github/hooks/a.json', line({ hooks: { Stop: [{ command: 'run', env: { A: ODD } }] } })],
  ['.codex/config.toml', 'model_catalog_json = { toString = 1 }'],
  ['opencode.json', line({ provider: { a: { options: { apiKey: ODD } } } })],
])('a key named toString in %s is a key like any other', async ([name, text]) => {
  const { items } = await auditWorld(inRepository({ [`ws/${name}`]: text }));
  expect(items.map(({ kind, path }) => [kind === 'unreadable', path])).toEqual([[false, `ws/${name}`]]);
});

test('a finder that fails is an item, and hides nothing that the others find', async () => {
  const spy = vi.spyOn(FINDERS.codex, 'inFolder').mockImplementation(() => {
    throw new Error('Odd');
  });
  onTestFinished(() => spy.mockRestore());
  const { items } = await auditWorld(inRepository({ 'ws/.cursor/hooks.json': flatHook('stop', 'run') }));
  expect(items.map(({ kind, text }) => [kind, text])).toEqual([
    ['unreadable', "Dotdeck failed on Codex's files in this folder: Error: Odd"],
    ['hook', 'run'],
  ]);
});

test.runIf(process.platform === 'linux')('a folder whose name is not UTF-8 is named as a gap', async () => {
  const world = scratchWorld({ 'ws/a/.cursor/hooks.json': flatHook('stop', 'run') });
  const odd = Buffer.concat([Buffer.from(world.path('ws/a')), Buffer.from([0xff])]);
  fs.renameSync(world.path('ws/a'), odd);
  const { examined } = await auditWorld(world);
  fs.renameSync(odd, world.path('ws/a'));
  expect(examined.gaps).toEqual(['a\ufffd was not searched, since its name is not UTF-8.']);
});

test.skipIf(process.platform === 'win32').for(['.gitignore', 'a/.gitignore', '.git/info/exclude'])(
  'a pipe in place of %s does not hold the audit up',
  async (name) => {
    const world = inRepository({ [`ws/${name}`]: '', 'ws/a/.cursor/hooks.json': flatHook('stop', 'run') });
    fs.rmSync(world.path(`ws/${name}`));
    execFileSync('mkfifo', [world.path(`ws/${name}`)]);
    const { examined, items } = await auditWorld(world);
    expect(items.map(({ text }) => text)).toEqual(['run']);
    expect(examined.gaps).toEqual([expect.stringContaining(`${name} is a pipe or a device`)]);
    expect(await mayHaveTools({ cwd: world.ws, home: world.home, env: {} }, await scanOf(world))).toBe(true);
  },
);

test('hooks that none of the tools loads are named, and are no items', async () => {
  const { examined, items } = await auditWorld(
    scratchWorld({
      'ws/.claude/settings.json': claudeHook('Stop', 'listed'),
      'ws/.agents/hooks.json': line({ guard: { Stop: [{ command: 'a' }] } }),
      'ws/.windsurf/hooks.json': flatHook('pre_run_command', 'b'),
      'ws/docs/a/SKILL.md': markdown('hooks:\n  Stop:\n    - command: c', 'Body'),
      'ws/templates/settings.json': claudeHook('Stop', 'd'),
      'ws/docs/b/SKILL.md': markdown('name: b', 'hooks:\n  command: an example'),
      'ws/src/settings.json': line({ hooks: '@/hooks' }),
    }),
  );
  expect(items.map(({ text }) => text)).toEqual(['listed']);
  expect(examined.gaps).toEqual([
    expect.stringContaining('.agents/hooks.json are not listed. Dotdeck runs them only once you approve'),
    expect.stringContaining('.windsurf/hooks.json, docs/a/SKILL.md and templates/settings.json are not listed'),
  ]);
});

test.for([
  ['.cursor/permissions.json', 'autoRun'],
  ...['terminal', 'edits', 'urls'].map((key) => ['.vscode/settings.json', `chat.tools.${key}.autoApprove`]),
])('in %s, %s counts as a flag too', async ([name, key]) => {
  const textsFor = async (value) =>
    (await auditWorld(scratchWorld({ [`ws/${name}`]: line({ [key]: value }) }))).items.map(({ text }) => text);
  expect([await textsFor(true), await textsFor(false)]).toEqual([[`${key}: true`], []]);
});
