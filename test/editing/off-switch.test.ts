import { expect, test } from 'vitest';
import { planOffSwitch } from '../../electron/editing/fixes/plan-off-switch.ts';
import { errorWithCode } from '../support/errors.ts';
import { git } from '../support/git.ts';
import { inspectWorld } from '../support/loading.ts';
import { editorOn } from './support.ts';

const SERVER = { 'ws/.gemini/settings.json': { json: { mcpServers: { docs: { command: 'docs' } } } } };

async function editFor({ ask }) {
  const [{ fingerprint, gates }] = (await ask('audit.report')).items;
  return { edit: { type: 'auditSwitchOff', fingerprint, tool: 'gemini' }, gate: gates[0] };
}

test("an item is switched off in the user's own file, and the change can be undone", async () => {
  const editor = editorOn(SERVER);
  const before = editor.snapshot();
  const { edit, gate } = await editFor(editor);
  const { title, files, notes, journalId } = await editor.make(edit);
  expect([title, notes]).toEqual([gate.offSwitch, []]);
  expect(files.map(({ path }) => path.startsWith(editor.world.home))).toEqual([true]);
  await expect(editor.plan(edit)).rejects.toThrow(errorWithCode('stale'));
  expect((await editFor(editor)).gate.isOff).toBe(true);
  await editor.undo(journalId);
  expect(editor.snapshot()).toEqual(before);
});

test('nothing is planned for an item that has changed, or for a tool that does not run it', async () => {
  const editor = editorOn(SERVER);
  const { edit } = await editFor(editor);
  await expect(editor.plan({ ...edit, tool: 'codex' })).rejects.toThrow(errorWithCode('stale'));
  editor.world.write({ 'ws/.gemini/settings.json': { json: { mcpServers: { docs: { command: 'other' } } } } });
  await expect(editor.plan(edit)).rejects.toThrow(errorWithCode('stale'));
});

const LOCAL = 'ws/.claude/settings.local.json';

async function planIn(files, ...gitCommands) {
  const { world, resolution } = editorOn(files);
  for (const args of gitCommands) git(world, 'ws', ...args.split(' '));
  const fix = { type: 'setKey', title: 'Switch off', path: world.path(LOCAL), at: ['disableAllHooks'], value: true };
  return planOffSwitch(await resolution(), await inspectWorld(world), fix);
}

test.each([
  ['outside Git', {}, [], []],
  ['ignored', { 'ws/.gitignore': '*.local.json' }, ['init'], []],
  ["ignored by the user's rules", { 'home/.config/git/ignore': '**/settings.local.json' }, ['init'], []],
  ['not ignored', {}, ['init'], ['Git does not ignore .claude/settings.local.json']],
  ['tracked', { 'ws/.gitignore': '*.local.json', [LOCAL]: '{}' }, ['init', 'add -f .'], ['Git tracks']],
])('a personal file that is %s gets its note', async (_, files, commands, notes) => {
  expect((await planIn(files, ...commands)).notes).toEqual(notes.map((note) => expect.stringContaining(note)));
});

test.each([
  ['to the shared settings', { 'ws/.claude/settings.json': '{}', [LOCAL]: { link: 'settings.json' } }],
  ['to a file that is missing', { [LOCAL]: { link: '../package.json' } }],
  ["to the user's settings", { 'home/.claude/settings.json': '{}', [LOCAL]: { link: '/home/.claude/settings.json' } }],
  ['from its folder', { 'ws/other/README': '', 'ws/.claude': { link: 'other' } }],
])('a link %s does not lead the write there', async (_, files) => {
  await expect(planIn(files)).rejects.toThrow(errorWithCode('path_escape'));
});
