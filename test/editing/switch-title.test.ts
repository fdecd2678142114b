import { expect, test } from 'vitest';
import { scratchWorld } from '../support/scratch.ts';
import { markdown } from '../support/world.ts';

test('a plan for many entries counts them in its title and effects, and gives a glob as typed', async () => {
  const ids = [...'abcdef'];
  const skills = ids.map((id) => [`ws/.agents/skills/${id}/SKILL.md`, markdown(`name: ${id}\ndescription: Helps.`)]);
  const world = scratchWorld({ ...Object.fromEntries(skills), 'ws/.agents/rules/tabs.md': 'Use tabs.' });

  const off = await world.json('disable', 'rule:tabs', ...ids.map((id) => `skill:${id}`));
  expect(off.title).toBe('Disable 6 skills and 1 rule');
  expect(off.effects.filter((effect) => effect.includes('in effect'))).toEqual([
    'The rule "tabs" is no longer in effect: it is disabled.',
    '6 skills are disabled, and so no longer in effect: "a", "b", "c", "d" and 2 more.',
  ]);

  const on = await world.json('enable', 'rule:tabs', 'skill:a', 'skill:?');
  expect(on.title).toBe('Enable rule:tabs, skill:a and skill:?');
  expect(on.effects).toContain('6 skills come into effect, from the workspace layer: "a", "b", "c", "d" and 2 more.');
});
