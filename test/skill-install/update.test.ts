import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { errorWithCode } from '../support/errors.ts';
import { git } from '../support/git.ts';
import { scratchWorld } from '../support/scratch.ts';
import { realSkills, skillSource, skillText } from '../support/skill-source.ts';
import { LOCK, PDF, skillsIn } from './plans/support.ts';

const text = (words: string, name = 'pdf') => skillText(name, words.replaceAll(' ', '\n'));
const SKILL = 'skills/pdf/SKILL.md';

function setUp(more = {}, layer: 'workspace' | 'global' = 'workspace') {
  const world = scratchWorld({ 'ws/.agents': { folder: true } });
  const source = skillSource(world, { [SKILL]: text('a b c d e'), ...more });
  const skills = skillsIn(world, layer);
  const file = layer === 'global' ? 'home/.agents/skills/pdf/SKILL.md' : `${PDF}/SKILL.md`;
  return {
    world,
    source,
    skills,
    update: async (request = {}) => skills.apply(await skills.plan({ type: 'update', ...request })),
    checks: async () => (await skills.check()).map(({ update }) => update?.state),
    edit: (words: string) => world.write({ [file]: text(words) }),
    publish: (words: string) => source.commit({ [SKILL]: text(words) }),
    body: () => world.read(file).split('---\n')[2]?.trim().replaceAll('\n', ' '),
    entry: () => JSON.parse(world.read(layer === 'global' ? 'home/.agents/.skill-lock.json' : LOCK)).skills.pdf,
    forgetOriginals: () => world.remove('app/skill-originals'),
  };
}

async function installed(more = {}) {
  const parts = setUp(more);
  await parts.skills.add(parts.source.url);
  return parts;
}

test('an update keeps edits, added files and deletions, is made once, and can be undone', async () => {
  const { world, source, skills, update, edit, body, entry } = await installed({
    'skills/pdf/unwanted.md': 'x',
    'skills/pdf/old.md': 'y',
    'skills/pdf/.DS_Store': '\0a',
  });
  edit('M b c d e');
  world.write({ [`${PDF}/mine.md`]: 'mine' });
  world.remove(`${PDF}/unwanted.md`);
  const lock = world.read(LOCK);
  const commit = source.commit({
    [SKILL]: text('a b c d T'),
    'skills/pdf/old.md': null,
    'skills/pdf/new.md': 'z',
    'skills/pdf/.DS_Store': '\0b',
  });

  const done = await update();
  expect(done.skills).toMatchObject([{ action: 'update', commit, previousCommit: source.first, conflicts: [] }]);
  expect(done.said).toContain('SKILL.md changed, mine.md added and unwanted.md removed');
  expect([body(), entry().commit]).toEqual(['M b c d T', commit]);
  expect(fs.readdirSync(world.path(PDF)).sort()).toEqual(['.DS_Store', 'SKILL.md', 'mine.md', 'new.md']);

  source.commit({ 'README.md': 'Elsewhere.' });
  expect(await skills.plan({ type: 'update' })).toMatchObject({ steps: [], skills: [{ action: 'none' }] });
  skills.undo();
  expect([body(), world.read(LOCK)]).toEqual(['M b c d e', lock]);
  await update();
  expect(body()).toBe('M b c d T');
});

test('a conflict holds back its own skill alone, and is not raised again once it is settled', async () => {
  const notes = 'skills/notes/SKILL.md';
  const { source, update, edit, publish, body, entry, forgetOriginals } = await installed({
    [notes]: text('a', 'notes'),
  });
  edit('M b c d e');
  source.commit({ [SKILL]: text('T b c d U'), [notes]: text('b', 'notes') });

  const held = await update();
  expect(held.outcomes).toEqual({ notes: 'update', pdf: 'conflict' });
  expect([body(), entry().commit]).toEqual(['M b c d e', source.first]);
  await update({ choices: { [held.skills[1].conflicts[0].id]: 'keep' }, onConflict: 'replace' });
  expect(body()).toBe('M b c d U');
  expect((await update()).steps).toEqual([]);

  forgetOriginals();
  publish('T b V d U');
  expect([(await update({ names: ['pdf'] })).outcomes, body()]).toEqual([{ pdf: 'update' }, 'M b V d U']);
});

test('a skill is followed when it moves, and stays when it is renamed or deleted', async () => {
  const { source, update, checks, edit, body, entry } = await installed();
  edit('M b c d e');
  source.commit({ 'skills/pdf': null, 'tools/files/pdf/SKILL.md': text('a b c d T') });
  expect(await checks()).toEqual(['moved']);
  expect((await update()).said).toContain('moved to tools/files/pdf');
  expect([body(), entry().skillPath]).toEqual(['M b c d T', 'tools/files/pdf/SKILL.md']);

  for (const [content, words, state] of [
    [text('new', 'acrobat'), '"acrobat"', 'deleted'],
    ['---\nname: [\n', 'passed over', 'failed'],
    [null, 'no longer has', 'deleted'],
  ]) {
    source.commit({ 'tools/files/pdf/SKILL.md': content });
    expect(await update()).toMatchObject({ steps: [], said: expect.stringContaining(words) });
    expect(await checks()).toEqual([state]);
  }
});

test('a rewritten history merges from the original, and with none each difference is a conflict', async () => {
  const { source, skills, update, edit, body, forgetOriginals } = await installed();
  edit('M b c d e');
  source.rewrite({ [SKILL]: text('a b c d T') });
  await update();
  expect(body()).toBe('M b c d T');

  forgetOriginals();
  source.rewrite({ [SKILL]: text('a b U d T') });
  expect(await update()).toMatchObject({
    outcomes: { pdf: 'conflict' },
    said: expect.stringContaining('recent history'),
  });
  await update({ onConflict: 'keep' });
  expect([body(), (await skills.plan({ type: 'update' })).steps]).toEqual(['M b c d T', []]);
});

test('a skill stays at its tag or commit until it is given another ref', async () => {
  const { source, skills, update, checks, publish, body, entry } = setUp();
  source.git('tag', 'v1');
  await skills.add(source.url, { ref: 'v1' });
  const second = publish('two');
  publish('three');
  expect([await checks(), (await update()).steps]).toEqual([['current'], []]);
  expect((await update({ ref: 'v9' })).outcomes).toEqual({ pdf: 'refused' });
  await update({ ref: second });
  expect([body(), entry().ref]).toEqual(['two', second]);
  expect((await update()).said).toContain('one commit');
  await update({ ref: 'HEAD', commit: second });
  expect([body(), entry().ref, await checks()]).toEqual(['two', undefined, ['outdated']]);
});

test('a missing folder comes back, and a source that fails stops only its own skills', async () => {
  const { world, skills, update, checks, publish, body } = await installed();
  const other = skillSource(world, { 'SKILL.md': text('a', 'gone') }, 'other');
  await skills.add(other.url);
  world.remove('other');
  world.remove(PDF);
  publish('new');
  expect(await checks()).toEqual(['failed', 'outdated']);
  expect([(await update()).outcomes, body()]).toEqual([{ gone: 'refused', pdf: 'restore' }, 'new']);
});

test("a link in the folder is not followed, and only the user's choice replaces it", async () => {
  const { world, source, update, publish } = await installed({ 'skills/pdf/style.md': 'old' });
  world.remove(`${PDF}/style.md`);
  world.write({ 'ws/style.md': 'ours', [`${PDF}/style.md`]: { link: '/ws/style.md' } });
  const isLink = () => fs.lstatSync(world.path(PDF, 'style.md')).isSymbolicLink();
  publish('new');
  expect([(await update()).outcomes, isLink()]).toEqual([{ pdf: 'update' }, true]);
  source.commit({ 'skills/pdf/style.md': 'new' });
  expect([(await update()).outcomes, isLink()]).toEqual([{ pdf: 'conflict' }, true]);
  await update({ onConflict: 'replace' });
  expect([isLink(), world.read(`${PDF}/style.md`), world.read('ws/style.md')]).toEqual([false, 'new', 'ours']);
});

test('a file and a folder can change places, and a script can become executable', async () => {
  const { world, source, update, checks } = await installed({
    'skills/pdf/a': '1',
    'skills/pdf/b/c': '2',
    'skills/pdf/run': '3',
  });
  source.write({ 'skills/pdf/a': null });
  source.commit({ 'skills/pdf/a/c': '4', 'skills/pdf/b': '5' });
  await update();
  expect([world.read(`${PDF}/a/c`), world.read(`${PDF}/b`)]).toEqual(['4', '5']);
  source.commit({ 'skills/pdf/run': { program: '3' } });
  expect(await checks()).toEqual(['outdated']);
  await update();
  expect([fs.statSync(world.path(PDF, 'run')).mode & 0o100, await checks()]).toEqual([0o100, ['current']]);
});

test("with no original, the pinned commit tells the user's executable bit from the source's", async () => {
  const { world, source, update, checks, entry, forgetOriginals } = await installed({
    'skills/pdf/a': '1',
    'skills/pdf/b': '2',
  });
  fs.chmodSync(world.path(PDF, 'a'), 0o755);
  forgetOriginals();
  const commit = source.commit({ 'skills/pdf/b': { program: '2' } });
  expect(await checks()).toEqual(['outdated']);
  await update();
  const bits = ['a', 'b'].map((name) => fs.statSync(world.path(PDF, name)).mode & 0o100);
  expect([bits, entry().commit]).toEqual([[0o100, 0o100], commit]);
});

test('a source that only mends its line endings has an update, which the lock then pins', async () => {
  const { world, source, update, checks, entry } = await installed({ [SKILL]: text('a').replaceAll('\n', '\r\n') });
  const commit = source.commit({ [SKILL]: text('a') });
  expect(await checks()).toEqual(['outdated']);
  await update();
  expect([world.read(`${PDF}/SKILL.md`), entry().commit]).toEqual([text('a'), commit]);
});

test('a clone with CRLF and no original keeps its line endings', async () => {
  const { world, update, publish, forgetOriginals } = await installed();
  const crlf = (words: string) => text(words).replaceAll('\n', '\r\n');
  world.write({ [`${PDF}/SKILL.md`]: crlf('a b c d e') });
  forgetOriginals();
  expect((await update()).steps).toEqual([]);
  publish('a b c d T');
  await update();
  expect(world.read(`${PDF}/SKILL.md`)).toBe(crlf('a b c d T'));
});

describe("after a colleague's update of the lock", () => {
  async function withNewerLock(words = 'a b C d e') {
    const parts = await installed();
    const colleague = scratchWorld({ 'ws/.agents': { folder: true } });
    parts.publish(words);
    await skillsIn(colleague).add(parts.source.url);
    parts.world.write({ [LOCK]: colleague.read(LOCK) });
    return parts;
  }

  test("the earlier version's lines do not pass for edits", async () => {
    const { world, update, edit, body } = await withNewerLock();
    const lock = world.read(LOCK);
    edit('M b c d e');
    expect([(await update()).outcomes, body(), world.read(LOCK)]).toEqual([{ pdf: 'restore' }, 'M b C d e', lock]);
    expect((await update()).steps).toEqual([]);
  });

  test('with no original, a folder that is more like the earlier version is a conflict, once', async () => {
    const { update, edit, forgetOriginals } = await withNewerLock();
    forgetOriginals();
    edit('M b c d e');
    expect((await update()).outcomes).toEqual({ pdf: 'conflict' });
    await update({ onConflict: 'keep' });
    expect((await update()).outcomes).toEqual({ pdf: 'none' });
  });

  test("an edit that the source took up does not make the source's other changes pass for edits", async () => {
    const { update, edit } = await withNewerLock('M N O b c d T');
    edit('M N O b c d e');
    expect((await update()).outcomes).toEqual({ pdf: 'conflict' });
  });

  test.each(['kept', 'c'])(
    'a folder that came with the lock keeps the line %s, as the colleague chose',
    async (line) => {
      const { world, skills, update, edit, publish, body } = await withNewerLock('a b C D E d e');
      edit(`a b ${line} d e`);
      git(world, 'ws', 'init');
      git(world, 'ws', 'add', '--all');
      expect((await skills.install()).outcomes).toEqual({ pdf: 'none' });
      publish('a b C D E d T');
      expect([(await update()).outcomes, body()]).toEqual([{ pdf: 'update' }, `a b ${line} d T`]);
    },
  );
});

test('a check is remembered until the lock names another version', async () => {
  const { world, skills, update, publish } = await installed();
  const remembered = async () => (await skills.list())[0]?.update;
  expect(await remembered()).toBeNull();
  const commit = publish('new');
  world.write({ 'app/skill-checks.json': '{ broken' });
  await skills.check();
  expect(await remembered()).toMatchObject({ state: 'outdated', commit });
  await expect(skills.check(['other'])).rejects.toEqual(errorWithCode('not_found'));
  await update();
  expect(await remembered()).toBeNull();
});

describe('a skill that the skills command installed', () => {
  const NOT_COPIED = { 'skills/pdf/metadata.json': '{}', 'skills/pdf/__pycache__/a.pyc': '\0' };

  test.each([
    ['workspace', 'url', []],
    ['global', 'folder', ['--global']],
    ['workspace', 'folder', []],
  ] as const)('is updated with its edits, in the %s layer, from a %s', async (layer, form, options) => {
    const { world, source, update, edit, publish, body, entry } = setUp(NOT_COPIED, layer);
    await realSkills(world, ['add', source[form], '--yes', '--agent', 'codex', 'claude-code', ...options]);
    edit('M b c d e');
    publish('a b T d e');
    const commit = source.commit({ [SKILL]: text('a b T d U'), 'skills/pdf/metadata.json': '{"v":2}' });
    expect(await update()).toMatchObject({
      outcomes: { pdf: 'update' },
      said: expect.stringMatching(/^Your edits stay: SKILL.md changed.$/m),
    });
    expect([body(), entry().commit]).toEqual(['M b T d U', commit]);
    expect(await realSkills(world, ['list', ...options])).toContain('pdf');
  });

  test('is pinned, and nothing else changes, where its source has nothing new', async () => {
    const { world, source, skills, update, checks, edit, body, entry } = setUp(NOT_COPIED);
    await realSkills(world, ['add', source.url, '--yes', '--agent', 'codex']);
    const before = entry();
    edit('M b c d e');
    expect([await checks(), (await update()).outcomes, body()]).toEqual([['current'], { pdf: 'pin' }, 'M b c d e']);
    expect(entry()).toEqual({ ...before, commit: source.first, installedHash: expect.any(String) });
    expect((await skills.list())[0]?.edits).toEqual([{ path: 'SKILL.md', change: 'changed' }]);
  });
});
