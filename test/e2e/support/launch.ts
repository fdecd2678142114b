import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { _electron, expect, type Page } from '@playwright/test';
import { electronFlags } from '../../../scripts/setup/display.mjs';
import { isRootUser } from '../../../scripts/setup/process.mjs';
import { PROJECT_ROOT, type World } from '../../support/world.ts';

export interface LaunchOptions {
  /** The absolute path is passed as `--workspace`. */
  workspace?: string;
  /** The root names another copy of the built app. */
  root?: string;
  env?: Record<string, string>;
  colorScheme?: 'light' | 'dark';
}

const DISPLAY_VARIABLES = ['DISPLAY', 'XAUTHORITY', 'WAYLAND_DISPLAY', 'XDG_RUNTIME_DIR', 'SystemRoot'];

export const displayVariables = () =>
  Object.fromEntries(Object.entries(process.env).filter(([name]) => DISPLAY_VARIABLES.includes(name)));

/** A file or folder is dropped on the middle of the window, the way the system does it. */
async function dropFolder(page: Page, folder: string) {
  // Chromium ignores a drag until the page has painted.
  await page.waitForFunction(() => performance.getEntriesByName('first-contentful-paint').length > 0);
  const middle = await page.evaluate(() => ({ x: innerWidth / 2, y: innerHeight / 2 }));
  const session = await page.context().newCDPSession(page);
  const data = { items: [], files: [folder], dragOperationsMask: 1 };
  for (const type of ['dragEnter', 'dragOver', 'drop'] as const) {
    await session.send('Input.dispatchDragEvent', { type, ...middle, data });
  }
  await session.detach();
}

/**
 * The inspector interrupts a busy main process, and may lose its result to the garbage collector before that process
 * is free. A promise that the event loop holds cannot be lost.
 */
function evaluateBetweenTasks(target) {
  const deferred = (work) =>
    new Function('...args', `return new Promise((go) => setImmediate(go)).then(() => (${work})(...args))`);
  const [evaluate, evaluateHandle] = [target.evaluate.bind(target), target.evaluateHandle.bind(target)];
  target.evaluate = (work, argument) => evaluate(deferred(work), argument);
  target.evaluateHandle = (work, argument) => evaluateHandle(deferred(work), argument).then(evaluateBetweenTasks);
  return target;
}

/** The built app starts in real Electron. Uncaught errors and `console.error` calls in its page go to `errors`. */
export async function launchApp(world: World, options: LaunchOptions, errors: string[]) {
  const app = await _electron.launch({
    executablePath: process.env.DOTDECK_ELECTRON,
    args: [
      ...electronFlags({ ...process.env, ...options.env }),
      options.root ?? PROJECT_ROOT,
      ...(options.workspace ? [`--workspace=${options.workspace}`] : []),
    ],
    chromiumSandbox: !isRootUser,
    cwd: world.home,
    env: { ...displayVariables(), ...world.env, SHELL: '/bin/sh', ...options.env },
    colorScheme: options.colorScheme ?? 'light',
  });
  evaluateBetweenTasks(app);
  app.context().on('weberror', (event) => errors.push(event.error().stack ?? event.error().message));
  app.context().on('console', (message) => message.type() === 'error' && errors.push(message.text()));
  const page = await app.firstWindow();
  const child = app.process();
  // Playwright would wait for a killed app's pipes, which the servers that it left may hold open.
  const close = async () => (child.signalCode || child.exitCode !== null ? undefined : app.close());
  return { app, page, drop: (folder: string) => dropFolder(page, folder), close };
}

/** The app is started while it is running. That launch must hand over its arguments and end. */
export async function launchAgain(env, args: string[], root = PROJECT_ROOT) {
  const child = spawn(process.env.DOTDECK_ELECTRON, [...electronFlags(env), root, ...args], { env, stdio: 'ignore' });
  expect(await once(child, 'exit')).toEqual([0, null]);
}

export type RunningApp = Awaited<ReturnType<typeof launchApp>>;
