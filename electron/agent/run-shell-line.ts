// The shell tool, hooks and a command's shell lines all start their processes here, with the same variables.
import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import type { Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { DotdeckError, messageOf } from '../../shared/errors.ts';
import type { Variables } from '../fs/paths.ts';
import { withoutLogins } from '../network/child-variables.ts';
import { spawnOwned } from '../processes/spawn.ts';
import { systemProgram } from '../processes/windows-programs.ts';
import type { Environment } from '../secrets/environment.ts';
import type { Redactor } from '../secrets/redactor.ts';
import type { Store } from '../store/store.ts';
import type { ShellLine } from '../trust/shell-scripts.ts';

export interface ShellOptions {
  services: { environment: Environment; store: Store };
  folder: string;
  seconds: number;
  signal: AbortSignal;
  /** The label says what the process is. It is stored, so it must hold no secret. */
  label: string;
  input?: string;
  /** These are set beside the user's variables, from which secrets are left out. */
  variables?: Variables;
  /** Standard error goes into standard output, in the order of writing. */
  joinsOutput?: boolean;
}

export interface Ending {
  code: number | null;
  signal: NodeJS.Signals | null;
  timedOut: boolean;
}

export interface ShellResult extends Ending {
  /** Both texts are redacted. */
  stdout: string;
  stderr: string;
  /** One of the texts was longer than the limit, and only its start is here. */
  isCut: boolean;
}

const MAX_CHARACTERS = 1_000_000;
/** Output is awaited only this long after the tree has ended, since a process that got away could hold it for ever. */
const DRAIN_MS = 1000;

function variablesOf(clean: Variables): Variables {
  // A start-up file could export the secrets again. Git refuses to run with a count of settings but not their keys.
  const kept = Object.entries(clean).filter(([name]) => !/^(BASH_ENV|GIT_CONFIG_COUNT)$/.test(name));
  return { ...Object.fromEntries(kept), NO_COLOR: '1', GIT_TERMINAL_PROMPT: '0', GIT_EDITOR: 'false' };
}

/**
 * Node's pipes are sockets: on one, bash reads ~/.bashrc unless told not to, and `> /dev/stderr` fails on Linux.
 * `cat` gives the command real pipes, and outlasts the request to end so that it can pass on the last output.
 */
function throughPipes({ input, joinsOutput }: ShellOptions): string {
  const from = input === undefined ? '</dev/null' : '< <(exec cat 2>/dev/null)';
  const to = joinsOutput ? '> >(exec cat) 2>&1' : '> >(exec cat) 2> >(exec cat >&2)';
  return `exec ${from}; trap "" TERM; exec ${to}; trap - TERM; exec "$0" --norc -c "$1"`;
}

function invocationOf(line: ShellLine, env: Variables, options: ShellOptions) {
  if (typeof line !== 'string') return { program: line[0] ?? '', args: line.slice(1), env };
  if (process.platform === 'win32') {
    // cmd does not understand the way that arguments are quoted, so an outer one passes the command on from a variable.
    const DOTDECK_COMMAND = `"${line}"`.replace(/["&|<>()^]/g, '^$&');
    const program = systemProgram('cmd.exe', env);
    const args = ['/d', '/c', program, '/d', '/s', '/c', '%DOTDECK_COMMAND%', ...(options.joinsOutput ? ['2>&1'] : [])];
    return { program, args, env: { ...env, DOTDECK_COMMAND } };
  }
  // A relative folder in PATH would let the workspace supply the shell.
  const folders = [...(env.PATH?.split(path.delimiter) ?? []), '/bin'].filter((folder) => path.isAbsolute(folder));
  const bash = folders.map((folder) => path.join(folder, 'bash')).find((file) => fs.existsSync(file));
  return bash
    ? { program: bash, args: ['--norc', '-c', throughPipes(options), bash, line], env }
    : { program: '/bin/sh', args: ['-c', options.joinsOutput ? `exec 2>&1; ${line}` : line], env };
}

export function drain(stream: Readable): Promise<unknown> {
  return finished(stream, { signal: AbortSignal.timeout(DRAIN_MS) }).catch(() => stream.destroy());
}

/**
 * The promise settles once the line and all that it started have ended. It rejects if the line cannot start, or once
 * the signal has aborted. `collect` begins to read the output, and its result finishes that.
 */
export async function runInShell<Output>(
  line: ShellLine,
  options: ShellOptions,
  collect: (child: ChildProcessWithoutNullStreams) => () => Promise<Output>,
): Promise<Ending & { output: Output }> {
  const { services, folder, seconds, signal: stop, label, input } = options;
  const { environment, store } = services;
  await environment.ready;
  const variables = { ...environment.withoutSecrets(), ...withoutLogins(await environment.network.variables()) };
  stop.throwIfAborted();
  const { program, args, env } = invocationOf(line, { ...variablesOf(variables), ...options.variables }, options);
  const { child, exited, end } = await spawnOwned(store, program, args, { cwd: folder, env, label }).catch((error) => {
    const cause = fs.existsSync(folder) ? messageOf(error) : `${folder} no longer exists.`;
    throw new DotdeckError('io_error', `The ${label} could not start: ${cause}`);
  });
  child.stdin.end(input);
  const finishOutput = collect(child);

  let timedOut = false;
  const timer = setTimeout(() => {
    timedOut = true;
    void end();
  }, seconds * 1000);
  stop.addEventListener('abort', end);
  if (stop.aborted) void end();
  const { code, signal } = await exited;
  clearTimeout(timer);
  stop.removeEventListener('abort', end);
  await end();
  const output = await finishOutput();
  stop.throwIfAborted();
  return { code, signal, timedOut, output };
}

/** Secrets are masked before the text is cut, so that the cut cannot split one. */
function collectStart(stream: Readable, redactor: Redactor, limit: number) {
  const redacting = redactor.stream();
  let text = '';
  stream.setEncoding('utf8').on('data', (chunk: string) => {
    if (text.length <= limit) text += redacting.push(chunk);
  });
  return async () => {
    await drain(stream);
    if (text.length <= limit) text += redacting.flush();
    return { text: text.slice(0, limit).toWellFormed(), isCut: text.length > limit };
  };
}

/** The line runs as `runInShell` says, and each of its two outputs is kept up to `maxCharacters`. */
export async function runShellLine(
  line: ShellLine,
  { maxCharacters = MAX_CHARACTERS, ...options }: ShellOptions & { maxCharacters?: number },
): Promise<ShellResult> {
  const { results } = options.services.environment.redactor;
  const { output, ...ending } = await runInShell(line, options, (child) => {
    const finishOut = collectStart(child.stdout, results, maxCharacters);
    const finishError = collectStart(child.stderr, results, maxCharacters);
    return () => Promise.all([finishOut(), finishError()]);
  });
  const [out, error] = output;
  return { ...ending, stdout: out.text, stderr: error.text, isCut: out.isCut || error.isCut };
}
