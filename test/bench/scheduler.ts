import { setTimeout } from 'node:timers/promises';
import { Host } from '../../electron/host.ts';
import { reconcile } from '../../electron/scheduler/reconcile.ts';
import { markdown, type World } from '../support/world.ts';
import type { Benchmark, Contender } from './support/measure.ts';

const IDLE_MS = 10_000;
const SETTLE_MS = 2000;
const RECONCILES = 20;
const CONFIG = '[dotagents]\nenabled = true\nworkspace_task_trust = "allow"\n[agent]\nprovider = "ollama"\nmodel = "m"';
const NAMES = {
  idle: `CPU time in ${IDLE_MS / 1000} s, 1,000 schedules`,
  paused: `CPU time in ${IDLE_MS / 1000} s, 1,000 paused and overdue`,
  few: `${RECONCILES} no-op reconciles, 100 tasks`,
  many: `${RECONCILES} no-op reconciles, 1,000 tasks`,
};

async function withScheduler<T>(world: World, folder: string, work: (host: Host) => Promise<T> | T): Promise<T> {
  const host = new Host({ env: world.env, cwd: world.root, via: 'library' });
  try {
    await host.scheduler({ paths: [world.path(folder)] }).load();
    return await work(host);
  } finally {
    await host.close();
  }
}

/** The timers and watchers are real, and every thread of the process is counted. */
function idle(world: World, folder: string, state: string): Contender {
  return () =>
    withScheduler(world, folder, async (host) => {
      await host.scheduler().start();
      await setTimeout(SETTLE_MS);
      const before = process.cpuUsage();
      await setTimeout(IDLE_MS);
      const { user, system } = process.cpuUsage(before);
      const idlers = host
        .scheduler()
        .list()
        .filter((task) => task.state === state && task.recent.length === 0);
      if (idlers.length !== 1000) throw new Error(`${idlers.length} tasks were ${state} and idle.`);
      return { ms: (user + system) / 1000 };
    });
}

function noOpReconcile(world: World, folder: string): Contender {
  return () =>
    withScheduler(world, folder, (host) => {
      const { scheduleStore, workspaces } = host.scheduler();
      const changes = () => JSON.stringify(host.services.store.get('SELECT total_changes()'));
      const [before, start] = [changes(), performance.now()];
      for (let round = 0; round < RECONCILES; round++)
        reconcile(scheduleStore, workspaces.servedAt(world.path(folder)), true);
      const ms = performance.now() - start;
      if (changes() !== before) throw new Error('A reconcile of unchanged files wrote.');
      return { ms };
    });
}

export const scheduler: Benchmark = {
  title: 'an idle scheduler, and a reconcile of unchanged tasks',
  repeats: 3,
  async prepare(world) {
    world.write({ 'app/config.toml': CONFIG });
    for (const [folder, count] of Object.entries({ few: 100, many: 1000, paused: 1000 }))
      for (let index = 0; index < count; index++)
        world.write({
          [`${folder}/.agents/tasks/t${index}/task.md`]: markdown(`intervalMinutes: ${600 + index}`, 'Tidy up.'),
        });
    await withScheduler(world, 'paused', ({ services }) => services.store.run('UPDATE schedules SET next_due_at = 0'));
    world.write({ 'paused/.agents/mcp.json': '{' });
    return {
      [NAMES.idle]: idle(world, 'many', 'scheduled'),
      [NAMES.paused]: idle(world, 'paused', 'paused'),
      [NAMES.few]: noOpReconcile(world, 'few'),
      [NAMES.many]: noOpReconcile(world, 'many'),
    };
  },
  targets: (result) => [
    { label: 'Per cent of a core, idle', value: (100 * result[NAMES.idle].ms) / IDLE_MS, atMost: 1 },
    { label: 'Per cent of a core, paused and overdue', value: (100 * result[NAMES.paused].ms) / IDLE_MS, atMost: 1 },
    {
      label: 'Times as long to reconcile ten times the tasks',
      value: result[NAMES.many].ms / result[NAMES.few].ms,
      atMost: 15,
    },
  ],
};
