import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { DotdeckError, messageOf } from '../../../../shared/errors.ts';
import type { ToolResult } from '../../../../shared/servers.ts';
import type { Variables } from '../../../fs/paths.ts';
import { withoutLogins } from '../../../network/child-variables.ts';
import { spawnOwned } from '../../../processes/spawn.ts';
import { systemProgram } from '../../../processes/windows-programs.ts';
import { collectOutput } from './command-output.ts';
import { commandFiles, guardedFilesIn } from './files/command-files.ts';
import { maskGuardedValues } from './files/guarded-files.ts';
import { builtInTool, type OnOutput, type Tool } from './tool.ts';
import type { ToolContext } from './tool-context.ts';

const DEFAULT_SECONDS = 120;
const MAX_SECONDS = 1800;

// Node's pipes are sockets: on one, bash reads ~/.bashrc unless told not to, and `> /dev/stderr` fails on Linux.
// `cat` gives the command a real pipe, and outlasts the request to end so that it can pass on the last output.
const THROUGH_A_PIPE = 'trap "" TERM; exec </dev/null > >(exec cat) 2>&1; trap - TERM; exec "$0" --norc -c "$1"';

const schema = z.object({
  command: z.string().regex(/\S/, 'The command is empty.'),
  timeout_seconds: z.number().positive().max(MAX_SECONDS).optional().describe(`${DEFAULT_SECONDS} by default.`),
});

function variablesOf(clean: Variables): Variables {
  // A start-up file could export the secrets again. Git refuses to run with a count of settings but not their keys.
  const kept = Object.entries(clean).filter(([name]) => !/^(BASH_ENV|GIT_CONFIG_COUNT)$/.test(name));
  return { ...Object.fromEntries(kept), NO_COLOR: '1', GIT_TERMINAL_PROMPT: '0', GIT_EDITOR: 'false' };
}

function invocationOf(command: string, env: Variables): { program: string; args: string[]; env: Variables } {
  if (process.platform === 'win32') {
    // cmd does not understand the way that arguments are quoted, so an outer one passes the command on from a variable.
    const DOTDECK_COMMAND = `"${command}"`.replace(/["&|<>()^]/g, '^$&');
    const program = systemProgram('cmd.exe', env);
    const args = ['/d', '/c', program, '/d', '/s', '/c', '%DOTDECK_COMMAND%', '2>&1'];
    return { program, args, env: { ...env, DOTDECK_COMMAND } };
  }
  // A relative folder in PATH would let the workspace supply the shell.
  const folders = [...(env.PATH?.split(path.delimiter) ?? []), '/bin'].filter((folder) => path.isAbsolute(folder));
  const bash = folders.map((folder) => path.join(folder, 'bash')).find((file) => fs.existsSync(file));
  return bash
    ? { program: bash, args: ['--norc', '-c', THROUGH_A_PIPE, bash, command], env }
    : { program: '/bin/sh', args: ['-c', `exec </dev/null 2>&1; ${command}`], env };
}

async function execute(
  command: string,
  seconds: number,
  stop: AbortSignal,
  onOutput: OnOutput | undefined,
  context: ToolContext,
): Promise<ToolResult> {
  const { folder, environment, store } = context;
  await environment.ready;
  stop.throwIfAborted();
  await maskGuardedValues(context, stop, guardedFilesIn(command, context));
  stop.throwIfAborted();
  const variables = { ...environment.withoutSecrets(), ...withoutLogins(await environment.network.variables()) };
  const { program, args, env } = invocationOf(command, variablesOf(variables));
  const { child, exited, end } = await spawnOwned(store, program, args, { cwd: folder, env, label: 'shell' }).catch(
    (error) => {
      const cause = fs.existsSync(folder) ? messageOf(error) : `${folder} no longer exists.`;
      throw new DotdeckError('io_error', `The shell could not start: ${cause}`);
    },
  );
  child.stdin.end();
  const output = collectOutput([child.stdout, child.stderr], environment.redactor.results, onOutput);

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
  const text = await output();
  stop.throwIfAborted();

  const ending = signal ? `Ended by the signal ${signal}.` : `Exit code ${code}.`;
  const outcome = timedOut
    ? `Stopped at the time limit of ${seconds} s. Raise timeout_seconds if it needs more.`
    : ending;
  return { isError: timedOut || code !== 0, text: `${text || '[No output.]'}\n[${outcome}]` };
}

export function shellTool(context: ToolContext): Tool {
  const shell = process.platform === 'win32' ? 'cmd.exe' : 'a POSIX shell (bash if there is one)';
  const description = `Runs a command with ${shell} in the workspace, and returns its output and exit code. Each call starts afresh, with no input and no secret variables. Background processes end with the command.`;
  return builtInTool('shell', description, schema, ({ command, timeout_seconds = DEFAULT_SECONDS }) => {
    if (command.includes('\0')) throw new DotdeckError('bad_arguments', 'A command cannot hold a NUL character.');
    return {
      subject: command,
      command,
      files: commandFiles(context),
      run: (signal, _itemId, onOutput) => execute(command, timeout_seconds, signal, onOutput, context),
    };
  });
}
