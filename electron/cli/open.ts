import { spawn, spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, openSync, readSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { DotdeckError } from '../../shared/errors.ts';
import { type LaunchArguments, sandboxFlags, toArgv } from '../base/launch-arguments.ts';
import { IS_PACKAGED, PACKAGE_ROOT } from '../base/package-root.ts';
import { ConfigError } from '../config/config.ts';
import { loadConfig } from '../config/load.ts';
import { type CommonOptions, noteWhatIsNotRead, toLoadOptions } from './common-options.ts';
import { explainSandboxFailure, readSandboxFacts } from './sandbox-failure.ts';

/** The wait is long enough to see a start fail for want of a library, a display or the sandbox. */
const EARLY_EXIT_MS = 1000;
const MAX_OUTPUT_BYTES = 64 * 1024;
const SHOWN_LINES = 5;

const cannotOpen = (why: string) =>
  new DotdeckError(
    'cannot_open',
    `${why}${why.includes('\n') ? '\n' : ' '}"dotdeck inspect" shows a workspace in the terminal.`,
  );

/** The `electron` package fetches its binary at first use. It runs apart, since it prints on both of its streams. */
function findElectron(): string {
  const { status, output } = spawnSync(process.execPath, ['-e', 'fs.writeSync(3, require("electron"))'], {
    cwd: PACKAGE_ROOT,
    encoding: 'utf8',
    stdio: ['ignore', process.stderr, 'pipe', 'pipe'],
  });
  const [, , errors, program] = output;
  if (status === 0 && program) return program;
  const cause = /^\w*Error\b.*/m.exec(errors ?? '')?.[0] ?? `exit code ${status}`;
  throw cannotOpen(
    `The app needs Electron, which could not be fetched (${cause}).\n` +
      'Set ELECTRON_MIRROR to a mirror that you can reach, or ELECTRON_OVERRIDE_DIST_PATH to an unpacked Electron.',
  );
}

/** The output goes to a file with no name. A pipe would break once this command has ended, and the app goes on. */
function openOutput(): number {
  const file = path.join(tmpdir(), `dotdeck-${randomUUID()}`);
  const descriptor = openSync(file, 'wx+', 0o600);
  rmSync(file);
  return descriptor;
}

function readOutput(descriptor: number): string {
  const bytes = Buffer.alloc(MAX_OUTPUT_BYTES);
  return bytes.toString('utf8', 0, readSync(descriptor, bytes, { position: 0 })).trim();
}

/** The app is left running. If it runs already, that instance takes the arguments. */
async function launchApp(launch: LaunchArguments): Promise<void> {
  if (process.platform === 'linux' && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY) {
    throw cannotOpen('There is no display to open a window on.');
  }
  const program = IS_PACKAGED ? process.execPath : findElectron();
  const args = [...(IS_PACKAGED ? [] : [PACKAGE_ROOT]), ...sandboxFlags(process.getuid?.()), ...toArgv(launch)];
  const descriptor = openOutput();
  try {
    const app = spawn(program, args, { detached: true, stdio: ['ignore', 'ignore', descriptor] });
    const [code, signal] = await Promise.race([once(app, 'exit'), setTimeout(EARLY_EXIT_MS, [0])]);
    app.unref();
    if (code === 0) return;
    const output = readOutput(descriptor);
    const lastLines = output.split('\n').filter(Boolean).slice(-SHOWN_LINES);
    throw cannotOpen(
      explainSandboxFailure(output, () => readSandboxFacts(program)) ??
        [`The app exited immediately (${signal ?? `exit code ${code}`}).`, ...lastLines].join('\n  '),
    );
  } finally {
    closeSync(descriptor);
  }
}

export async function open(options: CommonOptions, folder?: string): Promise<number> {
  const named = folder ?? options.workspace;
  const workspace = named && path.basename(named) === '.agents' ? path.dirname(named) : named;
  if (options.preset || options.strict || options.trustedRoot)
    throw new ConfigError('The app takes its preset, strictness and trusted roots from Settings, not from "open".');
  const config = await loadConfig(toLoadOptions({ ...options, workspace }));
  noteWhatIsNotRead(config);
  await launchApp({
    workspace: config.workspace ?? undefined,
    config: options.config && config.file,
    profile: options.profile,
  });
  return 0;
}
