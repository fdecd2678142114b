import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { isRootUser, SetupError } from './process.mjs';

export function hasDisplay() {
  return process.platform !== 'linux' || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY);
}

/** Xvfb starts on a free display, which is then named in `env`. The promise gives a function that stops it. */
export function startXvfb(env = process.env) {
  const args = ['-displayfd', '1', '-screen', '0', '1920x1200x24', '-nolisten', 'tcp', '-noreset'];
  const server = spawn('Xvfb', args, { stdio: ['ignore', 'pipe', 'ignore'] });
  process.once('exit', () => server.kill());
  return new Promise((resolve, reject) => {
    const fail = (cause) =>
      reject(new SetupError(`There is no display, and Xvfb did not start (${cause}). Install the xvfb package.`));
    server.once('error', (error) => fail(error.message));
    server.once('exit', (status) => fail(`status ${status}`));
    server.stdout.once('data', (number) => {
      Object.assign(env, { DISPLAY: `:${String(number).trim()}`, DOTDECK_XVFB: '1' });
      resolve(() => server.kill());
    });
  });
}

function isUnderXvfb(env) {
  if (env.DOTDECK_XVFB) return true;
  try {
    // An X server that was given its display number writes its process ID to a lock file.
    const server = readFileSync(`/tmp/.X${/^:(\d+)/.exec(env.DISPLAY)[1]}-lock`, 'utf8').trim();
    return readFileSync(`/proc/${server}/comm`, 'utf8').trim() === 'Xvfb';
  } catch {
    return false;
  }
}

/** Chromium will not start its sandbox as root, and with a GPU process it may never paint on Xvfb. */
export function electronFlags(env = process.env) {
  return [...(isRootUser ? ['--no-sandbox'] : []), ...(isUnderXvfb(env) ? ['--disable-gpu'] : [])];
}
