// Two people with their own homes act at random on one skill. They and the source each change only their own lines.
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { git } from '../support/git.ts';
import { scratchWorld } from '../support/scratch.ts';
import { skillSource, skillText } from '../support/skill-source.ts';
import { personIn } from '../sync/support.ts';
import { skillsIn } from './plans/support.ts';

const ACTS = ['publish', 'edit', 'update', 'update', 'install', 'checkOut', 'checkOut', 'forget'] as const;
const actsOf = (seed: number) =>
  fc.sample(fc.tuple(fc.constantFrom(...ACTS), fc.nat(1), fc.nat(99)), { seed, numRuns: 30, unbiased: true });

const textOf = (theirs: string[], mine: string) => skillText('pdf', [...theirs, mine].join('\n\nBetween.\n\n'));

test.each([
  ['ignored', 4],
  ['tracked', 1],
])('a team whose skills are %s loses nothing (seed %i)', async (kind, seed) => {
  const world = scratchWorld({ 'ann-ws/.agents': { folder: true }, 'bo-ws/.agents': { folder: true } });
  let latest = ['x', 'y'];
  const source = skillSource(world, { 'SKILL.md': textOf(latest, 'own') });
  const versions = new Map([[source.first, latest]]);
  const people = ['ann', 'bo'].map((name) => ({
    name,
    skills: skillsIn(personIn(world, name)),
    file: `${name}-ws/.agents/skills/pdf/SKILL.md`,
    lock: `${name}-ws/skills-lock.json`,
    originals: `${name}-app/skill-originals`,
  }));
  for (const { name, skills } of people) {
    await skills.add(source.url);
    git(world, `${name}-ws`, 'init', '--template=');
    if (kind === 'tracked') git(world, `${name}-ws`, 'add', '--all');
  }
  // A pull, a rebase and another branch all bring what somebody once had.
  const commits: { lock: string; text: string }[] = [];

  for (const [step, [act, who, pick]] of (await actsOf(seed)).entries()) {
    const { skills, file, lock, originals } = people[who];
    const pinned = () => versions.get(JSON.parse(world.read(lock)).skills.pdf.commit) ?? [];
    const before = world.read(file);
    const own = /own\d*/.exec(before)?.[0] ?? '';
    commits.unshift({ lock: world.read(lock), text: before });
    if (act === 'publish') {
      latest = latest.with(pick % 2, `${'xy'[pick % 2]}${step}`);
      versions.set(source.commit({ 'SKILL.md': textOf(latest, 'own') }), latest);
    }
    if (act === 'edit') world.write({ [file]: before.replace(own, `own${step}`) });
    if (act === 'forget' && world.exists(originals)) world.remove(originals);
    if (act === 'checkOut') {
      const commit = commits[pick % Math.min(commits.length, 6)];
      world.write({ [lock]: commit.lock, ...(kind === 'tracked' && { [file]: commit.text }) });
    }
    if (act === 'install') {
      const { outcomes } = await skills.install();
      expect(world.read(file)).toBe(outcomes.pdf === 'restore' ? textOf(pinned(), own) : before);
    }
    if (act === 'update') {
      const { outcomes, steps, said } = skills.apply(await skills.plan({ type: 'update' }));
      // Only a folder that stays behind, with no record of what it was made from, may leave a doubt.
      if (outcomes.pdf === 'conflict' && kind === 'ignored' && !world.exists(originals)) expect(steps).toEqual([]);
      else
        expect([world.read(file), pinned()], `${step} ${outcomes.pdf} ${said}\n${before}`).toEqual([
          textOf(latest, own),
          latest,
        ]);
    }
    const [{ state }] = await skills.list();
    expect(state === 'unchanged').toBe(world.read(file) === textOf(pinned(), 'own'));
    if (state === 'behind') expect(world.read(file)).toMatch(/^own$/m);
  }
});
