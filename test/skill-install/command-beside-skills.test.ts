// Dotdeck and the real `skills` command take turns on the same lock files.
import { expect, test } from 'vitest';
import { scratchWorld } from '../support/scratch.ts';
import { realSkills, skillSource, skillText } from '../support/skill-source.ts';

const steps = (first = 'Open it.', last = 'Save it.') => skillText('pdf', `${first}\n\nTwo.\n\nThree.\n\n${last}`);
const PDF = 'ws/.agents/skills/pdf/SKILL.md';

test('skills lists, restores, updates and removes what Dotdeck installed', async () => {
  const world = scratchWorld();
  // Unless a URL ends in .git, skills takes it for a web page's, and adds the skill's folder to it.
  const files = { 'skills/pdf/SKILL.md': steps(), 'skills/csv/SKILL.md': skillText('csv') };
  const source = skillSource(world, files, 'source.git');
  await world.run(['skills', 'add', source.url, '--skill', 'pdf', '--write']);
  await world.run(['skills', 'add', source.url, '--skill', 'csv', '--write', '--global']);
  const listed = async (...more: string[]) => JSON.parse(await realSkills(world, ['list', '--json', ...more]));
  expect(await Promise.all([listed(), listed('--global')])).toMatchObject([
    [{ name: 'pdf', source: source.url }],
    [{ name: 'csv', source: source.url }],
  ]);

  world.remove('ws/.agents');
  await realSkills(world, ['experimental_install']);
  expect(world.read(PDF)).toBe(steps());

  source.commit({ 'skills/pdf/SKILL.md': steps('Newer.') });
  await realSkills(world, ['update', '--project', '--yes']);
  expect(world.read(PDF)).toBe(steps('Newer.'));
  expect(await world.json('skills', 'outdated')).toMatchObject([{ state: 'unchanged', update: { state: 'current' } }]);

  await realSkills(world, ['remove', 'csv', '--global', '--yes']);
  expect(await world.json('skills', '--global')).toEqual([]);
});

// In the home, skills keeps no entry for a file:// URL.
test.each([
  ['workspace', [], 'url', PDF],
  ['home', ['--global'], 'folder', 'home/.agents/skills/pdf/SKILL.md'],
])('Dotdeck updates what skills installed in the %s, and keeps an edit', async (_, flags, form, file) => {
  const world = scratchWorld();
  const source = skillSource(world, { 'skills/pdf/SKILL.md': steps() });
  await realSkills(world, ['add', source[form], '--agent', 'codex', '--yes', ...flags]);
  world.write({ [file]: steps('Mine.') });
  const commit = source.commit({ 'skills/pdf/SKILL.md': steps('Open it.', 'Print it.') });

  expect(await world.json('skills', 'update', '--write', ...flags)).toMatchObject({
    skills: [{ name: 'pdf', action: 'update', commit, conflicts: [] }],
  });
  expect(world.read(file)).toBe(steps('Mine.', 'Print it.'));
});
