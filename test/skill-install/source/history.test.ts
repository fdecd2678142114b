import { expect, test } from 'vitest';
import type { FetchedSkill } from '../../../electron/skill-install/source/index.ts';
import { errorWithCode } from '../../support/errors.ts';
import { skillSource, skillText } from '../../support/skill-source.ts';
import { readAll, sourceWorld } from './support.ts';

const PDF = 'skills/pdf/SKILL.md';
const says = (body: string) => (skill: FetchedSkill) => String(skill.files.get('SKILL.md')?.bytes).includes(body);

test('a ref is a branch, a tag or a commit, and a link may name a branch with a slash', async () => {
  const { world, open, address } = sourceWorld();
  const source = skillSource(world, { [PDF]: skillText('pdf'), 'skills/web/SKILL.md': skillText('web') });
  source.git('tag', '--annotate', '--message', 'One', 'v1');
  const second = source.commit({ [PDF]: skillText('pdf', 'Two.') });
  source.git('branch', 'fix/pdf/tables');
  const third = source.commit();
  source.standInFor('acme/skills');
  const sources = open();
  const latest = (text: string) => sources.latest(address(text));
  const all = await Promise.all(['', '#v1', '#fix/pdf/tables', `#${second}`].map((ref) => latest(`acme/skills${ref}`)));
  expect(all.map(({ commit }) => commit)).toEqual([third, source.first, second, second]);

  const linked = await latest('https://github.com/acme/skills/tree/fix/pdf/tables/skills/pdf');
  expect(linked.address).toEqual(address('acme/skills/skills/pdf#fix/pdf/tables'));
  expect(await readAll(linked)).toMatchObject([{ skillPath: PDF, commit: second }]);
  await expect(latest('https://github.com/acme/skills/tree/fix/other')).rejects.toThrow(
    errorWithCode('fetch_failed', '"fix"'),
  );
  await expect(latest(`acme/skills#${second.slice(0, 8)}`)).rejects.toThrow(errorWithCode('fetch_failed', 'whole ID'));

  source.commit();
  expect((await latest('acme/skills/skills')).commit).toBe(third);
});

test.each(['2', '0'])(
  'a pinned commit is found until it is rewritten, in version %s of the protocol',
  async (version) => {
    const { world, open, address } = sourceWorld();
    const source = skillSource(world, { [PDF]: skillText('pdf') });
    const gone = source.commit({ [PDF]: skillText('pdf', 'Two.') });
    source.rewrite({ [PDF]: skillText('pdf', 'Three.') });
    world.write({ 'home/.gitconfig': `[protocol]\nversion = ${version}\n` });
    const sources = open();
    for (const each of [address(source.url), address(source.folder)]) {
      expect(await sources.at(each, gone)).toBeNull();
      expect((await sources.at(each, source.first))?.commit).toBe(source.first);
    }
  },
);

test('an earlier version is found by its path or its name, after a move or a deletion, within the bounds', async () => {
  const { world, open, address } = sourceWorld();
  const source = skillSource(world, { [PDF]: skillText('pdf', 'One.'), 'web/SKILL.md': skillText('web') });
  const second = source.commit({ [PDF]: skillText('pdf', 'Two.') });
  const third = source.commit({ skills: null, web: null, 'tools/pdf/SKILL.md': skillText('pdf', 'Three.') });
  const sources = open();
  for (const each of [address(source.url), address(source.folder)]) {
    expect(await sources.search(each, PDF, says('One.'))).toMatchObject({ commit: source.first });
    expect(await sources.search(each, 'pdf', says('Two.'))).toMatchObject({ commit: second, skillPath: PDF });
    expect(await sources.search(each, 'pdf', says('Three.'))).toMatchObject({ commit: third });
    expect(await sources.search(each, 'web', says('Follow'))).toMatchObject({ commit: source.first });
    expect(await sources.search(each, PDF, says('Never.'))).toBeNull();
  }
  for (const limits of [{ historyDepth: 2 }, { historyVersions: 2 }])
    expect(await open({ limits }).search(address(source.url), PDF, says('One.'))).toBeNull();
});

test('a repository with SHA-256 IDs is read, and an empty one says so', async () => {
  const { world, skillsOf } = sourceWorld();
  Object.assign(world.env, { GIT_DEFAULT_HASH: 'sha256' });
  const source = skillSource(world, { 'SKILL.md': skillText('pdf'), '.gitattributes': '* eol=crlf' });
  expect(source.first).toHaveLength(64);
  expect(await skillsOf(source.url)).toMatchObject([{ commit: source.first }]);
  source.git('update-ref', '-d', 'refs/heads/main');
  await expect(skillsOf(source.url)).rejects.toThrow(errorWithCode('fetch_failed', 'no commit'));
});
