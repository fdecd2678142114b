// These tests run the workflow's steps and the hook as the manual gives them.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { load } from 'js-yaml';
import { expect, test } from 'vitest';
import { git } from '../support/git.ts';
import { scratchWorld } from '../support/scratch.ts';
import { CLI, markdown, PROJECT_ROOT } from '../support/world.ts';

const page = fs.readFileSync(path.join(PROJECT_ROOT, 'docs/pull-requests.md'), 'utf8');
const blockOf = (language) => new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, 's').exec(page)[1];
const { steps } = load(blockOf('yaml')).jobs['agent-files'];

const SKILL = '.claude/skills/release';

function repository() {
  const world = scratchWorld({
    'bin/dotdeck': { program: `#!/bin/sh\nexec '${process.execPath}' '${CLI}' "$@"\n` },
    'ws/CLAUDE.md': 'Prices are whole cents.\n',
    [`ws/${SKILL}/SKILL.md`]: markdown('name: release\ndescription: Cuts a release.', 'Read [the steps](steps.md).'),
    [`ws/${SKILL}/steps.md`]: 'Tag it.\n',
  });
  git(world, 'ws', 'init', '-b', 'main');
  git(world, 'ws', 'add', '-A');
  git(world, 'ws', 'commit', '-m', 'Start');
  const env = { PATH: `${world.path('bin')}${path.delimiter}${world.env.PATH}`, HOME: world.home };
  return { world, env };
}

/** The runner has what GitHub checks out for a pull request: its merge into a base that has moved on. */
function runWorkflow(change) {
  const { world, env } = repository();
  const commit = (message) => [git(world, 'ws', 'add', '-A'), git(world, 'ws', 'commit', '-m', message)];
  git(world, 'ws', 'checkout', '-b', 'topic');
  change(world);
  commit('Change');
  git(world, 'ws', 'checkout', 'main');
  world.write({ 'ws/.claude/commands/later.md': 'Review it.\n' });
  commit('Move on');
  git(world, 'ws', 'merge', '--no-ff', 'topic', '-m', 'Merge');
  const depth = steps.find(({ uses }) => uses?.startsWith('actions/checkout')).with['fetch-depth'];
  git(world, 'home', 'clone', `--depth=${depth}`, pathToFileURL(world.ws).href, 'work');
  const [check, diff] = steps
    .filter(({ run }) => run?.startsWith('dotdeck '))
    .map(({ run }) =>
      spawnSync('bash', ['-eo', 'pipefail', '-c', run], {
        cwd: world.path('home/work'),
        env: { ...env, RUNNER_TEMP: world.root, GITHUB_STEP_SUMMARY: world.path('summary.md') },
        encoding: 'utf8',
      }),
    );
  expect(diff).toMatchObject({ status: 0, stdout: '', stderr: '' });
  expect(fs.readdirSync(world.home)).toEqual(['work']);
  expect(world.read('summary.md')).toBe(world.read('diff.md'));
  return { check, comment: world.read('diff.md') };
}

test('the workflow is silent on a pull request that leaves the agents alone', () => {
  const { check, comment } = runWorkflow((world) => world.write({ 'ws/shop.js': 'export {};\n' }));
  expect(check).toMatchObject({ status: 0, stdout: '', stderr: '' });
  expect(comment).toBe('');
});

test("the workflow annotates a broken skill, and describes only the pull request's own changes", () => {
  const { check, comment } = runWorkflow((world) => {
    world.remove(`ws/${SKILL}/steps.md`);
    const hooks = { SessionStart: [{ hooks: [{ type: 'command', command: 'make warm-up' }] }] };
    world.write({ 'ws/.claude/settings.json': { json: { hooks } } });
  });
  expect(check.status).toBe(1);
  expect(check.stdout).toContain(`::warning file=${SKILL}/SKILL.md,line=5,`);
  expect(comment).toContain('make warm-up');
  expect(comment).toContain('release');
  expect(comment).not.toContain('later');
});

test('the hook stops a commit that has conflict markers, and lets the resolved one through', () => {
  const { world, env } = repository();
  const commit = (text) => {
    world.write({ 'ws/CLAUDE.md': text });
    const author = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
    return spawnSync('git', [...author, 'commit', '-am', 'Edit'], { cwd: world.ws, env, encoding: 'utf8' });
  };
  world.write({ 'ws/.git/hooks/pre-commit': { program: blockOf('sh') } });
  const refused = commit(`${'<'.repeat(7)} HEAD\nCents.\n${'='.repeat(7)}\nEuros.\n${'>'.repeat(7)} topic\n`);
  expect(refused.status).toBe(1);
  expect(refused.stderr).toContain('CLAUDE.md:1:');
  expect(commit('Cents.\n').status).toBe(0);
});
