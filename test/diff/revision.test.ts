import { execFileSync } from 'node:child_process';
import { hash } from 'node:crypto';
import fs from 'node:fs';
import { afterEach, expect, test, vi } from 'vitest';
import { type Side, sidesOf } from '../../electron/diff/sides.ts';
import { errorWithCode } from '../support/errors.ts';
import { git, startHooks } from '../support/git.ts';
import { scratchWorld } from '../support/scratch.ts';
import { type Files, skill, type World } from '../support/world.ts';
import { factsOf } from './side-facts.ts';

afterEach(() => void vi.unstubAllEnvs());

const FILES: Files = {
  'AGENTS.md': 'Run the tests.\nKeep it short.\n',
  '.claude/settings.json': startHooks('sh tools/start.sh'),
  '.claude/skills/ship/SKILL.md': skill('Ships a release.'),
  'tools/start.sh': 'echo one\necho two\n',
};

function commit(world: World, files: Files, folder = 'ws') {
  world.write(Object.fromEntries(Object.entries(files).map(([name, content]) => [`${folder}/${name}`, content])));
  git(world, folder, 'add', '--all');
  git(world, folder, 'commit', '--allow-empty', '--message', 'Change');
}

function repository(files: Files = FILES, folder = 'ws', ...options: string[]) {
  const world = scratchWorld();
  vi.stubEnv('HOME', world.home);
  git(world, '.', 'init', '--initial-branch=main', ...options, folder);
  commit(world, files, folder);
  return world;
}

const clone = (world: World, ...options: string[]) =>
  git(world, '.', 'clone', ...options, `file://${world.path('origin')}`, 'ws');
const hookOf = ({ audit }: Side) => audit.items.find(({ first }) => first.kind === 'hook');
const skillsOf = ({ inspection }: Side) =>
  inspection.tools['claude-code'].entries.flatMap(({ kind, id }) => (kind === 'skill' ? id : []));

async function expectEqualSides(folder: string, ref = 'HEAD') {
  const sides = await sidesOf(folder, ref);
  expect(factsOf(sides.before)).toEqual(factsOf(sides.after));
  expect(sides.after.totals).toEqual({});
  return sides;
}

/** The first command that the error advises is run as a user would paste it, or the last one. */
async function followAdvice(world: World, ref: string, detail: string, which = 0) {
  const error = await sidesOf(world.ws, ref).catch((thrown) => thrown);
  expect(error).toEqual(errorWithCode('config', detail));
  const command = error.message.match(/^ {2}git .*/gm).at(which);
  execFileSync('sh', ['-c', command], { cwd: world.ws, env: world.env, stdio: 'pipe' });
  return sidesOf(world.ws, ref);
}

test('a changed script changes its hook, also where objects are named by SHA-256', async () => {
  const world = repository(
    { ...FILES, '.agents/hooks.json': startHooks('sh tools/start.sh') },
    'ws',
    '--object-format=sha256',
  );
  await expectEqualSides(world.ws);
  world.write({ 'ws/tools/start.sh': 'echo three\n' });
  const { before, after } = await sidesOf(world.ws, 'HEAD');
  expect(hookOf(before)?.fingerprint).not.toBe(hookOf(after)?.fingerprint);
  expect(before.activation.approvals[0].fingerprint).not.toBe(after.activation.approvals[0].fingerprint);
  expect(String(before.bytesOf(world.path('ws/tools/start.sh')))).toBe(FILES['tools/start.sh']);
  expect(String(after.bytesOf(world.path('ws/tools/start.sh')))).toBe('echo three\n');
  expect(after.totals).toEqual({});
});

test('only the tools whose text differs are counted', async () => {
  const world = repository();
  world.write({ 'ws/GEMINI.md': 'Answer in one sentence, and name the file.\n' });
  const { before, after } = await sidesOf(world.ws, 'HEAD');
  expect(Object.keys(after.totals)).toEqual(['gemini']);
  expect(after.totals.gemini).toBeGreaterThan((before.totals.gemini ?? Number.NaN) + 9);
});

test('what Git ignores is on neither side, though a hook names it', async () => {
  const hooks = startHooks('node dist/hook.js');
  const world = repository({ '.gitignore': 'dist\nCLAUDE.local.md\n', '.claude/settings.json': hooks });
  world.write({ 'ws/dist/hook.js': '1', 'ws/CLAUDE.local.md': 'Mine.' });
  await expectEqualSides(world.ws);
});

test('large, binary and oddly named files are read on both sides', async () => {
  const [large, binary] = ['x'.repeat(3 * 2 ** 20), new Uint8Array([0, 13, 10, 255])];
  const odd = '.claude/rules/naïve "one"\t\n.md';
  const world = repository({ ...FILES, 'CLAUDE.md': large, 'tools/start.sh': binary, [odd]: 'Old.' });
  const clean = await expectEqualSides(world.ws);
  commit(world, { 'CLAUDE.md': 'Short.', 'tools/start.sh': 'echo', [odd]: 'New.' });
  const { before } = await sidesOf(world.ws, 'HEAD^');
  expect(factsOf(before)).toEqual(factsOf(clean.after));
  expect(before.bytesOf(world.path('ws/tools/start.sh'))).toEqual(Buffer.from(binary));
  expect(before.inspection.files.read(world.path('ws/CLAUDE.md')).failure?.code).toBe('limit_exceeded');
});

test.runIf(process.platform === 'linux')('a name that is not UTF-8 is no change', async () => {
  const world = repository({ ...FILES, '.claude/rules/a.md': 'A rule.' });
  const latin1 = (name: string) => Buffer.from(world.path(`ws/.claude/${name}`), 'latin1');
  fs.renameSync(latin1('skills/ship'), latin1('skills/café'));
  fs.renameSync(latin1('rules/a.md'), latin1('rules/café.md'));
  commit(world, {});
  expect(await world.json('diff', 'HEAD')).toMatchObject({ changes: [], tokens: [], runs: [] });
});

test.each([
  ['core.autocrlf=true', {}],
  ['core.autocrlf=false', { '.gitattributes': '* text eol=crlf\n' }],
])('line endings that Git converts are no change (%s)', async (setting, more) => {
  const world = repository({ ...FILES, ...more }, 'origin');
  clone(world, '--config', setting);
  expect(world.read('ws/tools/start.sh')).toContain('\r\n');
  fs.utimesSync(world.path('ws/tools/start.sh'), 1, 1);
  await expectEqualSides(world.ws);
  world.write({ 'ws/tools/start.sh': 'echo one\r\n' });
  const { before } = await sidesOf(world.ws, 'HEAD');
  expect(String(before.bytesOf(world.path('ws/tools/start.sh')))).toBe('echo one\r\necho two\r\n');
});

test('line endings that were committed change a script', async () => {
  const world = repository();
  commit(world, { 'tools/start.sh': 'echo one\r\necho two\r\n' });
  const { before, after } = await sidesOf(world.ws, 'HEAD^');
  expect(hookOf(before)?.fingerprint).not.toBe(hookOf(after)?.fingerprint);
});

test('a file that LFS has filled in is no change', async () => {
  const text = 'echo large\n';
  const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${hash('sha256', text)}\nsize ${text.length}\n`;
  const world = repository({ ...FILES, 'tools/start.sh': pointer });
  world.write({ 'ws/tools/start.sh': text });
  await expectEqualSides(world.ws);
});

test('no program of the repository runs, nothing is written, and a filtered file is no change', async () => {
  const world = repository({ '.gitattributes': '* diff=own\n*.md filter=own\n' });
  git(world, 'ws', 'config', 'filter.own.clean', 'tr a-z A-Z');
  world.write({ 'ws/AGENTS.md': 'run the tests.\n' });
  fs.utimesSync(world.path('ws/AGENTS.md'), 1, 1);
  commit(world, {});
  const program = { program: `#!/bin/sh\ntouch ${world.path('ran')}\ncat\n` };
  world.write({ program, 'ws/.git/hooks/post-index-change': program, 'ws/.git/hooks/reference-transaction': program });
  for (const key of ['filter.own.clean', 'filter.own.smudge', 'diff.own.textconv', 'core.fsmonitor', 'core.pager'])
    git(world, 'ws', 'config', key, world.path('program'));
  const state = () => world.list().map((name) => [name, fs.lstatSync(world.path(name)).mtimeMs]);

  await expectEqualSides(world.ws);
  world.write({ 'ws/AGENTS.md': 'run no tests.\n' });
  const earlier = state();
  const { before } = await sidesOf(world.ws, 'main...');
  expect(String(before.bytesOf(world.path('ws/AGENTS.md')))).toBe('RUN THE TESTS.\n');
  expect(state()).toEqual(earlier);
  expect(world.exists('ran')).toBe(false);
});

test('a checkout that has no links or modes gives equal sides', async () => {
  const files = { 'CLAUDE.md': { link: 'AGENTS.md' }, '.claude/settings.json': startHooks('env tools/run') };
  const world = repository({ ...FILES, ...files, 'tools/run': { program: 'echo\n' } }, 'origin');
  clone(world, '--config', 'core.symlinks=false');
  git(world, 'ws', 'config', 'core.fileMode', 'false');
  fs.chmodSync(world.path('ws/tools/run'), 0o644);
  const { before } = await expectEqualSides(world.ws);
  expect(before.inspection.files.isLink(world.path('ws/CLAUDE.md'))).toBe(false);
});

test('a sparse checkout hides no change', async () => {
  const world = repository({ ...FILES, 'app/a.txt': '', '.agents/skills/ship': { link: '../../.claude/skills/ship' } });
  commit(world, { 'tools/start.sh': 'echo three\n', '.claude/skills/plan/SKILL.md': skill('Plans.') });
  const whole = await sidesOf(world.ws, 'HEAD^');
  git(world, 'ws', 'sparse-checkout', 'set', '--sparse-index', 'app');
  expect(world.exists('ws/tools')).toBe(false);
  await expectEqualSides(world.ws);
  const { before, after } = await sidesOf(world.ws, 'HEAD^');
  expect([factsOf(before), factsOf(after)]).toEqual([factsOf(whole.before), factsOf(whole.after)]);
});

test('a linked worktree is read, also from a folder that the revision lacks and inside a hook', async () => {
  const world = repository(FILES, 'origin');
  git(world, 'origin', 'worktree', 'add', '../ws');
  world.write({ 'ws/app/.agents/skills/new/SKILL.md': skill('Is new.') });
  vi.stubEnv('GIT_DIR', '.git');
  vi.stubEnv('GIT_INDEX_FILE', world.path('no-index'));
  const { root, before, after } = await sidesOf(world.path('ws/app'), 'main', { isExact: true });
  expect(root).toBe(world.ws);
  expect([before, after].map(({ resolution }) => resolution.entries.map(({ id }) => id))).toEqual([[], ['new']]);
  expect(before.resolution.diagnostics).toEqual([]);
  expect(skillsOf(before)).toEqual(['ship']);
});

test('a submodule is read at its recorded commit, and one that cannot be is named', async () => {
  const world = repository({ ...FILES, '.gitignore': '*.txt\n' }, 'origin');
  const [inner, local] = ['.claude/skills/pack', ['-c', 'protocol.file.allow=always']];
  git(world, '.', 'init', 'pack');
  commit(world, { 'SKILL.md': skill('Is old.'), 'notes.txt': '' }, 'pack');
  git(world, 'origin', ...local, 'submodule', 'add', `file://${world.path('pack')}`, inner);
  commit(world, {}, 'origin');
  commit(world, { 'SKILL.md': skill('Is new.') }, 'pack');
  git(world, `origin/${inner}`, 'pull');
  commit(world, {}, 'origin');

  const clean = await expectEqualSides(world.path('origin'));
  expect(clean.after.bytesOf(world.path(`origin/${inner}/notes.txt`))).toBeDefined();
  const { before, gaps } = await sidesOf(world.path('origin'), 'HEAD^');
  expect(String(before.bytesOf(world.path(`origin/${inner}/SKILL.md`)))).toContain('Is old.');
  expect(gaps).toEqual([]);

  clone(world);
  expect((await expectEqualSides(world.ws)).gaps).toEqual([]);
  expect((await sidesOf(world.ws, 'HEAD^')).gaps).toEqual([expect.stringContaining(`${inner} has another commit`)]);
  expect((await sidesOf(world.ws, 'HEAD~2')).gaps).toEqual([expect.stringContaining(`${inner} is new`)]);
  git(world, 'ws', ...local, 'submodule', 'update', '--init', '--depth=1');
  const shallow = await sidesOf(world.ws, 'HEAD^');
  expect(shallow.gaps).toEqual([expect.stringContaining(`${inner} was not compared`)]);
  expect(skillsOf(shallow.after)).toEqual(skillsOf(shallow.before));
});

test('REF... is the commit at which the branch left REF', async () => {
  const world = repository();
  git(world, 'ws', 'branch', 'topic');
  commit(world, { 'AGENTS.md': 'Changed on main.' });
  git(world, 'ws', 'switch', 'topic');
  commit(world, { 'other.txt': '' });
  const base = (await sidesOf(world.ws, 'HEAD^')).commit;
  for (const ref of ['main...', 'main...HEAD']) expect((await sidesOf(world.ws, ref)).commit).toBe(base);
});

test('what cannot be compared says why', async () => {
  const world = repository();
  const fails = (ref: string, detail: string, folder = world.ws) =>
    expect(sidesOf(folder, ref)).rejects.toEqual(errorWithCode('config', detail));
  for (const ref of ['', '--output=x', '-h...']) await fails(ref, 'is no revision');
  for (const ref of ['a..b', 'main...other']) await fails(ref, 'is a range');
  for (const ref of ['nothing', 'HEAD~5', 'HEAD:AGENTS.md', '^HEAD', 'HEAD@{9}', '@{upstream}', 'a b'])
    await fails(ref, 'has no revision');
  world.write({ 'plain/AGENTS.md': '', 'ws/inner/.git': { folder: true } });
  await fails('HEAD', 'is in no Git repository', world.path('plain'));
  await fails('HEAD', 'for the top of a repository', world.path('ws/inner'));
  git(world, 'plain', 'init');
  await fails('HEAD', 'has no commit yet', world.path('plain'));
  vi.stubEnv('PATH', world.home);
  await fails('HEAD', 'not on the PATH');
});

test.runIf(process.getuid?.() === 0)("another user's repository is read only once the user calls it safe", async () => {
  const world = repository();
  fs.chownSync(world.ws, 4321, 4321);
  await expect(sidesOf(world.ws, 'HEAD')).rejects.toEqual(errorWithCode('config', '--add safe.directory'));
  git(world, '.', 'config', '--global', '--add', 'safe.directory', world.ws);
  await expectEqualSides(world.ws);
});

test('the advice in a shallow clone fetches the revision', async () => {
  const world = repository(FILES, 'origin');
  const first = (await sidesOf(world.path('origin'), 'HEAD')).commit;
  git(world, 'origin', 'tag', '--annotate', '--message=One', 'v1');
  git(world, 'origin', 'switch', '--create', 'topic');
  for (const text of ['Two.', 'Three.']) commit(world, { 'AGENTS.md': text }, 'origin');
  const refs = ['origin/main', 'main', 'origin/main...', 'HEAD~1^', first, first.slice(0, 9), 'v1'];
  for (const ref of refs) {
    world.remove('ws');
    clone(world, '--depth=1');
    expect((await followAdvice(world, ref, 'is shallow', ref === 'v1' ? -1 : 0)).commit).toBe(first);
  }
  world.remove('ws');
  clone(world, '--depth=1', '--no-single-branch');
  await expect(sidesOf(world.ws, 'main')).rejects.toEqual(errorWithCode('config', 'Did you mean origin/main?'));
  expect((await followAdvice(world, 'origin/main...', 'share')).commit).toBe(first);
});

test('diff fails for a missing blob that only the comparison reads', async () => {
  const world = repository({ 'app/.agents/hooks.json': startHooks('sh start.sh'), 'app/start.sh': 'one' }, 'origin');
  git(world, 'origin', 'config', 'uploadpack.allowFilter', 'true');
  commit(world, { 'app/start.sh': 'two' }, 'origin');
  clone(world, '--filter=blob:none');
  expect(await world.run(['diff', 'HEAD^'])).toEqual({
    code: 2,
    stdout: '',
    stderr: expect.stringContaining('partial'),
  });
});

test.each(['blob:none', 'tree:0'])('a partial clone (%s) fetches nothing, and says how to', async (filter) => {
  const world = repository(FILES, 'origin');
  git(world, 'origin', 'config', 'uploadpack.allowFilter', 'true');
  // The search for scripts takes any failure for a missing file.
  commit(world, { 'tools/start.sh': 'echo three\n' }, 'origin');
  clone(world, `--filter=${filter}`);
  await expectEqualSides(world.ws);
  const { before, after } = await followAdvice(world, 'HEAD^', 'is a partial clone');
  expect(hookOf(before)?.fingerprint).not.toBe(hookOf(after)?.fingerprint);
});
