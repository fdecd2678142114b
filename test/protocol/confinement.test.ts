import { expect, test } from 'vitest';
import { config, each, invalid, listEntries, listProblems, manifestOf, testCases } from '../support/resolution.ts';
import { GLOBAL, LOCAL, skillFile, skillIn, skillWith, task } from '../support/samples.ts';
import { scratchWorld } from '../support/scratch.ts';
import { skill } from '../support/world.ts';

const outside = { 'outside/lint/SKILL.md': skill('PRIVATE') };
const escapes = { problems: ['error path_escape'], hides: ['PRIVATE'] };
const LINT = ['effective workspace skill lint'];

testCases({
  'a file that leads out is an invalid entry': {
    files: { ...outside, ...skillFile({ link: '/outside/lint/SKILL.md' }) },
    entries: ['invalid workspace skill lint'],
    ...escapes,
    says: ['skills/lint/SKILL.md', 'outside/lint', 'trusted_roots = ['],
  },
  'a folder that leads out gives no entry': {
    files: { ...outside, [`${LOCAL}/skills/lint`]: { link: '/outside/lint' } },
    entries: [],
    ...escapes,
  },
  ...each(
    'every place is confined',
    ['system-prompt.md', 'agents.md', 'mcp.json', 'models.json', 'agents/a.md', 'tasks/a/task.md', 'memories/a.md'],
    (name) => ({
      files: { ...outside, [`${GLOBAL}/${name}`]: { link: '/outside/lint/SKILL.md' } },
      ...escapes,
    }),
  ),
  ...each('every folder is confined', ['skills', 'agents', 'tasks', 'memories'], (name) => ({
    files: { ...outside, [`${LOCAL}/${name}`]: { link: '/outside' } },
    entries: [],
    ...escapes,
  })),
  ...each('a loose link that leads out', ['skills/a.md', 'tasks/a.md'], (name) => ({
    files: { ...outside, [`${LOCAL}/${name}`]: { link: '/outside/lint/SKILL.md' } },
    entries: [],
    ...escapes,
  })),
  ...each("a workspace's link to credentials is not followed", ['.env', '.git/config', 'certs/site.key'], (name) => ({
    files: { [`ws/${name}`]: 'PRIVATE', 'ws/AGENTS.md': { link: name } },
    problems: ['error credentials_link'],
    hides: ['PRIVATE'],
  })),
  'a chain is judged by its end': {
    files: {
      ...outside,
      [`${LOCAL}/skills/lint/hop`]: { link: '/outside/lint/SKILL.md' },
      ...skillFile({ link: 'hop' }),
    },
    ...escapes,
  },
  'a sibling whose name starts like the root is outside': {
    files: { 'ws/.agents-old/a.md': skill('PRIVATE'), ...skillFile({ link: '/ws/.agents-old/a.md' }) },
    ...escapes,
  },
  'the rest of the workspace is outside': {
    files: { 'ws/.env': 'PRIVATE', [`${LOCAL}/agents.md`]: { link: '../.env' } },
    ...escapes,
  },
  "another layer's root is outside": {
    files: {
      ...config('global_enabled = false'),
      [`${GLOBAL}/agents.md`]: 'PRIVATE',
      [`${LOCAL}/agents.md`]: { link: `/${GLOBAL}/agents.md` },
    },
    ...escapes,
  },
  'a link may stay inside': {
    files: { [`${LOCAL}/skills/lint/..real.md`]: skill('Lints.'), ...skillFile({ link: '..real.md' }) },
    entries: LINT,
  },
  'a trusted root admits a link': {
    files: {
      ...config('trusted_roots = ["../outside"]'),
      ...outside,
      [`${LOCAL}/skills/lint`]: { link: '/outside/lint' },
    },
    entries: LINT,
  },
  'a trusted root may itself be a link': {
    files: {
      ...config('trusted_roots = ["~/kit"]'),
      ...outside,
      'home/kit': { link: '/outside' },
      ...skillFile({ link: '/outside/lint/SKILL.md' }),
    },
    entries: LINT,
  },
  'the global root may lead anywhere': {
    files: { ...skillIn('dotfiles/skills/lint'), [GLOBAL]: { link: '/dotfiles' } },
    entries: ['effective global skill lint'],
  },
  'a configured root may lead anywhere': {
    files: { ...config('workspace_root = "root"'), ...skillIn('far/skills/lint'), 'app/root': { link: '/far' } },
    entries: LINT,
  },
  "a workspace's root may lead inside it": {
    files: { ...skillIn('ws/config/skills/lint'), [LOCAL]: { link: 'config' } },
    entries: LINT,
  },
  "a workspace's root may not lead out": {
    files: { ...skillIn('far/skills/lint', 'PRIVATE'), [LOCAL]: { link: '/far' } },
    entries: [],
    ...escapes,
  },
  "a workspace's root may lead to a trusted one": {
    files: { ...config('trusted_roots = ["../far"]'), ...skillIn('far/skills/lint'), [LOCAL]: { link: '/far' } },
    entries: LINT,
  },
  ...each('not a regular file', [{ pipe: true }, { folder: true }] as const, (content) => ({
    files: skillFile(content),
    ...invalid('not_regular_file'),
  })),
  ...each('a pipe never blocks', [`${LOCAL}/mcp.json`, `${LOCAL}/memories/a.md`, 'ws/AGENTS.md'], (name) => ({
    files: { [name]: { pipe: true } },
    problems: ['error not_regular_file'],
  })),
  ...each('a link that never resolves', ['gone.md', 'SKILL.md'], (link) => ({
    files: skillFile({ link }),
    ...invalid('io_error'),
  })),
  'a folder link that never resolves': {
    files: { [`${LOCAL}/skills/lint`]: { link: 'gone' } },
    problems: ['error io_error'],
  },
  'a folder reached again is skipped in silence': {
    files: {
      ...skillIn(`${LOCAL}/skills/lint`),
      [`${LOCAL}/skills/group/loop`]: { link: '..' },
      [`${LOCAL}/skills/twin`]: { link: 'lint' },
    },
    entries: LINT,
  },
  'a task folder reached again is one task': {
    files: { ...task('intervalMinutes: 5'), [`${LOCAL}/tasks/twin`]: { link: 'tidy' } },
    entries: ['effective workspace task tidy'],
  },
  ...each('an ID that could be a path', ['a/b', 'a\\b', '.', '..', ' .. ', 'a\u0007b'], (id) => ({
    files: skillWith(`id: ${JSON.stringify(id)}`),
    entries: ['invalid workspace skill lint'],
    problems: ['error invalid_value'],
  })),
});

test('the line that a path_escape gives does admit the link', async () => {
  const world = scratchWorld({ 'my "kit"/a.md': skill('Lints.'), ...skillFile({ link: '/my "kit"/a.md' }) });
  const [{ message }] = (await manifestOf(world)).diagnostics;
  world.write(config(/trusted_roots = \[.*?\]/.exec(message)[0]));
  expect(listEntries(await manifestOf(world))).toEqual(LINT);
});

test("a workspace's own trusted roots are added, for it alone", async () => {
  const world = scratchWorld({
    ...outside,
    ...skillIn('kit/spell'),
    [`${LOCAL}/skills/lint`]: { link: '/outside/lint' },
    [`${LOCAL}/skills/spell`]: { link: '/kit/spell' },
    'other/.agents/skills/lint': { link: '/outside/lint' },
  });
  world.write(config('trusted_roots = ["../kit"]', `[workspaces.'${world.ws}']`, 'trusted_roots = ["../outside"]'));
  expect(listEntries(await manifestOf(world))).toEqual([...LINT, 'effective workspace skill spell']);
  expect(listProblems(await manifestOf(world, { workspace: world.path('other') }))).toEqual(['error path_escape']);
});
