import { git, startHooks } from '../support/git.ts';
import { CLI, skill, type World } from '../support/world.ts';
import { generateRepository } from './inspect.ts';
import { type Benchmark, nodeProcess } from './support/measure.ts';

const DIFF = '`dotdeck diff HEAD^ --json`';
const INSPECT = '`dotdeck inspect --as all --json`';

/** The change is to the instructions, a skill and a hook's script, so every tool's tokens are counted. */
function commitAChange(world: World): void {
  function commit() {
    git(world, 'ws', 'add', '--all');
    git(world, 'ws', 'commit', '--quiet', '--message', 'Change');
  }
  world.write({ 'ws/.claude/settings.json': startHooks('sh scripts/start.sh'), 'ws/scripts/start.sh': 'npm ci\n' });
  commit();
  world.write({
    'ws/AGENTS.md': `${world.read('ws/AGENTS.md')}\nAsk before you add a dependency.\n`,
    'ws/.agents/skills/release/SKILL.md': skill('Cuts a release. Use when asked to publish.'),
    'ws/scripts/start.sh': 'npm ci\nnpm run build\n',
  });
  commit();
}

function diffAmong(files: number): Benchmark {
  return {
    title: `A small change to 500 agent files among ${files.toLocaleString('en')}, whole process`,
    repeats: 15,
    prepare(world) {
      generateRepository(world, files);
      world.remove('ws/.git');
      git(world, 'ws', 'init');
      commitAChange(world);
      const kindsIn = (output: string) => new Set(JSON.parse(output).changes.map(({ kind }) => kind));
      return {
        [DIFF]: nodeProcess(world, [CLI, 'diff', 'HEAD^', '--json'], (out) =>
          ['instructions', 'skill', 'hook'].every((kind) => kindsIn(out).has(kind)),
        ),
        [INSPECT]: nodeProcess(world, [CLI, 'inspect', '--as', 'all', '--json'], (out) => out.includes('"release"')),
      };
    },
    targets: (result) => [
      { label: 'Times as long as `inspect --as all`', value: result[DIFF].ms / result[INSPECT].ms, atMost: 3 },
    ],
  };
}

export const diffLarge = diffAmong(100_000);
export const diffSmall = diffAmong(2_000);
