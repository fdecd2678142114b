import fs from 'node:fs';
import { expect, test } from 'vitest';
import { planToolFix } from '../../electron/editing/fixes/plan-tool-fix.ts';
import { applyPlan } from '../../electron/editing/plan/apply.ts';
import { Journal } from '../../electron/editing/plan/journal.ts';
import { viewOf } from '../../electron/editing/plan/view.ts';
import { mayChangeMeaning } from '../../shared/fix-rules.ts';
import { joinSameFaults } from '../../shared/problem-groups.ts';
import { errorWithCode } from '../support/errors.ts';
import { inspectWorld } from '../support/loading.ts';
import { scratchWorld } from '../support/scratch.ts';
import { skill } from '../support/world.ts';
import { editorOn } from './support.ts';

/** The fix is given as a loader would give it. Its result is returned, once an undo has been seen to restore all. */
async function afterFix(files, fix, read) {
  const editor = editorOn(files);
  const { world } = editor;
  const before = editor.snapshot();
  const full = { title: 'Fix it', ...fix, path: world.path(fix.path) };
  const plan = await planToolFix(await editor.resolution(), await inspectWorld(world), full);
  const journalId = applyPlan(plan, new Journal(world.app));
  const result = read(world);
  await editor.undo(journalId);
  expect(editor.snapshot()).toEqual(before);
  return result;
}

const addLine = { type: 'addLine', line: '@AGENTS.md' };
const setKey = (value, ...at) => ({ type: 'setKey', at, value });
const renameKey = { type: 'renameKey', from: 'globs', to: 'paths' };

test.each([
  ['a.md', undefined, addLine, '@AGENTS.md\n'],
  ['a.md', '\ufeff# Title\r\nText\r\n', addLine, '\ufeff@AGENTS.md\r\n\r\n# Title\r\nText\r\n'],
  ['a.md', '---\na: b\n---\n\nText', addLine, '---\na: b\n---\n@AGENTS.md\n\nText'],
  ['a.md', '---\n---', addLine, '---\n---\n@AGENTS.md\n'],
  ['a.md', '---\nText\n', addLine, '@AGENTS.md\n\n---\nText\n'],
  ['a.md', '\ufeff---\r\na: b\r\n---\r\n', { type: 'removeByteOrderMark' }, '---\r\na: b\r\n---\r\n'],
  ['a.md', '---\r\nb: c # Why\r\n---\r\nText', setKey('a', 'name'), '---\r\nb: c # Why\r\nname: a\r\n---\r\nText'],
  ['a.md', '---\na: b\nc: d\n---\n', setKey(null, 'a'), '---\nc: d\n---\n'],
  ['a.md', '---\na:\n  b: 1\n---\n', setKey(true, 'a', 'c'), '---\na:\n  b: 1\n  c: true\n---\n'],
  ['a.mdc', '---\r\nglobs: *.ts\r\n---\r\nglobs', renameKey, '---\r\npaths: *.ts\r\n---\r\nglobs'],
  ['a.json', '\ufeff{ // globs\n  "globs": 1 }', renameKey, '\ufeff{ // globs\n  "paths": 1 }'],
  ['a.jsonc', '{\r\n  // Why\r\n  "a": 1\r\n}', setKey(2, 'a'), '{\r\n  // Why\r\n  "a": 2\r\n}'],
  ['new/a.json', undefined, setKey('x', 'a', 'b'), '{\n  "a": {\n    "b": "x"\n  }\n}\n'],
  ['a.json', '{ "a": 1, "b": 2 }', setKey(null, 'a'), '{ "b": 2 }'],
  ['a.toml', 'a = 1 # Why\r\n[t]\r\n', setKey(2, 'b'), 'a = 1 # Why\r\nb = 2\r\n[t]\r\n'],
  ['a.toml', '[t]\nc = 1\n', setKey(2, 'b'), 'b = 2\n\n[t]\nc = 1\n'],
  ['a.toml', undefined, setKey(['x'], 'b'), 'b = ["x"]\n'],
])('%s holding %j, fixed by %j', async (name, before, fix, after) => {
  const path = `ws/${name}`;
  const files = before === undefined ? {} : { [path]: before };
  expect(await afterFix(files, { ...fix, path }, (world) => world.read(path))).toBe(after);
});

test.each([
  [{ type: 'rename', path: 'ws/a/one.md', name: 'one.mdc' }, ['ws/a/one.mdc']],
  [{ type: 'rename', path: 'ws/a', name: 'b' }, ['ws/b/one.md']],
  [{ type: 'delete', path: 'ws/a/one.md' }, []],
])('%j leaves %j', async (fix, expected) => {
  const names = await afterFix({ 'ws/a/one.md': 'One' }, fix, (world) => world.list());
  expect(names.filter((name) => /^ws.*one/.test(name))).toEqual(expected);
});

test('a rename is shown as one, with no diff', async () => {
  const editor = editorOn({ 'ws/a/one.md': 'One' });
  const fix = { type: 'rename', title: 'Rename it', path: editor.world.path('ws/a/one.md'), name: 'one.mdc' };
  const plan = await planToolFix(await editor.resolution(), await inspectWorld(editor.world), fix);
  expect(viewOf(plan).files).toEqual([{ action: 'rename', oldName: 'one.md', path: `${fix.path}c`, hunks: [] }]);
});

test('a link is relative, and its folder is made', async () => {
  const fix = { type: 'link', path: 'ws/.claude/skills/a', target: '../../skills/a' };
  const read = (world) => fs.readlinkSync(world.path(fix.path));
  expect(await afterFix({ 'ws/skills/a/SKILL.md': 'A' }, fix, read)).toBe('../../skills/a');
});

test("a link in a tool's own folder is written through", async () => {
  const files = { 'home/dotfiles/a.md': '', 'home/.claude/CLAUDE.md': { link: '../dotfiles/a.md' } };
  const fix = { ...addLine, path: 'home/.claude/CLAUDE.md' };
  expect(await afterFix(files, fix, (world) => world.read('home/dotfiles/a.md'))).toBe('@AGENTS.md\n');
});

test.each([
  ['path_escape', { ...addLine, path: 'home/notes.md' }],
  ['path_escape', { ...addLine, path: 'ws/out.md' }],
  ['path_escape', { ...addLine, path: 'ws/.git/config' }],
  ['refused', { type: 'link', path: 'ws/new.md', target: '../home/notes.md' }],
  ['exists', { type: 'rename', path: 'ws/both.md', name: 'broken.json' }],
  ['exists', { ...renameKey, path: 'ws/both.md' }],
  ['parse_error', { ...setKey(1, 'a'), path: 'ws/broken.json' }],
])('%s refuses %j', async (code, fix) => {
  const files = {
    'home/notes.md': 'Mine',
    'home/.claude/CLAUDE.md': 'Mine',
    'ws/out.md': { link: '/home/.claude/CLAUDE.md' },
    'ws/both.md': '---\nglobs: a\npaths: b\n---\n',
    'ws/broken.json': '{',
  };
  await expect(afterFix(files, fix, () => {})).rejects.toThrow(errorWithCode(code));
});

const UNNAMED = { 'ws/.opencode/skills/a/SKILL.md': skill('Does a.'), 'ws/.git/HEAD': '' };

async function problemsOf({ ask, host, world }) {
  await ask('tools.inspect');
  return host.workspaces.handleOf(world.ws).tools.diagnostics;
}

test("an entry's fix says what each tool will load, and so does its undo", async () => {
  const editor = editorOn({ 'ws/AGENTS.md': 'Be brief.', 'ws/.gemini/settings.json': '{}\n', 'ws/.git/HEAD': '' });
  const { ask, make, plan, world } = editor;
  world.write({ 'home/.gemini/trustedFolders.json': { json: { [world.ws]: 'TRUST_FOLDER' } } });
  const { entries } = (await ask('tools.inspect')).tools.find(({ tool }) => tool === 'gemini');
  const { kind, id, path, fix } = entries.find((entry) => entry.id === 'AGENTS.md');
  const edit = { type: 'toolFix', tool: 'gemini', kind, id, path };
  const { title, effects, journalId } = await make(edit);
  expect(title).toBe(fix);
  expect(effects).toContain('Gemini CLI will load AGENTS.md.');
  expect(world.read('ws/.gemini/settings.json')).toContain('AGENTS.md');
  await expect(plan(edit)).rejects.toThrow(errorWithCode('stale'));
  expect((await plan({ type: 'undo', journalId })).effects).toContain('Gemini CLI will no longer load AGENTS.md.');
});

test("a tool's problem is fixed alone, and never with others", async () => {
  const editor = editorOn({ ...UNNAMED, 'ws/.opencode/skills/b/SKILL.md': skill('Does b.') });
  const diagnostics = await problemsOf(editor);
  expect(diagnostics.map(mayChangeMeaning)).toEqual([true, true]);
  await expect(editor.plan({ type: 'fix', diagnostics })).rejects.toThrow(errorWithCode('refused'));
  const { effects } = await editor.make({ type: 'fix', diagnostics: diagnostics.slice(0, 1) });
  expect(effects).toEqual(['OpenCode will load the skill "a".']);
  await editor.host.workspaces.refreshTools();
  expect(await problemsOf(editor)).toEqual(diagnostics.slice(1));
});

test("Dotdeck's own problem keeps its fix when it is joined with a tool's", async () => {
  const editor = editorOn({ 'ws/.agents/skills/a/skill.md': skill('Does a.\nname: a'), 'ws/opencode.json': '{}' });
  const diagnostics = joinSameFaults([...(await editor.resolution()).diagnostics, ...(await problemsOf(editor))]);
  expect(diagnostics).toMatchObject([{ code: 'skill_file_name', tools: ['opencode'] }]);
  await editor.make({ type: 'fix', diagnostics });
  expect(editor.world.read('ws/.agents/skills/a/SKILL.md')).toContain('name: a');
});

test("check makes a tool's fix only at its position, and in the user's files only with --global", async () => {
  const [own, users] = ['ws/.opencode/skills/a/SKILL.md', 'home/.config/opencode/skills/b/SKILL.md'];
  const world = scratchWorld({ ...UNNAMED, [users]: skill('Does b.') });
  const fix = (name, ...more) => world.run(['check', '--fix', '--only', `${world.path(name)}:1`, ...more]);
  await world.run(['check', '--fix', '--global']);
  expect((await fix(users)).stderr).toContain('--global');
  expect(world.read(own) + world.read(users)).not.toContain('name:');
  expect((await fix(own)).stdout).toContain('OpenCode will load the skill "a".');
  await fix(users, '--global');
  expect([world.read(own), world.read(users)]).toEqual(['a', 'b'].map((id) => expect.stringContaining(`name: ${id}`)));
});

test('the fix for instructions that another file hides makes Claude Code load them', async () => {
  const editor = editorOn({ 'ws/AGENTS.md': 'Be brief.', 'ws/CLAUDE.local.md': 'Mine.\r\n', 'ws/.git/HEAD': '' });
  const diagnostics = await problemsOf(editor);
  expect(diagnostics).toMatchObject([{ code: 'instructions_hidden' }]);
  expect((await editor.make({ type: 'fix', diagnostics })).effects).toContain('Claude Code will load AGENTS.md.');
  await editor.host.workspaces.refreshTools();
  expect(await problemsOf(editor)).toEqual([]);
});
