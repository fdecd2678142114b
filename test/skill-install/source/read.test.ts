import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, test } from 'vitest';
import type { FetchedSkill } from '../../../electron/skill-install/source/index.ts';
import { errorWithCode } from '../../support/errors.ts';
import { skillSource, skillText } from '../../support/skill-source.ts';
import { markdown } from '../../support/world.ts';
import { readAll, sourceWorld } from './support.ts';

const PDF = 'skills/pdf/SKILL.md';
const namesIn = (skill?: FetchedSkill) => [...(skill?.files.keys() ?? [])].sort();
const leftOutOf = (skill?: FetchedSkill) =>
  Object.fromEntries(skill?.leftOut.map(({ path, reason }) => [path, reason]) ?? []);
const saying = (words: string) => expect.stringContaining(words);

test('what cannot be installed safely is named and left out, from a commit and from a folder', async () => {
  const { world, skillsOf } = sourceWorld();
  world.write({ 'home/secret': 'hunter2' });
  const source = skillSource(world, {
    [PDF]: skillText('pdf'),
    'shared.md': 'Shared.',
    'skills/pdf/up.md': { link: '../../shared.md' },
    'skills/pdf/home': { link: '/home/secret' },
    'skills/pdf/via': { link: 'home' },
    'skills/pdf/a/loop': { link: '..' },
    'skills/pdf/self': { link: 'self' },
    'skills/pdf/Notes.md': 'One.',
    'skills/pdf/notes.md': 'Two.',
    'skills/pdf/SKILL.MD': 'Another.',
    'skills/pdf/back\\slash': 'x',
    'skills/pdf/big.bin': `version https://git-lfs.github.com/spec/v1\noid sha256:${'a'.repeat(64)}\nsize 9\n`,
    'skills/pdf/node_modules/x/index.js': '1',
    'skills/pdf/.env': 'KEY=1',
    'skills/pdf/settings': { link: '.env' },
  });
  const expected = {
    'up.md': saying('leads out'),
    home: saying('leads out'),
    via: saying('leads out'),
    'a/loop': saying('circle'),
    self: saying('circle'),
    'notes.md': saying('letter case'),
    'SKILL.MD': saying('letter case'),
    'back\\slash': saying('not safe'),
    'big.bin': saying('LFS'),
  };
  const [fetched] = await skillsOf(source.url);
  expect(leftOutOf(fetched)).toEqual(expected);
  expect(namesIn(fetched)).toEqual(['.env', 'Notes.md', 'SKILL.md', 'settings']);

  source.write({ 'skills/pdf/pipe': { pipe: true } });
  const [local] = await skillsOf(source.folder);
  const secret = saying('credentials');
  expect(leftOutOf(local)).toEqual({ ...expected, '.env': secret, settings: secret, pipe: saying('regular') });
  expect(namesIn(local)).toEqual(['Notes.md', 'SKILL.md']);
});

/** Git's plumbing makes trees that no checkout could. */
function handMade() {
  const made = sourceWorld();
  const source = skillSource(made.world, { 'SKILL.md': skillText('odd') });
  const blob = source.git('rev-parse', 'HEAD:SKILL.md');
  const tree = (lines: string[]) =>
    String(execFileSync('git', ['mktree'], { cwd: source.folder, input: `${lines.join('\n')}\n` })).trim();
  function publish(...lines: string[]) {
    const root = tree([`100644 blob ${blob}\tSKILL.md`, ...lines]);
    source.git('update-ref', 'HEAD', source.git('commit-tree', root, '-m', 'Odd'));
  }
  return { ...made, source, blob, tree, publish };
}

test('a tree that was made by hand names nothing outside the skill', async () => {
  const { source, blob, tree, publish, skillsOf } = handMade();
  const inner = tree([`100644 blob ${blob}\tconfig`]);
  const rules = source.commit({ '.gitattributes': '* eol=crlf' }) && source.git('rev-parse', 'HEAD:.gitattributes');
  publish(
    ...['..', '.GIT', 'git~1', '.g\u200cit'].map((name) => `040000 tree ${inner}\t${name}`),
    `160000 commit ${source.first}\tsub`,
    `100644 blob ${rules}\t.gitattributes`,
  );
  const [skill] = await skillsOf(source.url);
  expect(namesIn(skill)).toEqual(['.gitattributes', 'SKILL.md']);
  expect(Object.keys(leftOutOf(skill)).sort()).toEqual(['..', '.GIT', '.g\u200cit', 'git~1', 'sub']);
});

test('too many bytes or files are refused, also where links repeat them', async () => {
  const { world, open, address } = sourceWorld();
  const doubled = Array.from({ length: 30 }, (_, level) =>
    ['a', 'b'].map((name) => [`skills/links/${level}/${name}`, { link: `../${level + 1}` }]),
  );
  const source = skillSource(world, {
    [PDF]: skillText('pdf'),
    'skills/large/SKILL.md': skillText('large'),
    'skills/large/data': 'x'.repeat(2 ** 20),
    'skills/links/SKILL.md': skillText('links'),
    ...Object.fromEntries(doubled.flat()),
  });
  for (const text of [source.url, source.folder]) {
    const snapshot = await open({ limits: { installBytes: 2 ** 20, installFiles: 100 } }).latest(address(text));
    await expect(snapshot.read(['skills/large'])).rejects.toThrow(errorWithCode('limit_exceeded', '1 MiB'));
    await expect(snapshot.read(['skills/links'])).rejects.toThrow(errorWithCode('limit_exceeded', '100 files'));
    expect(await snapshot.read(['skills/pdf', 'skills/gone'])).toMatchObject([{ name: 'pdf' }]);
    await expect(snapshot.read(['../x'])).rejects.toThrow(errorWithCode('bad_arguments'));
  }
});

test('a list says what it passed over, and a named skill may be anywhere', async () => {
  const { world, latest } = sourceWorld();
  const source = skillSource(world, {
    [PDF]: skillText('pdf'),
    'skills/z/SKILL.md': skillText('pdf'),
    'skills/ours/SKILL.md': markdown('name: ours\ndescription: Ours.\nmetadata:\n  internal: true'),
    'skills/loose/SKILL.md': markdown('name: loose\ndescription: Use when: always'),
    'skills/wide/SKILL.md': Buffer.from(`\ufeff${skillText('wide')}`, 'utf16le'),
    'skills/open/SKILL.md': '---\nname: open\n',
    'skills/out/SKILL.md': { link: '../pdf/SKILL.md' },
    'examples/a/b/c/d/e/distant/SKILL.md': skillText('Far Away'),
  });
  const snapshot = await latest(source.url);
  const { skills, notes } = await snapshot.list();
  expect(skills).toEqual([{ name: 'pdf', description: 'Use this for pdf.', folder: 'skills/pdf' }]);
  expect(notes.toSorted()).toEqual(
    ['not valid YAML', 'never closes', 'internal', 'a link', 'UTF-16', `${PDF} has the same name`].map((words) =>
      saying(words),
    ),
  );
  const found = async (...names: string[]) => (await snapshot.list(names)).skills.map(({ name }) => name);
  expect(await found('ours', 'loose', 'far away', 'unknown')).toEqual(['loose', 'ours', 'Far Away']);
  expect(await found('distant')).toEqual(['Far Away']);
  source.standInFor('acme/skills');
  expect(await (await latest('acme/skills/nowhere')).list()).toEqual({
    skills: [],
    notes: [saying('no folder nowhere')],
  });
  expect(await readAll(await latest('acme/skills@ours'))).toMatchObject([{ name: 'ours' }]);
});

test("a local skill is read from the disk, and has a commit only while it equals HEAD's", async () => {
  const { world, skillsOf, open, address, latest } = sourceWorld();
  const source = skillSource(world, { [PDF]: skillText('pdf'), 'skills/web/SKILL.md': skillText('web') });
  source.write({ 'skills/web/new.md': 'New.' });
  expect(await skillsOf(source.folder)).toMatchObject([{ commit: source.first }, { commit: null, treeId: null }]);
  expect(await skillsOf('../source/skills/pdf')).toMatchObject([{ skillPath: 'SKILL.md', commit: source.first }]);
  expect((await skillsOf('../source/skills/web', source.first.slice(0, 8))).map(namesIn)).toEqual([['SKILL.md']]);
  const earlier = await open().at(address('../source/skills'), source.first);
  expect(await earlier?.read(['web'])).toMatchObject([{ skillPath: 'web/SKILL.md', commit: source.first }]);

  source.git('clone', '--bare', '.', '../bare.git');
  world.write({ 'home/.gitconfig': '[safe]\nbareRepository = explicit\n' });
  expect(await skillsOf('../bare.git')).toMatchObject([{ commit: source.first }, { commit: source.first }]);
  expect(await skillsOf(source.url)).toHaveLength(2);

  const withoutGit = await open({ env: { PATH: world.home } }).latest(address(source.folder));
  expect(await readAll(withoutGit)).toMatchObject([{ commit: null }, { commit: null }]);
  fs.rmSync(world.path('source/.git'), { recursive: true });
  expect(await skillsOf(source.folder)).toMatchObject([{ commit: null }, { commit: null }]);
  await expect(latest(source.folder, 'main')).rejects.toThrow(errorWithCode('fetch_failed', 'not in Git'));
  await expect(latest('./absent')).rejects.toThrow(errorWithCode('fetch_failed', 'does not exist'));
});

test('no filter, hook, monitor or submodule runs, whoever set it up', async () => {
  const { world, open, address } = sourceWorld();
  const mark = { program: `#!/bin/sh\ntouch "${world.path('ran')}"\ncat\n` };
  const source = skillSource(world, {
    [PDF]: skillText('pdf'),
    '.gitattributes': '* filter=mine diff=mine eol=crlf\n',
    '.gitmodules': `[submodule "sub"]\npath = skills/pdf/sub\nurl = ext::${world.path('mark')}\n`,
  });
  source.git('update-index', '--add', '--cacheinfo', `160000,${source.first},skills/pdf/sub`);
  source.git('commit', '--message', 'Add a submodule');
  const hooks = ['post-checkout', 'reference-transaction', 'post-index-change', 'pre-auto-gc'];
  for (const folder of ['hooks', 'template/hooks', 'source/.git/hooks'])
    world.write(Object.fromEntries(hooks.map((name) => [`${folder}/${name}`, mark])));
  const program = world.path('mark');
  const settings = `[filter "mine"]\nsmudge = ${program}\nclean = ${program}\nrequired = true\n[diff "mine"]\ntextconv = ${program}
[core]\nhooksPath = ${world.path('hooks')}\nfsmonitor = ${program}\n[init]\ntemplateDir = ${world.path('template')}
[submodule]\nrecurse = true\n[protocol]\nallow = always\n[url "ext::${program} "]\ninsteadOf = file:///helper\n`;
  world.write({ mark, 'home/.gitconfig': settings });
  fs.appendFileSync(world.path('source/.git/config'), settings);

  const sources = open({ env: { GIT_DIR: world.path('source/.git'), GIT_ALLOW_PROTOCOL: 'ext:file' } });
  for (const each of [address(source.url), address(source.folder), address(source.folder, 'main')]) {
    expect((await readAll(await sources.latest(each))).map(namesIn)).toEqual([['SKILL.md']]);
    expect(await sources.search(each, 'pdf', () => false)).toBeNull();
  }
  await expect(sources.latest(address('file:///helper'))).rejects.toThrow(errorWithCode('fetch_failed', 'not allowed'));
  expect(await sources.at(address(source.url), `--upload-pack=${program}`)).toBeNull();
  expect(world.exists('ran')).toBe(false);

  source.git('clone', '--quiet', '--no-checkout', '.', '../control');
  expect(world.exists('ran')).toBe(true);
});
