import { spawnSync } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import path from 'node:path';
import { createWorld, type World } from '../../support/world.ts';

export interface Sample {
  ms: number;
  megabytes?: number;
}

/** A contender does the work once. It throws if the work was not done, so that a failure never counts as a fast run. */
export type Contender = () => Sample | Promise<Sample>;

/** Each contender has its medians, and the range of its times. */
export type Result = Record<string, Sample & { fastest: number; slowest: number }>;

export type Target = { label: string; value: number } & ({ atLeast: number } | { atMost: number });

/** Clean-ups run when the benchmark ends, the last first. */
export type OnEnd = (cleanUp: () => unknown) => void;

export interface Benchmark {
  title: string;
  repeats: number;
  /** A benchmark fills an empty world, and names what to time in it. */
  prepare(world: World, onEnd: OnEnd): Record<string, Contender> | Promise<Record<string, Contender>>;
  targets(result: Result): Target[];
}

function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

function summarize(samples: Sample[]): Result[string] {
  const times = samples.map(({ ms }) => ms);
  const sizes = samples.flatMap(({ megabytes }) => megabytes ?? []);
  const megabytes = sizes.length > 0 ? median(sizes) : undefined;
  return { ms: median(times), fastest: Math.min(...times), slowest: Math.max(...times), megabytes };
}

export async function runBenchmark(benchmark: Benchmark, repeats: number): Promise<Result> {
  const world = createWorld();
  const cleanUps: (() => unknown)[] = [world.dispose];
  try {
    const prepared = await benchmark.prepare(world, (cleanUp) => cleanUps.unshift(cleanUp));
    const contenders = Object.entries(prepared).map(([name, run]) => ({ name, run, samples: [] as Sample[] }));
    // One untimed round warms the caches.
    for (const { run } of contenders) await run();
    // The contenders take turns, and take turns to go first, so that a busy moment slows them all alike.
    for (let round = 0; round < repeats; round++) {
      for (let turn = 0; turn < contenders.length; turn++) {
        const { run, samples } = contenders[(round + turn) % contenders.length];
        samples.push(await run());
      }
    }
    return Object.fromEntries(contenders.map(({ name, samples }) => [name, summarize(samples)]));
  } finally {
    for (const cleanUp of cleanUps) await cleanUp();
  }
}

/** A Node script is timed from its start to its exit, in the world's workspace. */
export function nodeProcess(world: World, args: string[], didTheWork: (stdout: string) => boolean): Contender {
  const preload = path.join(import.meta.dirname, 'peak-memory.cjs');
  return () => {
    // The output goes to a file, because `skills` exits before it has written a long output to a pipe.
    const file = openSync(world.path('stdout'), 'w');
    const start = performance.now();
    const { status, stderr, output } = spawnSync(process.execPath, ['--require', preload, ...args], {
      cwd: world.ws,
      env: { ...world.env, DISABLE_TELEMETRY: '1', DO_NOT_TRACK: '1' },
      stdio: ['ignore', file, 'pipe', 'pipe'],
      encoding: 'utf8',
    });
    const ms = performance.now() - start;
    closeSync(file);
    const stdout = world.read('stdout');
    if (status !== 0 || !didTheWork(stdout)) {
      throw new Error(`${args[0]} did not do the work (status ${status}):\n${stderr}${stdout.slice(0, 500)}`);
    }
    return { ms, megabytes: (Number(output[3]) * 1024) / 1e6 };
  };
}
