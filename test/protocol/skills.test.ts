import { expect } from 'vitest';
import { config, each, invalid, testCases } from '../support/resolution.ts';
import { everyKind, GLOBAL, LOCAL, skillFile, skillIn, skillWith } from '../support/samples.ts';
import { markdown, skill } from '../support/world.ts';

const LINT = ['effective workspace skill lint'];
const OFF = { 'app/config.toml': '[dotagents]\nenabled = false' };
const WEAKER_AND_STRONGER = [
  ['home/.claude/skills', 'home/.qmt/skills'],
  ['home/.qmt/skills', `${GLOBAL}/skills`],
  ['ws/.skills', 'ws/.claude/skills'],
  ['ws/.claude/skills', 'ws/.qmt/skills'],
  ['ws/.qmt/skills', `${LOCAL}/skills`],
];
const from = (folder, status) => ({ status, source: { path: expect.stringContaining(folder) } });

testCases({
  'the name defaults to the ID, and the body stays on disk': {
    files: skillFile(skill('Lints.', 'THE BODY')),
    fields: { name: 'lint', description: 'Lints.' },
    hides: ['THE BODY'],
  },
  'the name is not the ID': { files: skillWith('name: Polish'), entries: LINT, fields: { name: 'Polish' } },
  ...each('a description is needed', ['name: lint', 'description:', 'description: " "'], (line) => ({
    files: skillFile(markdown(line)),
    ...invalid('missing_field'),
    says: ['description'],
  })),
  'four levels are searched': { files: skillIn(`${LOCAL}/skills/a/b/c/lint`), entries: LINT },
  ...each(
    'not searched',
    ['a/b/c/d/deep', 'node_modules/kit', 'a/.git/kit', '.hidden', 'lint/examples/inner'],
    (folder) => ({
      files: { ...skillIn(`${LOCAL}/skills/lint`), ...skillIn(`${LOCAL}/skills/${folder}`) },
      entries: LINT,
    }),
  ),
  'one name in two groups is a duplicate': {
    files: { ...skillIn(`${LOCAL}/skills/a/lint`), ...skillIn(`${LOCAL}/skills/b/lint`) },
    ...invalid('duplicate_id'),
  },
  'folders outside .agents load with the protocol off': {
    files: {
      'app/config.toml': '[agent]\nskills.paths = ["kit"]',
      ...skillIn('app/kit/a'),
      ...skillIn('home/.qmt/skills/b'),
      ...skillIn('ws/.skills/c'),
      ...everyKind(GLOBAL),
      ...everyKind(LOCAL),
    },
    problems: ['warning protocol_off'],
    entries: ['effective explicit skill a', 'effective global skill b', 'effective workspace skill c'],
    manifest: { protocolEnabled: false },
  },
  ...each('the stronger source wins', WEAKER_AND_STRONGER, ([weaker, stronger]) => ({
    files: { ...skillIn(`${weaker}/lint`, 'Old.'), ...skillIn(`${stronger}/lint`, 'New.') },
    problems: ['info collision'],
    manifest: {
      entries:
        weaker < stronger
          ? [from(weaker, 'shadowed'), from(stronger, 'effective')]
          : [from(stronger, 'effective'), from(weaker, 'shadowed')],
    },
  })),
  'an equal copy is shadowed in silence': {
    files: { ...skillIn('ws/.claude/skills/lint'), ...skillIn(`${LOCAL}/skills/lint`) },
    manifest: { entries: [from('.agents', 'effective'), from('.claude', 'shadowed')] },
  },
  'copies that differ only in their bodies collide': {
    files: { 'ws/.skills/lint/SKILL.md': skill('Lints.', 'Old.'), ...skillFile(skill('Lints.', 'New.')) },
    problems: ['info collision'],
  },
  "a workspace's weakest source beats the global layer": {
    files: { ...skillIn(`${GLOBAL}/skills/lint`, 'Old.'), ...skillIn('ws/.skills/lint') },
    entries: ['shadowed global skill lint', ...LINT],
  },
  'an explicit skill loses with a warning': {
    files: {
      ...config('[agent]', 'skills.paths = ["kit"]'),
      ...skillIn('app/kit/lint', 'Old.'),
      ...skillIn(`${LOCAL}/skills/lint`),
    },
    entries: ['shadowed explicit skill lint', ...LINT],
    problems: ['warning collision'],
  },
  ...each('one real file is credited to the strongest source', ['', '/lint', '/lint/SKILL.md'], (part) => ({
    files: { ...skillIn(`${LOCAL}/skills/lint`), [`ws/.claude/skills${part}`]: { link: `/${LOCAL}/skills${part}` } },
    manifest: { entries: [from('.agents', 'effective')] },
  })),
  'one real file is credited to the earliest layer': {
    files: { ...config('[agent]', 'skills.paths = ["../ws/.agents/skills"]'), ...skillIn(`${LOCAL}/skills/lint`) },
    entries: ['effective explicit skill lint'],
  },
  ...each('a link into a root that is off is skipped', ['', '/lint', '/lint/SKILL.md'], (part) => ({
    files: {
      ...OFF,
      ...skillIn(`${LOCAL}/skills/lint`),
      [`ws/.claude/skills${part}`]: { link: `/${LOCAL}/skills${part}` },
    },
    entries: [],
    problems: ['info protocol_off'],
  })),
  'each folder is its own confinement root': {
    files: { ...skillIn('ws/docs/lint', 'PRIVATE'), 'ws/.skills/lint': { link: '../docs/lint' } },
    problems: ['error path_escape'],
    hides: ['PRIVATE'],
  },
  ...each("a workspace's folder must lie inside it", ['', '/skills'], (part) => ({
    files: { ...skillIn('far/skills/lint', 'PRIVATE'), [`ws/.claude${part}`]: { link: `/far${part}` } },
    entries: [],
    problems: ['error path_escape'],
  })),
  'a refused root opens no way for the other folders': {
    files: {
      ...skillIn('far/skills/lint', 'PRIVATE'),
      [LOCAL]: { link: '/far' },
      'ws/.skills/lint': { link: '/far/skills/lint' },
    },
    entries: [],
    problems: ['error path_escape', 'error path_escape'],
  },
  'a path that names one skill, not a folder of them, does not hide that skill': {
    files: { ...config('[agent]', 'skills.paths = ["../ws/.agents/skills/lint"]'), ...skillIn(`${LOCAL}/skills/lint`) },
    entries: LINT,
    problems: ['warning unknown_artifact'],
  },
  'a skill that one source reaches too deep is still found by another': {
    files: { ...config('[agent]', 'skills.paths = ["../ws/.agents"]'), ...skillIn(`${LOCAL}/skills/a/b/c/lint`) },
    entries: LINT,
  },
  'a global folder may lie anywhere': {
    files: { ...skillIn('far/lint'), 'home/.claude/skills': { link: '/far' } },
    entries: ['effective global skill lint'],
  },
});
