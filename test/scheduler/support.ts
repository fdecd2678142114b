import Database from 'better-sqlite3';
import { isAlive, ownIdentity } from '../../electron/processes/identity.ts';
import { NO_OUTCOME } from '../../electron/scheduler/runs.ts';
import { MINUTE } from '../../electron/scheduler/timing.ts';
import { LOCAL } from '../support/samples.ts';
import { scratchHost, scratchModel, scratchWorld } from '../support/scratch.ts';
import { approveAll } from '../support/trust.ts';
import { type Files, markdown, type World } from '../support/world.ts';

export const named = (id: string, lines: string, root = LOCAL): Files => ({
  [`${root}/tasks/${id}/task.md`]: markdown(lines, `Do ${id}.`),
});

/** The world's model gives `answer` to everything. With null, its answers are left to the test. */
export async function setUp(files: Files, answer: string | null = 'Done.') {
  const model = await scratchModel();
  if (answer !== null) model.answer(answer);
  return { model, world: scratchWorld({ 'app/config.toml': model.config, ...files }) };
}

/** The query goes through a connection of its own, as another process's would. */
export function query(world: World, sql: string) {
  const database = new Database(world.path('app/dotdeck.db'));
  try {
    const statement = database.prepare(sql);
    return statement.reader ? statement.all() : [statement.run()];
  } finally {
    database.close();
  }
}

/** A real process's clock cannot be moved, so its schedules are. */
export const makeDue = (world: World, at = Date.now()) => query(world, `UPDATE schedules SET next_due_at = ${at}`);

export const newClock = () => ({ now: new Date(2027, 0, 4, 8).getTime() });

export const unwatched = (workspace) => ({ workspace, servesManyWorkspaces: true });

/** The scheduler runs on a clock that the test moves. It has no watcher, so it learns of an edit only by looking. */
export async function startScheduler(world: World, { clock = newClock(), env = {}, ...options } = {}) {
  const host = scratchHost(world, { env });
  const system = { now: () => clock.now, self: ownIdentity(), isAlive };
  const scheduler = host.scheduler({ paths: [world.ws], optionsOf: unwatched, system, ...options });
  const [controls, workspace] = [host.tasks(), host.open()];
  await scheduler.start(false);
  const find = (id = 'tidy', layer?) =>
    scheduler.list().find((each) => each.id === id && each.layer === (layer ?? each.layer));
  /** The clock moves, and the promise waits for the runs that this starts. */
  const pass = async (minutes: number) => {
    clock.now += minutes * MINUTE;
    await scheduler.tick();
    await scheduler.activeRuns.idle();
  };
  return {
    ...{ host, scheduler, controls, workspace, clock, find, pass },
    approve: async (grants?) => {
      await approveAll(workspace, grants);
      await host.refresh();
    },
    /** The runs come oldest first. */
    runs: () => controls.history(world.ws).toReversed(),
    statuses: () =>
      controls
        .history(world.ws)
        .map(({ status }) => status)
        .toReversed(),
  };
}

/** Under these scheduler options a run lasts until it is stopped, or the test ends it with `ends`. */
export function heldRuns() {
  const ends = [];
  const execute = (_job, _run, _scheduleStore, signal) =>
    new Promise((settle) => {
      ends.push((status = 'succeeded') => settle({ ...NO_OUTCOME, status }));
      signal.addEventListener('abort', () => settle({ ...NO_OUTCOME, status: 'stopped' }));
    });
  return { ends, execute };
}

/** The answer takes longer than any test. */
export const stall = (model) => model.answer('Slow. '.repeat(2000), { latency: 100, chunkSize: 1 });
