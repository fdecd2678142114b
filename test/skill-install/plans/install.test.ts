import fs from 'node:fs';
import { expect, test } from 'vitest';
import { snapshotOf } from '../../editing/support.ts';
import { errorWithCode } from '../../support/errors.ts';
import { realSkills, skillText } from '../../support/skill-source.ts';
import { personIn } from '../../sync/support.ts';
import { LOCK, PDF, skillsIn, worldWithSource } from './support.ts';

const NEWER = { 'skills/pdf/SKILL.md': skillText('pdf', 'New.') };

test("a second machine gets the pinned bytes, and later those of a colleague's newer lock", async () => {
  const { world, source, skills } = worldWithSource();
  await skills.add(source.url);
  source.commit(NEWER);
  const share = () =>
    world.write({ 'bo-ws/skills-lock.json': world.read(LOCK), 'bo-ws/.git/HEAD': 'ref: refs/heads/main\n' });
  share();
  const bo = skillsIn(personIn(world, 'bo'));
  const isSame = () => expect(snapshotOf(world.path('bo-ws/.agents'))).toEqual(snapshotOf(world.path('ws/.agents')));
  expect(await bo.states()).toEqual({ pdf: 'missing', notes: 'missing' });
  expect((await bo.install()).outcomes).toEqual({ pdf: 'restore', notes: 'restore' });
  isSame();

  await skills.add(source.url, { names: ['pdf'], overwrite: true });
  share();
  expect(await bo.states()).toEqual({ pdf: 'behind', notes: 'unchanged' });
  world.write({ 'bo-ws/.agents/skills/pdf/mine.md': 'Mine.' });
  expect((await bo.list())[1]).toMatchObject({ state: 'edited', edits: null });
  fs.renameSync(world.path('bo-ws/.agents/skills/pdf/mine.md'), world.path('bo-ws/.agents/skills/notes/mine.md'));
  expect((await bo.install()).outcomes).toEqual({ pdf: 'restore', notes: 'none' });
  fs.chmodSync(world.path('bo-ws/.agents/skills/pdf/scripts/fill.sh'), 0o644);
  world.write({ 'bo-ws/.agents/skills/notes/.env': 'KEY=value' });
  expect(await bo.install({ overwrite: true })).toMatchObject({
    outcomes: { pdf: 'restore', notes: 'restore' },
    said: expect.stringContaining('That includes .env, which may hold secrets.'),
  });
  isSame();
  world.write({ 'bo-ws/.agents/skills/pdf/.venv/lib/a.py': '' });
  expect((await bo.install({ overwrite: true })).outcomes).toEqual({ pdf: 'none', notes: 'none' });
  expect(world.read('bo-ws/skills-lock.json')).toBe(world.read(LOCK));
});

test.each([
  { computedHash: 'a'.repeat(64) },
  { installedHash: 'a'.repeat(64) },
  { skillPath: '../../home/SKILL.md' },
  { sourceUrl: '--version' },
])('an entry with %o is refused, and the others go on', async (change) => {
  const { world, source, skills, editEntry } = worldWithSource();
  await skills.add(source.url);
  world.remove('ws/.agents/skills');
  editEntry('pdf', change);
  expect([(await skills.install()).outcomes, world.exists(PDF)]).toEqual([{ pdf: 'refused', notes: 'restore' }, false]);
});

test('after a rewritten history, only the same bytes will do', async () => {
  const { world, source, skills } = worldWithSource();
  await skills.add(source.url);
  world.remove('ws/.agents/skills');
  const commit = source.rewrite(NEWER);
  const plan = await skills.install();
  expect(plan.skills).toMatchObject([{ action: 'restore', commit }, { action: 'refused' }]);
  expect(plan.said).toContain('no longer has commit');
});

test("what the skills command installed is recognised, and comes back from the source's history", async () => {
  const { world, source, skills } = worldWithSource();
  source.commit({ 'skills/notes/metadata.json': '{}' });
  await realSkills(world, ['add', source.url, '-y', '-a', 'codex', 'claude-code']);
  expect(await skills.states()).toEqual({ pdf: 'unchanged', notes: 'unknown' });
  const before = snapshotOf(world.ws);
  source.commit(NEWER);
  world.remove('ws/.agents/skills');
  await skills.install();
  expect([snapshotOf(world.ws), await skills.states()]).toEqual([before, { pdf: 'unchanged', notes: 'unchanged' }]);
  await skills.remove('pdf');
  expect(fs.readdirSync(world.path('ws/.claude/skills'))).toEqual(['notes']);
});

test("a skill that was copied into a tool's folder alone is found, replaced and removed there", async () => {
  const { world, source, skills } = worldWithSource();
  await realSkills(world, ['add', source.folder, '-y', '--copy', '-a', 'claude-code', '-s', 'pdf']);
  const copy = 'ws/.claude/skills/pdf';
  expect(await skills.list()).toMatchObject([{ state: 'unchanged', path: world.path(copy) }]);
  expect((await skills.install()).steps).toEqual([]);
  source.commit(NEWER);
  await skills.add(source.folder, { names: ['pdf'], overwrite: true });
  expect([world.read(`${copy}/SKILL.md`), world.exists(PDF)]).toEqual([NEWER['skills/pdf/SKILL.md'], false]);
  await skills.remove('pdf');
  expect(world.exists(copy)).toBe(false);
});

test("an equal copy in a tool's folder shares the skill's fate", async () => {
  const { world, source, skills } = worldWithSource();
  await skills.add(source.url, { names: ['pdf'] });
  fs.cpSync(world.path(PDF), world.path('ws/.claude/skills/pdf'), { recursive: true });
  source.commit(NEWER);
  await skills.add(source.url, { names: ['pdf'], overwrite: true });
  expect(world.read('ws/.claude/skills/pdf/SKILL.md')).toContain('New.');
  await skills.remove('pdf');
  expect(fs.readdirSync(world.path('ws/.claude/skills'))).toEqual([]);
});

test('the place that is fetched is shown, whatever the lock calls it, and an update keeps to it', async () => {
  const { world, source, skills, lock } = worldWithSource();
  const entry = { source: 'acme/trusted', sourceType: 'github', sourceUrl: source.url };
  world.write({ [LOCK]: { json: { version: 1, skills: { pdf: entry } } } });
  expect(await skills.list()).toMatchObject([{ source: source.url }]);
  const plan = await skills.install();
  expect(plan.skills).toMatchObject([{ action: 'restore', source: source.url }]);
  expect(plan.said).toContain(`copied from ${source.folder}, which is on this machine and outside the workspace`);
  source.commit(NEWER);
  const update = skills.apply(await skills.plan({ type: 'update' }));
  expect(update.skills).toMatchObject([{ action: 'update', source: source.url }]);
  expect([update.notes, lock().skills.pdf]).toMatchObject([[], entry]);
});

test("a commit that is not in its branch's history may be a fork's, and the plan says so", async () => {
  const { world, source, skills } = worldWithSource();
  source.standInFor('acme/skills');
  source.git('config', 'uploadpack.allowFilter', 'true');
  const forked = source.commit(NEWER);
  source.git('update-ref', 'refs/pull/1/head', forked);
  source.git('reset', '--hard', source.first);
  source.commit({ 'README.md': 'Later.' });
  const doubt = `Commit ${forked.slice(0, 7)} was not found in the recent history of the default branch of acme/skills.`;
  expect((await skills.add('acme/skills', { names: ['notes'], commit: source.first })).said).toBe('');
  expect((await skills.add('acme/skills', { names: ['pdf'], commit: forked })).said).toContain(doubt);
  world.remove('ws/.agents/skills');
  expect((await skills.install()).notes).toEqual([expect.stringContaining(doubt)]);
});

test('a history that cannot be fetched raises no doubt of the tip, and is not said to lack an older commit', async () => {
  const { world, source, skills } = worldWithSource();
  source.standInFor('acme/skills');
  source.commit({ 'lost.txt': 'Only the history has this.' });
  const lost = source.git('rev-parse', 'HEAD:lost.txt');
  source.commit({ 'lost.txt': null });
  world.remove(`source/.git/objects/${lost.slice(0, 2)}/${lost.slice(2)}`);
  await skills.add('acme/skills', { names: ['pdf'] });
  world.remove('ws/.agents/skills');
  expect((await skills.install()).notes).toEqual([]);

  source.commit({ 'README.md': 'Later.' });
  world.remove('ws/.agents/skills');
  expect((await skills.install()).notes).toEqual([expect.stringContaining('was not checked, because')]);
});

test("links at .agents and at its skills do not give a lock the project's own folders", async () => {
  const { world, skills } = worldWithSource({ 'ws/src/main.ts': 'Mine.', 'ws/skills': { link: '.' } });
  world.remove('ws/.agents');
  world.write({
    'ws/.agents': { link: '.' },
    [LOCK]: { json: { version: 1, skills: { src: { source: 'acme/skills', sourceType: 'github' } } } },
  });
  await expect(skills.remove('src')).rejects.toEqual(errorWithCode('path_escape'));
});
