import path from 'node:path';
import { CLI, PROJECT_ROOT, type World } from '../support/world.ts';
import { type Benchmark, nodeProcess } from './support/measure.ts';
import { generateSkills } from './support/skills.ts';

const DOTDECK = '`dotdeck check`';
const WITH_TOOLS = '`dotdeck check`, with Claude Code and Codex present';
const SKILLS = '`skills list --json`';
const SKILLS_REF = '`skills-ref to-prompt`';
const BARE = 'Bare read';

function contenders(world: World, count: number) {
  const folders = generateSkills(world, count);
  world.write({ 'user/.claude': { folder: true }, 'user/.codex': { folder: true } });
  const peer = (file: string) => path.join(PROJECT_ROOT, 'node_modules', file);
  const bareRead = path.join(import.meta.dirname, 'support/bare-read.mjs');
  return {
    [DOTDECK]: nodeProcess(world, [CLI, 'check'], (out) =>
      out.replaceAll(',', '').includes(`No problems in ${count} entries`),
    ),
    [WITH_TOOLS]: nodeProcess(
      { ...world, env: { ...world.env, HOME: world.path('user'), USERPROFILE: world.path('user') } },
      [CLI, 'check'],
      (out) => out.includes('what Claude Code and Codex would load'),
    ),
    [SKILLS]: nodeProcess(
      world,
      [peer('skills/bin/cli.mjs'), 'list', '--json'],
      (out) => JSON.parse(out).length === count,
    ),
    [SKILLS_REF]: nodeProcess(
      world,
      [peer('skills-ref/dist/cli.js'), 'to-prompt', ...folders],
      (out) => out.match(/<skill>/g)?.length === count,
    ),
    [BARE]: nodeProcess(world, [bareRead, '.agents/skills'], (out) => Number(out) === count),
  };
}

export const check1000: Benchmark = {
  title: '1,000 skills, whole process',
  repeats: 15,
  prepare: (world) => contenders(world, 1000),
  targets: (result) => [
    { label: `Times faster than ${SKILLS}`, value: result[SKILLS].ms / result[DOTDECK].ms, atLeast: 5 },
    { label: `Times faster than ${SKILLS_REF}`, value: result[SKILLS_REF].ms / result[DOTDECK].ms, atLeast: 3 },
  ],
};

export const check10000: Benchmark = {
  title: '10,000 skills, whole process',
  repeats: 7,
  prepare: (world) => contenders(world, 10_000),
  targets: (result) => [
    { label: 'Times as long as a bare read', value: result[DOTDECK].ms / result[BARE].ms, atMost: 2 },
    { label: 'Peak memory in MB', value: result[DOTDECK].megabytes, atMost: 200 },
  ],
};
