import fs from 'node:fs';
import { expect, test } from 'vitest';
import { errorWithCode } from '../support/errors.ts';
import { eventually } from '../support/eventually.ts';
import { editorOn } from './support.ts';

const KEY = 'sk-live-4f9a8b7c6d5e4f3a2b1c0d9e8f7a6b5c';

async function edit({ ask, world, make }, name, change) {
  const path = world.path(name);
  const { text, revision } = await ask('edit.open', { path });
  return make({ type: 'text', path, revision, text: change(text) });
}

test.each(['ws/pkg/GEMINI.md', 'ws/.cursor/rules/misnamed.md', 'home/.claude/commands/review.md'])(
  '%s is shown, edited with its line endings, and put back',
  async (name) => {
    const editor = editorOn({ [name]: '\ufeffOne\r\nTwo\r\n' });
    const { world, ask } = editor;
    expect(await ask('source.read', { path: world.path(name) })).toMatchObject({ text: 'One\nTwo\n' });
    const { journalId } = await edit(editor, name, (text) => `${text}Three\n`);
    expect(world.read(name)).toBe('\ufeffOne\r\nTwo\r\nThree\r\n');
    await editor.undo(journalId);
    expect(world.read(name)).toBe('\ufeffOne\r\nTwo\r\n');
  },
);

test("a link of the user's own is written through, and stays", async () => {
  const editor = editorOn({ 'dotfiles/gemini.md': 'One', 'home/.gemini/GEMINI.md': { link: '/dotfiles/gemini.md' } });
  await edit(editor, 'home/.gemini/GEMINI.md', () => 'Two');
  expect(editor.world.read('dotfiles/gemini.md')).toBe('Two');
});

test("the diff of a tool's settings is masked, and the file keeps its key", async () => {
  const editor = editorOn({ 'ws/.mcp.json': { json: { mcpServers: { a: { command: 'a', env: { API_KEY: KEY } } } } } });
  const plan = await edit(editor, 'ws/.mcp.json', (text) => text.replace('"command": "a"', '"command": "b"'));
  expect(JSON.stringify(plan)).toContain('API_KEY');
  expect(JSON.stringify(plan)).not.toContain(KEY);
  expect(editor.world.read('ws/.mcp.json')).toContain(KEY);
});

test.each([
  ['a link out of the repository', 'ws/GEMINI.md', { link: '/home/notes.md' }, /outside the repository/],
  ['a link to a credentials file', 'ws/GEMINI.md', { link: '.env' }, /keys or sign-in tokens/],
  ["a link into Git's data", 'ws/GEMINI.md', { link: '.git/config' }, /Git's own data/],
])('%s is revealed, and never shown or written', async (_, name, content, reason) => {
  const secrets = { 'home/notes.md': KEY, 'ws/.env': KEY, 'ws/.git/config': KEY };
  const { ask, plan, world, revealed } = editorOn({ ...secrets, [name]: content });
  const path = world.path(name);
  for (const request of ['source.read', 'edit.open', 'edit.check'])
    await expect(ask(request, { path, text: '' })).rejects.toThrow(reason);
  await expect(plan({ type: 'text', path, revision: '', text: '' })).rejects.toThrow(errorWithCode('not_opened'));
  await ask('source.reveal', { path });
  expect(revealed).toEqual([path]);
});

test('a file that no tool names is refused, and so is a link that was swapped in', async () => {
  const { ask, world, host } = editorOn({ 'ws/GEMINI.md': 'One', 'ws/notes.md': KEY, 'home/notes.md': KEY });
  for (const path of ['ws/notes.md', 'home/notes.md'].map((name) => world.path(name))) {
    await expect(ask('source.read', { path })).rejects.toThrow(errorWithCode('not_opened'));
    await expect(ask('source.reveal', { path })).rejects.toThrow(errorWithCode('refused'));
  }
  const path = world.path('ws/GEMINI.md');
  await ask('edit.open', { path });
  world.remove('ws/GEMINI.md');
  fs.symlinkSync(world.path('home/notes.md'), path);
  await expect(ask('edit.open', { path })).rejects.toThrow(errorWithCode('not_opened'));
  await host.workspaces.refreshTools();
  await expect(ask('edit.open', { path })).rejects.toThrow(errorWithCode('not_opened'));
});

test('a file that is deleted under its editor can be written again', async () => {
  const { ask, make, world, host } = editorOn({ 'ws/.claude/commands/a.md': 'One' });
  const path = world.path('ws/.claude/commands/a.md');
  await ask('edit.open', { path });
  world.remove('ws/.claude');
  await host.workspaces.refreshTools();
  await expect(ask('edit.open', { path })).rejects.toThrow(errorWithCode('file_gone'));
  await make({ type: 'text', path, revision: '', text: 'Two' });
  expect(world.read('ws/.claude/commands/a.md')).toBe('Two');
});

test.each([
  ['ws/.claude/settings.json', '{\n"a": 1\n"b": 2}', [3]],
  ['ws/.codex/config.toml', 'a = 1\nb =', [2]],
  ['ws/.claude/agents/a.md', '---\nname: a\n', [1]],
  ['ws/.cursor/rules/a.mdc', '---\nglobs: *.ts,*.tsx\n---\n', []],
  ['ws/GEMINI.md', '---\nA rule, and no front matter.', []],
])('the syntax errors of an unsaved %s have their lines', async (name, text, lines) => {
  const { ask, world } = editorOn({ [name]: '' });
  const { diagnostics } = await ask('edit.check', { path: world.path(name), text });
  expect(diagnostics.filter(({ severity }) => severity === 'error').map(({ source }) => source.line)).toEqual(lines);
  expect(world.read(name)).toBe('');
});

test('an unsaved text has the problems and effects that it would have for the tools', async () => {
  const name = 'ws/.opencode/skills/a/SKILL.md';
  const { ask, world } = editorOn({ [name]: '---\nname: a\ndescription: Does a.\n---\n' });
  const check = (text) => ask('edit.check', { path: world.path(name), text });
  expect(await check(world.read(name))).toEqual({ diagnostics: [], effects: [] });
  expect((await check(`${world.read(name)}More`)).effects).toEqual([
    'OpenCode will read the new text of the skill "a".',
  ]);
  expect(await check('---\ndescription: Does a.\n---\n')).toMatchObject({
    diagnostics: [{ code: 'rejected_by_tool', tools: ['opencode'] }],
    effects: ['OpenCode will reject the skill "a".'],
  });
});

test('an edit that stops a tool says so first, and so does one that repairs it', async () => {
  const name = 'ws/opencode.json';
  const { ask, world } = editorOn({ [name]: '{}' });
  const effects = async (text) => (await ask('edit.check', { path: world.path(name), text })).effects;
  await ask('edit.open', { path: world.path(name) });
  expect((await effects('{'))[0]).toBe('After this, OpenCode sends the model nothing until opencode.json is fixed.');
  world.write({ [name]: '{' });
  await eventually(async () => expect((await effects('{}'))[0]).toBe('OpenCode will work here again.'));
});

test("neither an imported credentials file nor the user's file that a repository names is shown", async () => {
  const { ask, world } = editorOn({
    'ws/.git/HEAD': '',
    'ws/opencode.json': { json: { instructions: ['.env', '~/notes.md'] } },
    'ws/.env': KEY,
    'home/notes.md': KEY,
  });
  await expect(ask('source.read', { path: world.path('ws/.env') })).rejects.toThrow(/keys or sign-in tokens/);
  await expect(ask('source.read', { path: world.path('home/notes.md') })).rejects.toThrow(/outside the repository/);
});

test("Claude Code's state file is revealed and never shown, and an import is edited like any file", async () => {
  const editor = editorOn({
    'home/.claude.json': { json: { mcpServers: { a: { command: 'a', env: { API_KEY: KEY } } } } },
    'ws/CLAUDE.md': '@docs/style.md\n',
    'ws/docs/style.md': 'One',
  });
  const { ask, world, revealed } = editor;
  const path = world.path('home/.claude.json');
  await expect(ask('edit.open', { path })).rejects.toThrow(/keys or sign-in tokens/);
  await ask('source.reveal', { path });
  expect(revealed).toEqual([path]);
  expect(JSON.stringify(await ask('tools.inspect', { alsoTools: 'all' }))).not.toContain(KEY);
  const { effects } = await edit(editor, 'ws/docs/style.md', () => 'Two');
  expect(effects).toEqual([expect.stringMatching(/^Claude Code.* will read the new text of docs\/style.md.$/)]);
});

test("a credentials file is not shown through a link that Dotdeck's own scan follows", async () => {
  const { ask, world } = editorOn({ 'ws/.env': KEY, 'ws/AGENTS.md': { link: '.env' } });
  await expect(ask('source.read', { path: world.path('ws/AGENTS.md') })).rejects.toThrow(errorWithCode('not_opened'));
});
