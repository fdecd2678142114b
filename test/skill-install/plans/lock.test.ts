import fs from 'node:fs';
import { expect, test } from 'vitest';
import { loadConfig } from '../../../electron/config/load.ts';
import { fileHistoryIn } from '../../../electron/sync/file-history.ts';
import { folderNameOf, lockPlaceOf } from '../../../electron/tools/skills-lock.ts';
import { editorOn, snapshotOf } from '../../editing/support.ts';
import { errorWithCode } from '../../support/errors.ts';
import { scratchWorld } from '../../support/scratch.ts';
import { realSkills, skillSource, skillText } from '../../support/skill-source.ts';
import { LOCK, PDF, skillsIn, worldWithSource } from './support.ts';

const GLOBAL_LOCK = 'home/.agents/.skill-lock.json';
const FOREIGN = { source: 'x', sourceType: 'autoskills-registry', more: [1] };

test.each([
  ['workspace', LOCK, []],
  ['global', GLOBAL_LOCK, ['-g']],
] as const)('the %s lock is what the skills command writes, with two more keys', async (layer, file, flags) => {
  const { world, source, skills } = worldWithSource({}, layer);
  const undated = (text: string) => text.replace(/"\d{4}-[^"]+Z"/g, '""');
  // That command keeps a `file://` source out of the user's lock.
  const from = layer === 'global' ? source.folder : source.url;
  await realSkills(world, ['add', from, '-y', '-a', 'codex', '-s', 'pdf', ...flags]);
  const theirs = undated(world.read(file));
  await skills.remove('pdf');
  await skills.add(from, { names: ['pdf'] });
  expect(undated(world.read(file)).replace(/,\s+"(?:commit|installedHash)": "\w+"/g, '')).toBe(theirs);
});

test("an edit keeps other entries and the layout, and leaves out what the skills command can't read", async () => {
  const text = `${JSON.stringify({ version: 1, note: 'x', skills: { zed: FOREIGN } }, null, '\t')}\n`.replaceAll(
    '\n',
    '\r\n',
  );
  const { world, source, skills } = worldWithSource({ [LOCK]: `\ufeff${text}` });
  expect((await skills.add(source.url, { names: ['pdf'] })).said).toContain('byte order mark');
  expect((await skills.list())[1]).toMatchObject({ name: 'zed', isManaged: false });
  expect((await skills.remove('pdf', 'zed')).outcomes).toEqual({ pdf: 'remove', zed: 'refused' });
  expect(world.read(LOCK)).toBe(text);
});

test.each([
  ['{"version": 1,\n"skills": {', 'parse_error', 'Line 2'],
  ['{\n<<<<<<< HEAD\n"a": 1\n=======\n"b": 1\n>>>>>>> theirs\n}', 'parse_error', 'Line 2: A merge'],
  ['{"version": 2, "skills": {}}', 'parse_error', '"version" is 2'],
  ['{"version": 1, "skills": []}', 'parse_error', '"skills"'],
  [{ link: 'package.json' }, 'path_escape', 'is a link'],
])('the lock %j is an error that names its place', async (content, code, words) => {
  const world = scratchWorld({ 'ws/.agents': { folder: true }, [LOCK]: content });
  const skills = skillsIn(world);
  for (const work of [skills.list, skills.install, () => skills.add('../source')])
    await expect(work()).rejects.toMatchObject({ code, message: expect.stringMatching(`skills-lock.json.*${words}`) });
});

test("a lock's names stay inside the folder of skills", async () => {
  const { world, source, skills, lock } = worldWithSource({ 'ws/src/app/main.ts': 'Code.' });
  await skills.add(source.url, { names: ['notes'] });
  const names = ['__proto__', '../../src', 'Notes', 'notes', 'linked'];
  const entries = Object.fromEntries(names.map((name) => [name, lock().skills.notes]));
  world.write({ [LOCK]: { json: { version: 1, skills: entries } }, 'ws/.agents/skills/linked': { link: '../../src' } });
  const { skills: reviews } = await skills.install({ overwrite: true });
  expect(reviews?.map(({ action }) => action)).toEqual(['restore', 'refused', 'restore', 'refused', 'refused']);
  await skills.remove('../../src', 'Notes', 'linked');
  expect(fs.readdirSync(world.path('ws/.agents/skills')).sort()).toEqual(['__proto__', 'notes']);
  expect(Object.keys(lock().skills)).toEqual(['__proto__', 'notes']);

  world.remove('ws/.agents/skills');
  world.write({
    'ws/.agents/skills': { link: '../src' },
    [LOCK]: { json: { version: 1, skills: { app: entries.notes } } },
  });
  await expect(skills.remove('app')).rejects.toEqual(errorWithCode('path_escape'));
  expect(world.read('ws/src/app/main.ts')).toBe('Code.');
  expect(['..', 'A  b/C.', '-.x_', 'é'].map(folderNameOf)).toEqual(['unnamed-skill', 'a-b-c', 'x_', 'unnamed-skill']);
});

test("the user's lock follows XDG_STATE_HOME and a link, but not out of the example", async () => {
  const { world, source } = worldWithSource({
    'state/skills/.skill-lock.json': { link: '/dotfiles/lock.json' },
    'dotfiles/lock.json': '',
    'home/.claude/settings.json': '{}',
  });
  const env = { XDG_STATE_HOME: world.path('state') };
  const skills = skillsIn(world, 'global', env);
  source.standInFor('acme/skills');
  await skills.add('acme/skills/skills/pdf');
  const { installedHash: _, ...pdf } = JSON.parse(world.read('dotfiles/lock.json')).skills.pdf;
  expect(pdf).toMatchObject({ source: 'acme/skills', skillFolderHash: source.git('rev-parse', 'HEAD:skills/pdf') });
  expect([world.exists(GLOBAL_LOCK), world.exists('home/.claude/skills/pdf/SKILL.md')]).toEqual([false, true]);
  // The tree's ID alone tells that the skill is unchanged.
  world.write({ 'dotfiles/lock.json': { json: { version: 3, skills: { pdf } } } });
  world.remove('app/skill-originals');
  expect(await skills.states()).toEqual({ pdf: process.platform === 'win32' ? 'unknown' : 'unchanged' });

  const example = await loadConfig({ env: world.env, cwd: world.ws, globalRoot: world.path('example/.agents') });
  const place = lockPlaceOf(example, 'global', () => env.XDG_STATE_HOME);
  expect(place?.file).toBe(world.path('example/.agents/.skill-lock.json'));
});

test('Move, Override and Delete leave both locks true', async () => {
  const editor = editorOn({ 'ws/.agents': { folder: true }, 'home/.agents': { folder: true } });
  const { world } = editor;
  skillSource(world, { 'pdf/SKILL.md': skillText('pdf') });
  const [local, global] = [skillsIn(world), skillsIn(world, 'global')];
  const states = async () => [await local.states(), await global.states()];
  async function act(type: string, layer: string) {
    const { key } = (await editor.resolution()).entries.find(({ source }) => source.layer === layer);
    await editor.apply(await editor.plan({ type, key, keys: [key] }));
  }
  await local.add('../source');
  const before = snapshotOf(world.ws);
  await act('moveToGlobal', 'workspace');
  expect(await states()).toEqual([{}, { pdf: 'unchanged' }]);
  world.write({ 'home/.agents/skills/pdf/mine.md': 'Mine.' });
  expect((await global.list())[0]?.edits).toEqual([{ path: 'mine.md', change: 'added' }]);
  world.remove('home/.agents/skills');
  expect((await global.install()).outcomes).toEqual({ pdf: 'restore' });
  await act('override', 'global');
  expect(await states()).toEqual([{}, { pdf: 'unchanged' }]);
  await act('delete', 'global');
  expect(await states()).toEqual([{}, {}]);
  expect(fs.readdirSync(world.path('app/skill-originals'))).toEqual([]);
  for (let steps = 0; steps < 4; steps++) local.undo();
  expect(snapshotOf(world.ws)).toEqual(before);

  world.write({ [LOCK]: '{' });
  await act('delete', 'workspace');
  expect([world.exists(PDF), world.read(LOCK)]).toEqual([false, '{']);
});

test("a workspace's originals follow a re-link, and are erased with its history", async () => {
  const { world, source, skills } = worldWithSource();
  await skills.add(source.url, { names: ['pdf'] });
  await skillsIn(world, 'global').add(source.url, { names: ['notes'] });
  world.write({ [`${PDF}/mine.md`]: 'Mine.' });
  const [history, moved] = [fileHistoryIn(world.app), world.path('moved')];
  fs.renameSync(world.ws, moved);
  history.relink(world.ws, moved);
  const [listed] = JSON.parse((await world.run(['skills', '--json'], { cwd: 'moved' })).stdout);
  expect(listed.edits).toEqual([{ path: 'mine.md', change: 'added' }]);
  history.forget(moved);
  expect(fs.readdirSync(world.path('app/skill-originals'))).toHaveLength(1);
});

test("the user's folder of skills may be a link, and the plan says if Dotdeck does not read it", async () => {
  const files = { 'dotfiles/skills': { folder: true }, 'home/.agents/skills': { link: '/dotfiles/skills' } } as const;
  const { world, source, skills } = worldWithSource(files, 'global');
  expect((await skills.add(source.url, { names: ['notes'] })).said).toContain('would not read');
  expect([world.exists('dotfiles/skills/notes/SKILL.md'), await skills.states()]).toEqual([
    true,
    { notes: 'unchanged' },
  ]);
});
