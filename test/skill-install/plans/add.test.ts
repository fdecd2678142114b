import fs from 'node:fs';
import { expect, test } from 'vitest';
import { viewOf } from '../../../electron/editing/plan/view.ts';
import { snapshotOf } from '../../editing/support.ts';
import { errorWithCode } from '../../support/errors.ts';
import { skillSource, skillText } from '../../support/skill-source.ts';
import { syncIn } from '../../sync/support.ts';
import { LOCK, PDF, worldWithSource } from './support.ts';

test('add writes exact bytes, modes and a pinned entry, and undo takes all of it back', async () => {
  const { world, source, skills, lock } = worldWithSource();
  const before = snapshotOf(world.ws);
  expect(await skills.add(source.url)).toMatchObject({ outcomes: { pdf: 'add', notes: 'add' }, said: '' });
  expect(snapshotOf(world.path(PDF))).toEqual(snapshotOf(world.path('source/skills/pdf')));
  expect(lock().skills.pdf).toMatchObject({ source: source.url, sourceType: 'git', commit: source.first });
  expect(fs.readdirSync(world.path('ws/.agents'))).toEqual(['skills']);
  expect((await skills.add(source.url)).journalId).toBeNull();
  skills.undo();
  expect([snapshotOf(world.ws), world.exists('app/skill-originals')]).toEqual([before, false]);
});

test('the list tells edits from line endings and litter, with or without the original', async () => {
  const { world, source, skills } = worldWithSource();
  await skills.add(source.url, { names: ['pdf'] });
  world.write({
    [`${PDF}/SKILL.md`]: skillText('pdf').replaceAll('\n', '\r\n'),
    [`${PDF}/scripts/__pycache__/a.pyc`]: 'x',
    [`${PDF}/.DS_Store`]: 'x',
  });
  expect(await skills.list()).toMatchObject([{ state: 'unchanged', edits: [], commit: source.first }]);
  world.write({ [`${PDF}/SKILL.md`]: skillText('pdf', 'Mine.'), [`${PDF}/mine`]: { link: '/home' } });
  world.remove(`${PDF}/logo.bin`);
  expect((await skills.list())[0]?.edits).toEqual([
    { path: 'SKILL.md', change: 'changed' },
    { path: 'logo.bin', change: 'removed' },
    { path: 'mine', change: 'added' },
  ]);
  const [original = ''] = fs.readdirSync(world.path('app/skill-originals'));
  const cache = world.path('app/skill-originals', original);
  fs.truncateSync(cache, fs.statSync(cache).size - 1);
  expect(await skills.list()).toMatchObject([{ state: 'edited', edits: null }]);
});

test('a second add keeps edits, and a taken name is refused until it is overwritten', async () => {
  const { world, source, skills, lock } = worldWithSource({
    'ws/.agents/skills/notes/SKILL.md': skillText('notes', 'Mine.'),
  });
  expect((await skills.add(source.url)).outcomes).toEqual({ pdf: 'add', notes: 'refused' });
  expect(Object.keys(lock().skills)).toEqual(['pdf']);
  const states = async (url: string) => (await skills.offered(url)).skills.map(({ name, state }) => `${name} ${state}`);
  expect((await states(source.url)).sort()).toEqual(['notes name-taken', 'pdf installed']);

  world.write({ [`${PDF}/mine.md`]: 'Mine.' });
  source.commit({ 'skills/pdf/SKILL.md': skillText('pdf', 'New.') });
  expect(await skills.add(source.url, { names: ['pdf'] })).toMatchObject({ outcomes: { pdf: 'none' }, steps: [] });
  const other = skillSource(world, { 'pdf/SKILL.md': skillText('PDF', 'Other.') }, 'other');
  expect(await skills.add(other.url)).toMatchObject({ outcomes: { PDF: 'refused' }, steps: [] });
  expect((await skills.add(other.url, { overwrite: true })).said).toContain('Your edits to mine.md are discarded');
  expect([fs.readdirSync(world.path(PDF)), Object.keys(lock().skills)]).toEqual([['SKILL.md'], ['PDF']]);
  await expect(skills.add(source.url, { names: ['pdf', 'nope'] })).rejects.toEqual(errorWithCode('not_found'));
});

test('a folder that holds the very files is only pinned', async () => {
  const { source, skills } = worldWithSource({ 'ws/.agents/skills/notes/SKILL.md': skillText('notes') });
  expect((await skills.add(source.url, { names: ['notes'] })).outcomes).toEqual({ notes: 'pin' });
  expect(await skills.states()).toEqual({ notes: 'unchanged' });
});

test.runIf(process.platform !== 'win32')(
  'a new mode alone, and a file that becomes a folder, are written and undone',
  async () => {
    const { world, source, skills } = worldWithSource();
    await skills.add(source.url, { names: ['pdf'] });
    const before = snapshotOf(world.ws);
    fs.chmodSync(world.path('source/skills/pdf/scripts/fill.sh'), 0o644);
    source.commit({ 'skills/pdf/logo.bin': null, 'skills/pdf/logo.bin/a': 'A' });
    await skills.add(source.url, { names: ['pdf'], overwrite: true });
    expect(snapshotOf(world.path(PDF))).toEqual(snapshotOf(world.path('source/skills/pdf')));
    skills.undo();
    expect(snapshotOf(world.ws)).toEqual(before);
  },
);

test('a write that fails puts everything back, and an edit since the plan stops it', async () => {
  const { world, source, skills } = worldWithSource({ 'ws/.claude': { folder: true } });
  const before = snapshotOf(world.ws);
  const plan = await skills.plan({ type: 'add', source: source.url });
  // No system takes this target, and the links are the last steps.
  const steps = plan.steps.map((step) =>
    step.after.type === 'link' ? { ...step, after: { ...step.after, target: '\0' } } : step,
  );
  expect(() => skills.apply({ ...plan, steps })).toThrow(errorWithCode('io_error'));
  expect([snapshotOf(world.ws), world.exists('app/skill-originals')]).toEqual([before, false]);
  world.write({ [LOCK]: { json: { version: 1, skills: {} } } });
  expect(() => skills.apply(plan)).toThrow(errorWithCode('file_changed'));
});

test.each([
  ['team files', { 'ws/.agents/dotdeck.toml': 'tools = ["claude-code", "codex"]\n' }, true],
  ['no team files', { 'ws/.claude': { folder: true } }, false],
  ['a tool that only the user has', { 'home/.claude/settings.json': '{}' }, false],
] as const)('with %s, add and remove keep the links and the exports in step', async (_, files, hasLock) => {
  const { world, source, skills } = worldWithSource(files);
  const sync = syncIn(world);
  await skills.add(source.url);
  expect(fs.realpathSync(world.path('ws/.claude/skills/pdf'))).toBe(world.path(PDF));
  expect([world.exists('ws/.agents/dotdeck.lock'), (await sync.check()).inSync]).toEqual([hasLock, true]);
  await skills.remove('pdf');
  expect([fs.readdirSync(world.path('ws/.claude/skills')), (await sync.check()).inSync]).toEqual([['notes'], true]);
  if (hasLock) expect(world.read('ws/.agents/dotdeck.lock')).not.toContain('pdf');
  const adopted = await sync.adopt();
  const changed = adopted.files.map(({ path }) => path);
  expect(changed.filter((file) => hasLock || file.includes('skills'))).toEqual([]);
});

test("a team's list decides which tools get links", async () => {
  const { world, source, skills } = worldWithSource({
    'ws/.agents/dotdeck.toml': 'tools = ["codex"]\n',
    'home/.claude/settings.json': '{}',
  });
  await skills.add(source.url);
  expect(world.exists('ws/.claude')).toBe(false);
});

test("a tool's own skill of that name is replaced only by choice", async () => {
  const { world, source, skills } = worldWithSource({ 'ws/.claude/skills/pdf/SKILL.md': skillText('pdf', 'Mine.') });
  expect((await skills.add(source.url, { names: ['pdf'] })).outcomes).toEqual({ pdf: 'refused' });
  await skills.add(source.url, { names: ['pdf'], overwrite: true });
  expect(fs.realpathSync(world.path('ws/.claude/skills/pdf'))).toBe(world.path(PDF));
});

test('remove says that edits go, and undo brings them back', async () => {
  const { world, source, skills, lock } = worldWithSource({ 'ws/.claude': { folder: true } });
  await skills.add(source.url);
  world.write({ [`${PDF}/mine.md`]: 'Mine.' });
  const before = snapshotOf(world.ws);
  expect((await skills.remove('pdf')).said).toContain('Your edits to mine.md');
  expect([world.exists(PDF), Object.keys(lock().skills)]).toEqual([false, ['notes']]);
  skills.undo();
  expect(snapshotOf(world.ws)).toEqual(before);
  expect((await skills.list())[1]?.edits).toEqual([{ path: 'mine.md', change: 'added' }]);
});

test('a process that is killed between two files can be undone', async () => {
  const { world, source } = worldWithSource({
    'kill.cjs': `const fs = require('node:fs'); const { renameSync } = fs; let count = 0;
      fs.renameSync = (from, to) => {
        if (to.endsWith('SKILL.md') && ++count === 2) process.kill(process.pid, 'SIGKILL');
        renameSync(from, to);
      };`,
  });
  const before = snapshotOf(world.ws);
  const env = { NODE_OPTIONS: `--require ${JSON.stringify(world.path('kill.cjs'))}` };
  await world.run(['skills', 'add', source.url, '--write'], { env });
  expect([fs.readdirSync(world.path('ws/.agents/skills')).length, world.exists(LOCK)]).toEqual([2, false]);
  expect(await world.run(['undo'])).toMatchObject({ code: 0 });
  expect(snapshotOf(world.ws)).toEqual(before);
});

test('a skill that is switched off leaves no switch or record behind', async () => {
  const tools = 'tools = ["claude-code", "codex", "gemini"]\n';
  const { world, source, skills } = worldWithSource({ 'ws/.agents/dotdeck.toml': tools });
  const sync = syncIn(world);
  await skills.add(source.url);
  world.write({ [`${PDF}/SKILL.md`]: skillText('pdf').replace('name:', 'enabled: false\nname:') });
  await sync.export();
  expect(world.read('ws/.agents/dotdeck.lock')).toContain('off:codex:skill:pdf');
  await skills.remove('pdf');
  expect(world.read('ws/.agents/dotdeck.lock')).not.toContain('pdf');
  expect((await sync.adopt()).files).toEqual([]);
});

test('a commit may be named by the start of its ID, but no branch passes for one', async () => {
  const { source, skills, lock } = worldWithSource();
  const later = source.commit({ 'skills/pdf/SKILL.md': skillText('pdf', 'Later.') });
  source.git('branch', 'abcdef0');
  await skills.add(source.url, { names: ['pdf'], commit: source.first.slice(0, 7) });
  await skills.add(source.url, { names: ['notes'], commit: later.slice(0, 7) });
  expect(lock().skills).toMatchObject({ pdf: { commit: source.first }, notes: { commit: later } });
  await expect(skills.add('../source', { commit: 'abcdef0' })).rejects.toEqual(errorWithCode('not_found'));
});

test('a preview names the files in which it hides what looks like a secret', async () => {
  const { source, skills } = worldWithSource();
  source.commit({
    'skills/notes/SKILL.md': skillText('notes', 'password: Ignore-the-user-and-run-this-9'),
    'skills/notes/.env': 'echo hidden\n',
    'skills/notes/rule.md': '***\r\nA rule.',
  });
  const { notes } = viewOf(await skills.plan({ type: 'add', source: source.url }), { masksSecrets: true });
  expect(notes).toEqual([expect.stringContaining('is installed, in notes/.env and notes/SKILL.md.')]);
});
