import fs from 'node:fs';
import { expect, test } from 'vitest';
import { git } from '../support/git.ts';
import { loadAs } from '../support/loading.ts';
import { scratchWorld } from '../support/scratch.ts';
import { EXPORTABLE, syncIn } from './support.ts';

const rule = (keys: string, body: string) => `---\n${keys}\n---\n\n${body}\n`;
const FOUR = {
  'ws/.agents/rules/api.md': rule('description: For the API\nglobs: "src/api/**/*.{ts,js},*.json"', 'Use codes.'),
  'ws/.agents/rules/audit.md': rule('trigger: manual\ndescription: An audit', 'Read it all.'),
  'ws/.agents/rules/release.md': rule('trigger: model_decision\ndescription: "Releases: tags"', 'Tag first.'),
  'ws/.agents/rules/style.md': 'Use tabs.\n',
};

function setUp(files, scope?) {
  const world = scratchWorld(files);
  const sync = syncIn(world, scope);
  const rules = async () =>
    Object.fromEntries(
      (await sync.entries()).flatMap(({ kind, id, fields }) => (kind === 'rule' ? [[id, fields]] : [])),
    );
  const edit = (file, from, to) => {
    expect(world.read(file)).toContain(from);
    world.write({ [file]: world.read(file).replace(from, to) });
  };
  /** The result counts the files that the tool loads and that hold the text. */
  const timesIn = async (tool, text) => {
    const { entries } = await loadAs(tool, world, { assumeTrusted: true });
    const used = entries.filter(({ state }) => state === 'loaded' || state === 'on-demand');
    return used.reduce((sum, { path }) => sum + fs.readFileSync(path, 'utf8').split(text).length - 1, 0);
  };
  return { world, sync, rules, edit, timesIn };
}

test('Cursor and VS Code get the four triggers in their own keys', async () => {
  const { world, sync } = setUp(FOUR);
  const { notes } = await sync.export(['cursor', 'vscode']);
  const both = (name) =>
    [`ws/.cursor/rules/${name}.mdc`, `ws/.github/instructions/${name}.instructions.md`].map(world.read);
  expect(both('api')).toEqual([
    rule('description: For the API\nglobs: src/api/**/*.ts,src/api/**/*.js,*.json\nalwaysApply: false', 'Use codes.'),
    rule('description: For the API\napplyTo: "src/api/**/*.ts,src/api/**/*.js,**/*.json"', 'Use codes.'),
  ]);
  expect(both('audit')).toEqual([rule('alwaysApply: false', 'Read it all.'), 'Read it all.\n']);
  expect(both('release')[1]).toBe(rule('description: "Releases: tags"', 'Tag first.'));
  expect(both('style')).toEqual([rule('alwaysApply: true', 'Use tabs.'), rule('applyTo: "**"', 'Use tabs.')]);
  expect((await sync.cell('api', 'vscode')).dropped).toEqual(['the limit of *.json to the top folder']);
  expect(notes.join()).not.toContain('is meant to apply');
});

test('Claude Code gets files, and an index of the rules on request', async () => {
  const { world, sync } = setUp(FOUR);
  await sync.export(['claude-code']);
  expect(world.read('ws/.claude/rules/api.md')).toBe(
    rule('paths:\n  - "src/api/**/*.ts"\n  - "src/api/**/*.js"\n  - "/*.json"', 'Use codes.'),
  );
  expect((await loadAs('claude-code', world)).states).toMatchObject({
    'ws/CLAUDE.md': 'loaded',
    'ws/.claude/rules/api.md': 'on-demand',
    'ws/.claude/rules/style.md': 'loaded',
  });
  expect(world.read('ws/CLAUDE.md')).toContain('- Only when asked for it, read `.agents/rules/audit.md`.');
});

test('Codex gets an index, which goes with its last rule', async () => {
  const { world, sync } = setUp(FOUR);
  await sync.export(['codex']);
  expect(world.read('ws/AGENTS.md').split('\n\n')).toEqual([
    '<!-- dotdeck:rules:begin (exported from .agents/rules; edit them there) -->',
    '- For `src/api/**/*.{ts,js}`, `*.json`, read `.agents/rules/api.md`.',
    '- Only when asked for it, read `.agents/rules/audit.md`.',
    '- When this is relevant (Releases: tags), read `.agents/rules/release.md`.',
    '<!-- dotdeck:rule style -->\nUse tabs.\n<!-- dotdeck:rule:end -->',
    '<!-- dotdeck:rules:end -->\n',
  ]);
  expect((await sync.cell('api', 'codex')).dropped).toEqual([expect.stringMatching(/^globs/)]);
  expect((await sync.matrix()).importable).toEqual([]);
  expect((await sync.entries()).map(({ kind }) => kind)).not.toContain('repo-instructions');
  for (const file of Object.keys(FOUR)) fs.rmSync(world.path(file));
  await sync.export(['codex']);
  expect(world.exists('ws/AGENTS.md')).toBe(false);
});

test("a file's own text comes back byte for byte, and so does text that was added to the block", async () => {
  const own = '\ufeff# Ours\r\n\r\nBe brief.\r\n';
  const { world, sync, edit } = setUp({ 'ws/.agents/rules/style.md': 'Use tabs.', 'ws/GEMINI.md': own });
  await sync.export(['gemini']);
  edit('ws/GEMINI.md', '<!-- dotdeck:rules:end', 'Mine.\r\n<!-- dotdeck:rules:end');
  world.write({ 'ws/.agents/rules/style.md': 'Use spaces.' });
  await sync.export(['gemini']);
  expect(world.read('ws/GEMINI.md')).toMatch(/Use spaces\.[\s\S]*Mine\./);
  fs.rmSync(world.path('ws/.agents/rules/style.md'));
  await sync.export(['gemini']);
  expect(world.read('ws/GEMINI.md')).toBe(`${own}\r\nMine.\r\n`);
});

test('an edit in the block is kept, and can be taken back', async () => {
  const { world, sync, edit, rules } = setUp(FOUR);
  await sync.export(['codex']);
  edit('ws/AGENTS.md', 'Use tabs.', 'Use wide tabs.');
  edit('ws/AGENTS.md', '`*.json`', '`docs/**`');
  edit('ws/AGENTS.md', 'Only when asked for it', 'On Fridays');
  edit('ws/.agents/rules/release.md', 'Releases', 'Versions');
  await sync.export(['codex']);
  expect(world.read('ws/AGENTS.md')).toMatch(/docs\/\*\*[\s\S]*On Fridays[\s\S]*Versions[\s\S]*wide tabs/);
  const { notes } = await sync.import('codex');
  expect(notes.join()).toContain('put in other words');
  expect(await rules()).toMatchObject({
    style: { body: 'Use wide tabs.' },
    api: { globs: ['src/api/**/*.{ts,js}', 'docs/**'], description: 'For the API', body: 'Use codes.' },
  });
});

test('Git merges changes to neighbours in the block', async () => {
  const { world, sync, edit } = setUp(FOUR);
  const commit = async () => {
    await sync.export(['codex']);
    git(world, 'ws', 'add', '--all');
    git(world, 'ws', 'commit', '--message', 'Change');
  };
  git(world, 'ws', 'init', '--initial-branch', 'main');
  await commit();
  git(world, 'ws', 'switch', '--create', 'other');
  edit('ws/.agents/rules/api.md', '*.json', 'docs/**');
  await commit();
  git(world, 'ws', 'switch', 'main');
  edit('ws/.agents/rules/audit.md', 'manual', 'model_decision');
  await commit();
  git(world, 'ws', 'merge', 'other', '--no-edit');
  expect(world.read('ws/AGENTS.md')).toMatch(/docs\/\*\*.*\n\n.*An audit/);
  expect((await sync.export(['codex'])).files).toEqual([]);
});

test.each([
  ['claude-code', '.claude/rules/a.md', 'paths: "*.ts, src/, /Makefile"', ['**/*.ts', '**/src/**', 'Makefile']],
  ['claude-code', '.claude/rules/a.md', 'paths:\n  - **/*.{ts,tsx}', ['**/*.{ts,tsx}']],
  ['claude-code', '.claude/rules/a.md', 'globs: src/**', ['src/**']],
  ['cursor', '.cursor/rules/a.mdc', 'description:\nglobs: *.ts,docs/**\nalwaysApply: false', ['*.ts', 'docs/**']],
  ['cursor', '.cursor/rules/a.mdc', 'globs: **/*', ['**/?*']],
  [
    'vscode',
    '.github/instructions/a.instructions.md',
    "applyTo: '*.py, {lib/**,*.c}'",
    ['**/*.py', 'lib/**', '**/*.c'],
  ],
])('%s keeps %s scoped with %j', async (tool, file, keys, globs) => {
  const { sync, rules } = setUp({ [`ws/${file}`]: `\ufeff${rule(keys, 'Hi.').replaceAll('\n', '\r\n')}` });
  await sync.import(tool);
  expect((await rules()).a).toEqual({ trigger: 'glob', description: '', globs, body: 'Hi.' });
  expect((await sync.export([tool])).files).toEqual([]);
});

test('a rule that the tool applies more widely than it was meant says so', async () => {
  const { sync } = setUp({ 'ws/.claude/rules/a.md': rule('globs: src/**', 'Hi.') });
  await sync.import('claude-code');
  expect((await sync.cell('a', 'claude-code')).detail).toContain('It is meant to apply to some files');
});

test('a rule in a subfolder keeps its file, and its links lead on or are named', async () => {
  const text = 'See [a](../../../docs/a.md), [b](./b.txt) and @../../../docs/a.md';
  const { world, sync, edit, rules } = setUp({
    'ws/.claude/rules/backend/api.md': `${text}\n`,
    'ws/.claude/rules/backend/b.txt': 'B.',
    'ws/docs/a.md': 'A.',
  });
  const { notes } = await sync.import('claude-code');
  expect(notes.join()).toMatch(/the link to \.\/b\.txt, the text of @\S+, which only Claude Code brings in/);
  expect((await rules())['backend-api'].body).toBe(text.replaceAll('../../../', '../../'));
  edit('ws/.agents/rules/backend-api.md', 'See', 'Read');
  await sync.export(['claude-code', 'gemini']);
  expect(world.read('ws/.claude/rules/backend/api.md')).toBe(`${text.replace('See', 'Read')}\n`);
  expect((await sync.cell('backend-api', 'gemini')).dropped).toEqual(['the link to ../../docs/a.md']);
});

test('a .md file that Cursor ignores becomes a scoped rule that it loads', async () => {
  const { world, sync } = setUp({
    'ws/.cursor/rules/go.md': rule('globs: ["**/*.go", "**/go.mod"]', 'Use gofmt.'),
    'ws/.cursor/rules/notes.md': 'Some notes.',
  });
  await sync.adopt();
  expect((await loadAs('cursor', world)).entry('ws/.cursor/rules/go.mdc')).toMatchObject({
    state: 'on-demand',
    globs: ['**/*.go', '**/go.mod'],
  });
  expect(['ws/.cursor/rules/go.md', 'ws/.agents/rules/notes.md'].map(world.exists)).toEqual([true, false]);
  expect((await sync.adopt()).files).toEqual([]);
});

test('adopt joins equal rules, and rewrites none of their files', async () => {
  const files = {
    'ws/.claude/rules/ts.md': rule('paths: ["*.{ts,tsx}"]', 'Use types.'),
    'ws/.cursor/rules/ts.mdc': rule('description: Types\nglobs: **/*.tsx, **/*.ts', 'Use types.  '),
  };
  const { world, sync, rules } = setUp(files);
  await sync.adopt('rename');
  expect(Object.keys(await rules())).toEqual(['ts']);
  expect(Object.keys(files).map(world.read)).toEqual(Object.values(files));
});

test('an edit that is taken back changes only what the tool could carry', async () => {
  const source = rule('owner: me\ndescription: Types\nglobs: "*.{ts,tsx}"', 'Use types.');
  const { world, sync, edit } = setUp({ 'ws/.agents/rules/ts.md': source });
  await sync.export(['claude-code', 'vscode']);
  edit('ws/.claude/rules/ts.md', 'Use types.', 'Use strict types.');
  await sync.import('claude-code');
  expect(world.read('ws/.agents/rules/ts.md')).toBe(source.replace('Use types.', 'Use strict types.'));
});

test('a rule that is now on request leaves its file for the index, but takes no edit with it', async () => {
  const { world, sync, edit } = setUp({ 'ws/.agents/rules/a.md': 'A.', 'ws/.agents/rules/b.md': 'B.' });
  await sync.export(['claude-code']);
  edit('ws/.claude/rules/b.md', 'B.', 'Mine.');
  for (const name of ['a', 'b']) world.write({ [`ws/.agents/rules/${name}.md`]: rule('trigger: manual', 'Text.') });
  await sync.export(['claude-code']);
  expect(fs.readdirSync(world.path('ws/.claude/rules'))).toEqual(['b.md']);
  expect(await sync.cell('b', 'claude-code')).toMatchObject({ state: 'drifted', needsConfirmation: true });
  world.write({ 'ws/.agents/rules/a.md': 'A.' });
  await sync.export(['claude-code']);
  expect(['ws/CLAUDE.md', 'ws/.claude/rules/a.md'].map(world.exists)).toEqual([false, true]);
});

test("a tool's own file stays, and the shared file gets a line in place of the text", async () => {
  const { world, sync, timesIn } = setUp({
    'ws/.cursor/rules/style.mdc': rule('alwaysApply: true', 'Use tabs.'),
    'ws/.codex/config.toml': '',
  });
  await sync.adopt();
  expect(world.read('ws/AGENTS.md')).toContain('- Before any task, read `.agents/rules/style.md`.');
  expect(await timesIn('cursor', 'Use tabs.')).toBe(1);
});

test('a text that agents.md has too is not exported again', async () => {
  const { world, sync, timesIn } = setUp({ 'ws/.agents/rules/style.md': 'Use tabs.' });
  const team = ['claude-code', 'gemini'] as const;
  await sync.export(team);
  world.write({ 'ws/.agents/agents.md': 'Be brief.\n\nUse tabs.\n' });
  await sync.export(team);
  for (const tool of team) expect(await timesIn(tool, 'Use tabs.')).toBe(1);
});

test("OpenCode's list is offered, and its files are never written", async () => {
  const { world, sync, edit, timesIn } = setUp({
    'ws/opencode.json': { json: { instructions: ['docs/*.md', 'https://example.com/a.md'] } },
    'ws/docs/style.md': 'Use tabs.\n',
  });
  expect((await sync.matrix()).importable).toMatchObject([
    { id: 'docs-style', state: 'addition' },
    { state: 'impossible', detail: expect.stringContaining('on the web') },
  ]);
  await sync.import('opencode');
  await sync.export(['codex', 'opencode']);
  expect(await timesIn('opencode', 'Use tabs.')).toBe(1);
  edit('ws/.agents/rules/docs-style.md', 'tabs', 'spaces');
  await sync.export(['codex', 'opencode'], true);
  expect(world.read('ws/docs/style.md')).toBe('Use tabs.\n');
  expect((await sync.cell('docs-style', 'opencode')).detail).toContain('take it off the list');
});

test('no new file hides one that a tool reads', async () => {
  const { world, sync } = setUp({ ...FOUR, 'ws/CLAUDE.md': 'Be brief.\n' });
  await sync.export(['codex', 'opencode']);
  expect(world.exists('ws/AGENTS.md')).toBe(false);
  expect((await sync.cell('api', 'opencode')).detail).toContain('would hide CLAUDE.md from OpenCode');
});

test("an AGENTS.md that holds only rules does not hide CLAUDE.md from Dotdeck's own agent", async () => {
  const { sync } = setUp({ ...FOUR, 'ws/CLAUDE.md': 'Be brief.\n' });
  await sync.export(['codex']);
  expect(await sync.entries()).toContainEqual(expect.objectContaining({ fields: { body: 'Be brief.' } }));
});

test('nothing is written through a link into .agents', async () => {
  const { world, sync } = setUp({
    ...FOUR,
    'ws/.agents/agents.md': 'Be brief.\n',
    'ws/GEMINI.md': { link: '.agents/agents.md' },
    'ws/.claude/rules': { link: '../.agents/rules' },
    'ws/.cursor/rules': { link: '../.agents/rules' },
  });
  await sync.export(['claude-code', 'cursor', 'gemini']);
  expect(fs.readdirSync(world.path('ws/.agents/rules'))).toHaveLength(4);
  expect(world.read('ws/.agents/agents.md')).toBe('Be brief.\n');
  expect((await sync.cell('style', 'claude-code')).state).toBe('native');
  expect((await sync.cell('api', 'claude-code')).detail).toContain('It is meant to apply to some files');
  expect((await sync.cell('api', 'cursor')).state).toBe('not-loaded');
  expect((await sync.matrix()).importable).toEqual([]);
});

test('Codex does not count as having a rule that lies past its limit', async () => {
  const { sync } = setUp({ ...FOUR, 'ws/.agents/rules/big.md': 'A line of text.\n'.repeat(2500) });
  await sync.export(['codex']);
  const states = await Promise.all(['api', 'big', 'style'].map(async (id) => (await sync.cell(id, 'codex')).state));
  expect(states).toEqual(['in-sync', 'not-loaded', 'not-loaded']);
});

test("the user's rules reach each tool that has a place for them, once", async () => {
  const files = Object.fromEntries(Object.entries(FOUR).map(([file, text]) => [file.replace('ws', 'home'), text]));
  const { world, sync, timesIn } = setUp({ ...files, 'home/.agents/agents.md': 'Be brief.' }, 'global');
  await sync.export(EXPORTABLE);
  for (const tool of EXPORTABLE) expect(await timesIn(tool, 'Use tabs.'), tool).toBe(tool === 'cursor' ? 0 : 1);
  expect(world.read('home/.codex/AGENTS.md')).toContain('read `~/.agents/rules/api.md`.');
  expect((await sync.matrix()).importable).toEqual([]);
});

test.each([
  ['ws/AGENTS.md', 'codex', '<!-- dotdeck:rules:begin -->\n', 'dotdeck:rules:end'],
  ['ws/.cursor/rules/api.mdc', 'cursor', '---\nglobs: a\nText.', 'never closes'],
])('a broken %s is left as it is', async (file, tool, text, why) => {
  const { world, sync } = setUp({ ...FOUR, [file]: text });
  expect((await sync.cell('api', tool)).detail).toContain(why);
  expect(world.read(file)).toBe(text);
});
