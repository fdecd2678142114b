import fs from 'node:fs';
import { expect, test } from 'vitest';
import { errorWithCode } from '../support/errors.ts';
import { config } from '../support/resolution.ts';
import { GLOBAL, LOCAL, server, task } from '../support/samples.ts';
import { markdown } from '../support/world.ts';
import { editorOn } from './support.ts';

const SKILL = `${LOCAL}/skills/lint/SKILL.md`;
const LINT = markdown('name: lint\ndescription: Lints.', 'Run it.');

async function open(files, name) {
  const editor = editorOn(files);
  const path = editor.world.path(name);
  const { text, revision } = await editor.ask('edit.open', { path });
  const editOf = (from, to) => ({ type: 'text', path, revision, text: text.replace(from, to) });
  const check = (from, to) => editor.ask('edit.check', editOf(from, to));
  return { ...editor, path, text, editOf, check };
}

test('a save keeps the byte order mark, each line ending, the mode and the link; undo restores the bytes', async () => {
  const saved = '\ufeffone\r\ntwo\nthree\r\nfour\rfive';
  const files = { [`${LOCAL}/memories/real.txt`]: saved, [`${LOCAL}/agents.md`]: { link: 'memories/real.txt' } };
  const { world, text, editOf, make, undo, snapshot, ask } = await open(files, `${LOCAL}/agents.md`);
  fs.chmodSync(world.path(LOCAL, 'memories/real.txt'), 0o640);
  const before = snapshot();
  expect(text).toBe('one\ntwo\nthree\nfour\nfive');

  const { journalId, effects } = await make(editOf('two', '2\nnew'));
  expect(effects).toEqual(['The instructions file changes its text.']);
  expect(world.read(`${LOCAL}/memories/real.txt`)).toBe('\ufeffone\r\n2\nnew\r\nthree\r\nfour\rfive');
  expect(fs.lstatSync(world.path(LOCAL, 'agents.md')).isSymbolicLink()).toBe(true);
  expect(fs.statSync(world.path(LOCAL, 'agents.md')).mode & 0o777).toBe(0o640);

  await undo(journalId);
  expect(snapshot()).toEqual(before);
  expect((await ask('plan.journal')).map(({ title, state }) => [title, state])).toEqual([
    ['Undo: Edit .agents/agents.md', 'applied'],
    ['Edit .agents/agents.md', 'undone'],
  ]);
  await expect(undo(journalId)).rejects.toThrow(errorWithCode('refused', /already been undone/));
  for (const verb of ['Redo', 'Undo']) {
    const [latest] = await ask('plan.journal');
    expect((await make({ type: 'undo', journalId: latest.id })).title).toBe(`${verb}: Edit .agents/agents.md`);
  }
});

test('a hand edit before the preview, the write or the undo is never lost', async () => {
  const { world, editOf, plan, apply, undo } = await open({ [SKILL]: LINT }, SKILL);
  const byHand = async (attempt) => {
    const held = world.read(SKILL);
    world.write({ [SKILL]: `${held}By hand.` });
    await expect(attempt()).rejects.toThrow(errorWithCode('file_changed'));
    expect(world.read(SKILL)).toBe(`${held}By hand.`);
    world.write({ [SKILL]: held });
  };
  await byHand(() => plan(editOf('Run', 'Start')));
  const view = await plan(editOf('Run', 'Start'));
  await byHand(() => apply(view));
  const journalId = await apply(view);
  await byHand(() => undo(journalId));
});

test('a check gives problems and effects, and writes nothing', async () => {
  const { check, snapshot } = await open({ [SKILL]: LINT, [`${GLOBAL}/skills/lint/SKILL.md`]: LINT }, SKILL);
  const before = snapshot();
  expect(await check('Run', 'Start')).toEqual({ diagnostics: [], effects: ['The skill "lint" changes its text.'] });
  expect((await check('name:', '# A comment.\nname:')).effects).toEqual([]);
  expect((await check('name:', 'enabled: no\nname:')).effects).toEqual([
    'The skill "lint" is no longer in effect: it is disabled.',
  ]);
  expect(await check('name:', 'enabled: maybe\nname:')).toMatchObject({
    diagnostics: [{ code: 'invalid_value', source: { line: 2 } }],
    effects: ['The skill "lint" now comes from the global layer, not the workspace one.', 'The files have 1 error.'],
  });
  expect(snapshot()).toEqual(before);
});

test('an edited task waits for approval', async () => {
  const { editOf, make, workspace } = await open(task('intervalMinutes: 5'), `${LOCAL}/tasks/tidy/task.md`);
  expect((await make(editOf('Tidy', 'Clean'))).effects).toEqual([
    'The task "tidy" changes its prompt.',
    'The task "tidy" is used only with your approval of this version.',
  ]);
  expect((await workspace.refresh()).approvals).toMatchObject([{ state: 'pending' }]);
});

test('a literal secret is shown and kept as written, and no effect quotes it', async () => {
  const files = server({ command: 'docs', env: { API_KEY: 'sk-0123456789', OTHER: '${HOME}' } }, GLOBAL);
  const { world, text, editOf, make } = await open(files, `${GLOBAL}/mcp.json`);
  expect((await make(editOf('0123', '3210'))).effects).toEqual(['The MCP server "docs" changes its env.']);
  expect(world.read(`${GLOBAL}/mcp.json`)).toBe(text.replace('0123', '3210'));
});

test('a file that resolution did not open cannot be read or written', async () => {
  const files = { 'home/diary.md': 'Private.', [`${LOCAL}/agents.md`]: { link: '/home/diary.md' } };
  const { world, ask, plan } = editorOn(files);
  for (const path of [world.path('home/diary.md'), world.path(LOCAL, 'agents.md')]) {
    await expect(ask('edit.open', { path })).rejects.toThrow(errorWithCode('not_opened'));
    await expect(plan({ type: 'text', path, revision: '', text: '' })).rejects.toThrow(errorWithCode('not_opened'));
  }
});

test('a file whose folder was renamed says so, and can be written again', async () => {
  const { world, path, text, editOf, ask, plan, make, check, undo } = await open({ [SKILL]: LINT }, SKILL);
  fs.renameSync(world.path(LOCAL, 'skills/lint'), world.path('ws/lint'));
  const typed = editOf('Run', 'Start');
  await expect(ask('edit.open', { path })).rejects.toThrow(errorWithCode('file_gone'));
  await expect(plan(typed)).rejects.toThrow(errorWithCode('file_gone'));
  expect((await check('Run', 'Start')).diagnostics).toEqual([]);

  const { title, journalId } = await make({ ...typed, revision: '' });
  expect([title, world.read(SKILL), world.read('ws/lint/SKILL.md')]).toEqual([
    'Write lint/SKILL.md again',
    typed.text,
    text,
  ]);
  await undo(journalId);
  expect(world.exists(`${LOCAL}/skills/lint`)).toBe(false);
});

test('a missing file is written only where resolution reads, and never through a link that leads out', async () => {
  const { world, plan } = editorOn({
    'home/.agents/skills': { folder: true },
    [`${LOCAL}/skills/out`]: { link: '/home' },
    [`${LOCAL}/skills/global`]: { link: '/home/.agents/skills' },
  });
  const write = (path) => plan({ type: 'text', path, revision: '', text: LINT });
  for (const name of ['home/new.md', 'ws/src/new.md', `${LOCAL}/skills/run.sh`, `${LOCAL}/../../home/new.md`])
    await expect(write(`${world.root}/${name}`)).rejects.toThrow(errorWithCode('not_opened'));
  for (const name of ['out', 'global'])
    await expect(write(world.path(LOCAL, 'skills', name, 'SKILL.md'))).rejects.toThrow(errorWithCode('path_escape'));
});

test('the configuration can be written first, broken and fixed', async () => {
  const { world, editOf, check, make, ask, path } = await open({ [SKILL]: LINT }, 'app/config.toml');
  expect((await check('= true', '= false')).effects).toEqual([
    'The skill "lint" is no longer in effect.',
    'The protocol is off.',
  ]);
  expect((await check('= true', '= tru')).diagnostics).toMatchObject([
    { code: 'parse_error', message: expect.stringMatching(/^This file is not valid TOML/), source: { line: 5 } },
  ]);
  await make(editOf('= true', '= tru'));
  const { revision } = await ask('edit.open', { path });
  await make({ type: 'text', path, revision, text: '[dotagents]\n' });
  expect(world.read('app/config.toml')).toBe('[dotagents]\n');
});

test('settings are previewed, journalled and undone', async () => {
  const { world, ask, apply, undo } = editorOn(config('# Mine.'));
  const before = world.read('app/config.toml');
  const { revision } = await ask('settings.read');
  const view = await ask('settings.plan', { revision, changes: { provider: 'ollama', model: 'small' } });
  expect(view.effects).toEqual(['The model is ollama small.']);
  expect(view.files).toMatchObject([
    { action: 'change', hunks: [{ lines: expect.arrayContaining(['+model = "small"']) }] },
  ]);
  await undo(await apply(view));
  expect(world.read('app/config.toml')).toBe(before);
});
