// What Dotdeck finds, copies and hashes is held against the real `skills` command.
import { hash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { folderHash } from '../../../electron/skill-install/source/hash.ts';
import type { FetchedSkill } from '../../../electron/skill-install/source/index.ts';
import { realSkills, type SourceFiles, skillSource, skillText } from '../../support/skill-source.ts';
import { markdown, type World } from '../../support/world.ts';
import { sourceWorld } from './support.ts';

async function addWithSkills(world: World, source: string) {
  await realSkills(world, ['add', source, '--skill', '*', '--agent', 'codex', '--yes']);
  const { skills } = JSON.parse(world.read('ws/skills-lock.json'));
  world.remove('ws/skills-lock.json');
  return skills as Record<string, { computedHash: string; skillPath?: string }>;
}

const entriesOf = (skills: FetchedSkill[]) =>
  Object.fromEntries(
    skills.map(({ name, skillPath, computedHash }) => [name, expect.objectContaining({ skillPath, computedHash })]),
  );

function filesIn(folder: string) {
  const files = fs.readdirSync(folder, { recursive: true, withFileTypes: true }).filter((each) => each.isFile());
  return new Map(
    files.map(({ parentPath, name }) => {
      const file = path.join(parentPath, name);
      return [
        path.relative(folder, file),
        { bytes: fs.readFileSync(file), isExecutable: (fs.statSync(file).mode & 0o100) !== 0 },
      ];
    }),
  );
}

const VARIED = {
  '.gitattributes': '*.bat eol=crlf\n*.sh eol=lf\n*.dat -text\nid.txt ident\n',
  'skills/pdf/SKILL.md': skillText('pdf'),
  ...Object.fromEntries(
    ['Zebra.md', 'apple.md', 'éclair.md', 'Ärger.md', '_x.md', 'a-b.md', 'a/b.md', 'a10.md', 'a2.md', '日本.md'].map(
      (name) => [`skills/pdf/${name}`, `${name}\n`],
    ),
  ),
  'skills/pdf/run.sh': { program: 'echo one\necho two\n' },
  'skills/pdf/run.bat': 'echo one\necho two\n',
  'skills/pdf/table.dat': 'one\ntwo\n',
  'skills/pdf/id.txt': '$Id$\n',
  'skills/pdf/logo.png': Uint8Array.from([137, 0, 10, 255]),
  'skills/pdf/metadata.json': '{}\n',
  'skills/pdf/__pycache__/x.pyc': 'cached',
  'skills/pdf/copy.md': { link: 'a/b.md' },
  'skills/pdf/again': { link: 'a' },
  'skills/pdf/nowhere': { link: 'gone' },
};

test('the hash and the files are those of `skills`, from a URL and from a folder, whatever core.autocrlf is', async () => {
  const { world, skillsOf } = sourceWorld();
  const source = skillSource(world, VARIED);
  const fromUrl = await addWithSkills(world, source.url);
  const copied = filesIn(world.path('ws/.agents/skills/pdf'));
  const fromFolder = await addWithSkills(world, source.folder);
  world.write({
    'home/.gitconfig': '[core]\nautocrlf = true\neol = crlf\n',
    'home/.config/git/attributes': '* eol=crlf\n',
  });

  const fetched = await skillsOf(source.url);
  expect(fromUrl).toEqual(entriesOf(fetched));
  expect(fetched[0]?.files).toEqual(copied);
  expect(String(copied.get('run.bat')?.bytes)).toBe('echo one\r\necho two\r\n');
  expect(fetched[0]).toMatchObject({ commit: source.first, treeId: source.git('rev-parse', 'HEAD:skills/pdf') });
  expect((await skillsOf(source.folder))[0]?.computedHash).toBe(fromFolder.pdf?.computedHash);
  expect((await skillsOf(source.folder, 'main'))[0]?.computedHash).toBe(fromUrl.pdf?.computedHash);
});

test('a hash that `skills` took with the settings of Git for Windows is recognised', async () => {
  const { world, skillsOf } = sourceWorld();
  const source = skillSource(world, VARIED);
  world.write({ 'home/.gitconfig': '[core]\nautocrlf = true\nsymlinks = false\n' });
  const hash = (await addWithSkills(world, source.url)).pdf?.computedHash ?? '';
  const [skill] = await skillsOf(source.url);
  expect(skill?.computedHash).not.toBe(hash);
  expect(skill?.hasHash(hash)).toBe(true);
  expect(skill?.hasHash(source.git('rev-parse', 'HEAD:skills/pdf'))).toBe(true);
  source.commit({ 'skills/pdf/apple.md': 'Changed.\n' });
  expect((await skillsOf(source.url))[0]?.hasHash(hash)).toBe(false);
});

const LAYOUTS: Record<string, SourceFiles> = {
  'a skill at the root hides the others': {
    'SKILL.md': skillText('whole'),
    'skills/inner/SKILL.md': skillText('inner'),
    'node_modules/x/index.js': '1',
  },
  'the usual folders and plugins are searched in order': {
    'top/SKILL.md': skillText('twice'),
    'skills/twice/SKILL.md': skillText('twice'),
    'skills/group/deep/one/SKILL.md': skillText('grouped'),
    'skills/group/deep/er/one/SKILL.md': skillText('too-deep'),
    'skills/B/SKILL.md': skillText('cased'),
    'skills/a/SKILL.md': skillText('cased'),
    'skills/a/inner/SKILL.md': skillText('nested'),
    'skills/.curated/picked/SKILL.md': `\ufeff${skillText('Picked One').replaceAll('\n', '\r\n')}`,
    'skills/hidden/SKILL.md': markdown('name: hidden\ndescription: Ours.\nmetadata:\n  internal: true'),
    'skills/nameless/SKILL.md': markdown('description: No name.'),
    'skills/loose/SKILL.md': markdown('name: loose\ndescription: Use when: always'),
    'skills/linked': { link: '../examples/far' },
    'examples/far/SKILL.md': skillText('far'),
    '.agents/skills/theirs/SKILL.md': skillText('theirs'),
    '.agents/skills/own/SKILL.md': skillText('own'),
    '.claude/skills': { link: '../kept/here' },
    'kept/here/through/SKILL.md': skillText('through'),
    'skills-lock.json': { json: { version: 1, skills: { theirs: { source: 'a/b', sourceType: 'github' } } } },
    '.claude-plugin/marketplace.json': {
      json: { plugins: [{ source: './plugins/p', skills: ['./more/x'] }, { source: './../..' }, { source: {} }] },
    },
    'plugins/p/skills/plugged/SKILL.md': skillText('plugged'),
    'plugins/p/more/y/SKILL.md': skillText('beside'),
  },
  'with none in those, five levels are searched': {
    'a/b/one/SKILL.md': skillText('one'),
    'a/b/one/two/SKILL.md': skillText('two'),
    'a/b/c/d/five/SKILL.md': skillText('five'),
    'a/b/c/d/e/six/SKILL.md': skillText('six'),
    'a/dist/built/SKILL.md': skillText('built'),
  },
};

test.each(Object.entries(LAYOUTS))('the skills are those of `skills`: %s', async (_title, files) => {
  const { world, skillsOf } = sourceWorld();
  const source = skillSource(world, files);
  const fetched = await skillsOf(source.url);
  expect(await addWithSkills(world, source.url)).toEqual(entriesOf(fetched));
  const facts = ({ skillPath, computedHash, commit, treeId }: FetchedSkill) => [
    skillPath,
    computedHash,
    commit,
    treeId,
  ];
  expect((await skillsOf(source.folder)).map(facts)).toEqual(fetched.map(facts));
});

test('names are sorted as `localeCompare` sorts them', () => {
  const names = (letters: string) =>
    fc.array(fc.string({ unit: fc.constantFrom(...letters), maxLength: 4 }), { minLength: 30 });
  const check = (all: string[]) => {
    const sorted = all.toSorted((one, other) => one.localeCompare(other, 'en'));
    expect(folderHash(all.map((name) => [name, Buffer.from('\n')]))).toBe(hash('sha256', `${sorted.join('\n')}\n`));
  };
  for (const letters of ['aAbB', ' _-./09aAzZ', 'aAé_+@'])
    fc.assert(fc.property(names(letters), check), { seed: 1, numRuns: 100 });
});
