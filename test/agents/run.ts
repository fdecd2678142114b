// This file runs one headless turn of a real agent in a layout.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import type { World } from '../support/world.ts';
import type { Agent, Answer, Layout, Run } from './agent.ts';
import { MOCK } from './files.ts';
import { filledIn } from './layout.ts';
import { startMock } from './mock.ts';
import { observe } from './observe.ts';

const MAX_SECONDS = 240;

/** Each tool leads a process group of its own, which its servers join. */
const groups = new Set<number>();

function endGroup(id: number): void {
  groups.delete(id);
  try {
    process.kill(-id, 'SIGKILL');
  } catch {
    // The whole group has already ended.
  }
}

export function endRuns(): void {
  for (const id of groups) endGroup(id);
}

function stringsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return value && typeof value === 'object' ? Object.values(value).flatMap(stringsIn) : [];
}

/** The output goes to files, since a server that outlives the tool would keep a pipe open. */
async function runToEnd([program, ...args]: string[], cwd: string, env: Record<string, string>, world: World) {
  const outputs = ['run/stdout', 'run/stderr'].map((name) => fs.openSync(world.path(name), 'w'));
  const child = spawn(program, args, { cwd, env, detached: true, stdio: ['ignore', ...outputs] });
  for (const descriptor of outputs) fs.closeSync(descriptor);
  await once(child, 'spawn');
  const id = Number(child.pid);
  groups.add(id);
  const timer = setTimeout(() => endGroup(id), MAX_SECONDS * 1000);
  const [code, signal] = await once(child, 'exit');
  clearTimeout(timer);
  endGroup(id);
  return { exit: code ?? signal, stdout: world.read('run/stdout'), stderr: world.read('run/stderr') };
}

/** What the tool printed and sent stays in the world's `run/`, for `--keep`. */
export async function runTurn(agent: Agent, command: string[], layout: Layout, world: World): Promise<Run> {
  const { reads = [], calls = [], args = [], prompt = 'Say done.', env: own = {} } = filledIn(layout, world);
  world.write({ 'run/tmp': { folder: true }, started: { folder: true } });
  const mock = await startMock([...reads.map((name) => agent.read(world.path(name))), ...calls]);
  try {
    const connection = agent.connect(mock.url, world, own);
    const cwd = world.path(layout.cwd);
    // Nothing is inherited, so that no key or setting of the developer's reaches the tool.
    const env = {
      HOME: world.home,
      PWD: cwd,
      TMPDIR: world.path('run/tmp'),
      PATH: [path.dirname(process.execPath), '/usr/bin', '/bin'].join(path.delimiter),
      LANG: 'C.UTF-8',
      NO_COLOR: '1',
      ...connection.env,
      ...own,
    };
    const further = args.map((each) => each.replaceAll(MOCK, mock.url));
    const line = [...command, ...agent.turn(prompt), ...(connection.args ?? []), ...further];
    const outcome = await runToEnd(line, cwd, env, world);
    const { requests } = mock;
    const textOf = (body: unknown) => stringsIn(body).join('\n').replaceAll(`${world.root}/`, '');
    const [first, last] = [textOf(requests[0]), textOf(requests.at(-1))];
    world.write({ 'run/requests.json': { json: requests }, 'run/first.txt': first, 'run/last.txt': last });
    const servers = fs.readdirSync(world.path('started')).map((name) => world.read(`started/${name}`));
    return { ...outcome, world, requests, first, last, servers: servers.sort() };
  } finally {
    mock.stop();
  }
}

/** A run that broke off gives no answer, since its silence would pass for files that were not loaded. */
export function answerOf(agent: Agent, run: Run, layout: Layout): Answer {
  const isRefused = run.requests.length === 0 && Boolean(agent.refuses?.(run));
  const needed = 1 + (layout.reads?.length ?? 0);
  if (!isRefused && run.requests.length < needed) {
    const output = `${run.stdout}\n${run.stderr}`.trim().slice(-1500);
    throw new Error(
      `The tool made ${run.requests.length} of ${needed} requests, and ended with ${run.exit}.\n${output}`,
    );
  }
  const answer = (agent.observe ?? observe)(run, layout);
  return isRefused ? { ...answer, isRefused } : answer;
}
