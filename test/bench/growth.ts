import { hash, randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { CLI, createWorld, markdown, skill, type World } from '../support/world.ts';
import { type Benchmark, type Contender, nodeProcess } from './support/measure.ts';
import { generateSkills } from './support/skills.ts';

const range = (count: number) => Array.from({ length: count }, (_, index) => index);

const dotdeck = (world: World, args: string[], expected: string | RegExp) =>
  nodeProcess(world, [CLI, ...args], (out) => out.replaceAll(',', '').search(expected) !== -1);

function servers(count: number, withKeys: boolean) {
  const server = (index: number) => ({
    command: 'npx',
    args: ['-y', `server-${index}`],
    ...(withKeys && { env: { [`SERVICE_${index}_API_KEY`]: hash('sha256', String(index), 'base64url') } }),
  });
  return { json: { mcpServers: Object.fromEntries(range(count).map((index) => [`server-${index}`, server(index)])) } };
}

/** The workspace and Dotdeck's home are emptied. */
function clear(world: World, ...names: string[]): void {
  for (const name of ['app', ...names]) fs.rmSync(world.path(name), { recursive: true, force: true });
}

function agentsAndTasks(world: World, agents: number, tasks: number): Contender {
  world.write({ 'app/config.toml': '[dotagents]\nenabled = true\n[agent]\ndelegation = true\n' });
  const prompt = 'Read the change, and say what could go wrong with it.\n'.repeat(10);
  for (const index of range(agents))
    world.write({ [`ws/.agents/agents/agent-${index}.md`]: markdown(`description: Reviews area ${index}.`, prompt) });
  for (const index of range(tasks))
    world.write({ [`ws/.agents/tasks/task-${index}/task.md`]: markdown('intervalMinutes: 60', `Check job ${index}.`) });
  return dotdeck(world, ['check'], `No problems in ${agents + tasks} entries`);
}

/** Each case is timed at its size, and at a tenth of that. */
const CASES: Record<string, { size: number; prepare(world: World, size: number): Contender }> = {
  'Undo an export of N skills': {
    size: 3000,
    prepare(world, size) {
      generateSkills(world, size);
      return () => {
        clear(world, 'ws/.claude');
        // The team's three files come with the links.
        dotdeck(world, ['export', '--to', 'claude-code', '--write'], `Changed ${size + 3} files`)();
        return dotdeck(world, ['undo'], `Changed ${size + 3} files`)();
      };
    },
  },
  '`check --fix` on N secrets': {
    size: 500,
    prepare: (world, size) => () => {
      clear(world);
      world.write({ 'ws/.agents/mcp.json': servers(size, true) });
      return dotdeck(world, ['check', '--fix'], `No problems in ${size} entries`)();
    },
  },
  '`check` on N literal secrets': {
    size: 8000,
    prepare(world, size) {
      world.write({ 'ws/.agents/mcp.json': JSON.stringify(servers(size, true).json) });
      return dotdeck(world, ['check'], `(${size} places)`);
    },
  },
  '`check` on N agents and 100 tasks': { size: 1000, prepare: (world, size) => agentsAndTasks(world, size, 100) },
  '`check` on N agents and a tenth as many tasks': {
    size: 1000,
    prepare: (world, size) => agentsAndTasks(world, size, size / 10),
  },
  'Import N servers': {
    size: 500,
    prepare(world, size) {
      world.write({ 'ws/.mcp.json': servers(size, false) });
      return () => {
        clear(world, 'ws/.agents');
        return dotdeck(world, ['import', '--from', 'claude-code', '--write', '--create'], `server-${size - 1}`)();
      };
    },
  },
  'Import N MiB of skill resources': {
    size: 200,
    prepare(world, size) {
      for (const index of range(size / 10)) {
        world.write({
          [`ws/.claude/skills/job-${index}/SKILL.md`]: skill(`Does job ${index}.`),
          [`ws/.claude/skills/job-${index}/data.bin`]: randomBytes(10 * 2 ** 20),
        });
      }
      return () => {
        clear(world, 'ws/.agents');
        const args = ['import', '--from', 'claude-code', '--write', '--create'];
        return dotdeck(world, args, `Changed ${size / 5 + 2} files`)();
      };
    },
  },
};

const label = (name: string, size: number) => name.replace('N', size.toLocaleString('en'));

export const growth: Benchmark = {
  title: 'each job at two sizes, whole process',
  repeats: 3,
  prepare(_world, onEnd) {
    const contenders = Object.entries(CASES).flatMap(([name, { size, prepare }]) =>
      [size / 10, size].map((each) => {
        const world = createWorld();
        onEnd(world.dispose);
        return [label(name, each), prepare(world, each)];
      }),
    );
    return Object.fromEntries(contenders);
  },
  targets: (result) =>
    Object.entries(CASES).map(([name, { size }]) => ({
      label: `${name}: times as long at ten times the size`,
      value: result[label(name, size)].ms / result[label(name, size / 10)].ms,
      atMost: 15,
    })),
};
