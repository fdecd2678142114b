import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { CLI, createWorld, skill, type World } from '../support/world.ts';
import type { Benchmark, Contender, OnEnd } from './support/measure.ts';

/** The wait outlasts the check of every file that ends a burst of changes. */
const SETTLE_MS = 3000;
const TICK_MS = 10;

/** Linux tells what a process holds, and the processor time that it has used. */
function usageOf(pid: number) {
  const descriptors = fs.readdirSync(`/proc/${pid}/fdinfo`);
  const details = descriptors.map((name) => fs.readFileSync(`/proc/${pid}/fdinfo/${name}`, 'utf8')).join('');
  const [user, system] = fs.readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').slice(11, 13);
  return {
    descriptors: descriptors.length,
    watches: details.match(/^inotify /gm)?.length ?? 0,
    ms: (Number(user) + Number(system)) * TICK_MS,
  };
}

async function startDaemon(onEnd: OnEnd, resourceFolders: number) {
  const world = createWorld({ 'ws/.agents/skills/pdf/SKILL.md': skill('Reads PDFs.') });
  onEnd(world.dispose);
  for (let index = 0; index < resourceFolders; index += 1)
    world.write({ [`ws/.agents/skills/pdf/.venv/lib/${index % 100}/${index}`]: { folder: true } });
  const daemon = spawn(process.execPath, [CLI, 'daemon'], { cwd: world.ws, env: world.env });
  onEnd(() => daemon.kill() && once(daemon, 'exit'));
  await once(daemon.stderr, 'data');
  await delay(SETTLE_MS);
  return { world, usage: () => usageOf(daemon.pid) };
}

async function churn(world: World, folder: string, changes: number): Promise<void> {
  for (let change = 0; change < changes; change += 1) {
    const at = world.path(folder, `passing-${change >> 1}`);
    if (change % 2 === 0) fs.mkdirSync(at);
    else fs.rmdirSync(at);
    await delay(4);
  }
  await delay(SETTLE_MS);
}

const counts = { descriptorsGained: 0, watchesGained: 0 };

export const watching: Benchmark = {
  title: "a daemon's processor time while folders come and go",
  repeats: 1,
  async prepare(_world, onEnd) {
    const [small, large] = [await startDaemon(onEnd, 1000), await startDaemon(onEnd, 10_000)];
    counts.watchesGained = large.usage().watches - small.usage().watches;
    const atStart = small.usage().descriptors;
    const changing =
      ({ world, usage }: typeof small, folder: string, changes: number): Contender =>
      async () => {
        const before = usage().ms;
        await churn(world, folder, changes);
        counts.descriptorsGained = Math.max(counts.descriptorsGained, small.usage().descriptors - atStart);
        return { ms: Math.max(usage().ms - before, TICK_MS) };
      };
    return {
      '500 changes': changing(small, 'ws/.agents/skills', 500),
      '5,000 changes': changing(small, 'ws/.agents/skills', 5000),
      '100 changes beside 1,000 resource folders': changing(small, 'ws/.agents/skills/pdf', 100),
      '100 changes beside 10,000 resource folders': changing(large, 'ws/.agents/skills/pdf', 100),
    };
  },
  targets: (result) => [
    { label: 'Descriptors gained over all changes', value: counts.descriptorsGained, atMost: 0 },
    { label: 'Watches gained by 9,000 more resource folders', value: counts.watchesGained, atMost: 0 },
    {
      label: 'Times as long for ten times the changes',
      value: result['5,000 changes'].ms / result['500 changes'].ms,
      atMost: 15,
    },
    {
      label: 'Times as long beside ten times the resources',
      value:
        result['100 changes beside 10,000 resource folders'].ms /
        result['100 changes beside 1,000 resource folders'].ms,
      atMost: 15,
    },
  ],
};
