import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { promisify } from 'node:util';
import { expect } from '@playwright/test';
import { startXvfb } from '../../../scripts/setup/display.mjs';
import { isInstalled } from '../../../scripts/setup/process.mjs';
import type { World } from '../../support/world.ts';

const PROGRAMS = ['Xvfb', 'dbus-daemon', 'openbox', 'trayer', 'xdotool'];
/** The tray is in the top left corner, and Dotdeck's icon is alone in it. */
const TRAY =
  '--edge top --align left --widthtype pixel --width 200 --height 32 --transparent true --alpha 0 --tint 0x26272b';
const ICON = ['16', '16'];

/** The result says why the tray cannot be tested here, if it cannot. In CI a missing program is a failure. */
export function whyNoDesktop() {
  if (process.platform !== 'linux') return 'The tray is driven through X11.';
  const missing = process.env.CI ? [] : PROGRAMS.filter((program) => !isInstalled(program));
  return missing.length > 0 ? `These are not installed: ${missing.join(', ')}.` : undefined;
}

/** The desktop is a display of its own, with a session bus, a window manager and a tray. The app needs its `env`. */
export async function startDesktop(world: World) {
  const env: Record<string, string> = {
    ...world.env,
    WAYLAND_DISPLAY: '',
    XDG_RUNTIME_DIR: world.root,
    NO_AT_BRIDGE: '1',
  };
  const stopXvfb = await startXvfb(env);
  const children: ChildProcess[] = [];
  function start(program: string, ...args: string[]) {
    const child = spawn(program, args, { env, stdio: ['ignore', 'pipe', 'ignore'] });
    children.push(child);
    return child;
  }
  const speaks = async (child: ReturnType<typeof start>) => String((await once(child.stdout, 'data'))[0]).trim();
  const xdotool = async (...args: string[]) => (await promisify(execFile)('xdotool', args, { env })).stdout.trim();
  const visible = async (...query: string[]) =>
    (await xdotool('search', '--onlyvisible', ...query).catch(() => '')).split('\n').filter(Boolean);

  env.DBUS_SESSION_BUS_ADDRESS = await speaks(
    start('dbus-daemon', '--session', '--nofork', '--print-address', `--address=unix:dir=${world.root}`),
  );
  await speaks(start('openbox', '--startup', 'echo ready'));
  start('trayer', ...TRAY.split(' '));
  await expect.poll(() => visible('--class', 'trayer')).not.toEqual([]);

  /** Menus are the only windows that the window manager leaves at the top level. */
  const menus = () => visible('--maxdepth', '1', '--class', 'dotdeck|electron');
  const untilMenus = (count: number) => expect.poll(menus, { timeout: 4000 }).toHaveLength(count);

  async function openMenu() {
    await expect(async () => {
      await xdotool('key', 'Escape', 'Escape', 'mousemove', ...ICON, 'click', '3');
      await untilMenus(1);
    }).toPass({ timeout: 30_000 });
  }

  /** Each key but the last opens a submenu. The choice starts again if the menu is redrawn before the last. */
  async function choose(...keys: string[]) {
    await expect(async () => {
      await openMenu();
      for (const [depth, key] of keys.entries()) {
        await xdotool('key', key);
        if (depth < keys.length - 1) await untilMenus(depth + 2);
      }
    }).toPass({ timeout: 40_000 });
  }

  function stop() {
    for (const child of children) child.kill();
    stopXvfb();
  }

  return { env, xdotool, openMenu, choose, stop };
}
