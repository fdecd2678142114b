// Installs from the registry and takes minutes, so it has a command of its own: npm run test:install
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from '../e2e/support/fixtures.ts';
import { LOCAL, skillIn } from '../support/samples.ts';
import { PROJECT_ROOT } from '../support/world.ts';

// Without the folders that npm adds, so that `node` is the machine's own, however old.
const PATH = process.env.PATH.split(path.delimiter)
  .filter((folder) => !folder.includes('node_modules'))
  .join(path.delimiter);
const exec = (program, args, cwd, env = process.env) =>
  promisify(execFile)(program, args, { cwd, env: { ...env, PATH } });

/** The package has no stand-in for Electron, so on Linux it borrows whichever one the clone has. */
const ELECTRON = process.platform === 'linux' && {
  ELECTRON_OVERRIDE_DIST_PATH: path.dirname(process.env.DOTDECK_ELECTRON ?? ''),
};

const SOURCES = {
  'npm pack': async (world) => {
    await exec('npm', ['pack', '--pack-destination', world.root], PROJECT_ROOT);
    return world.path(fs.readdirSync(world.root).find((name) => name.endsWith('.tgz')));
  },
  'a git URL': async () => `git+${pathToFileURL(PROJECT_ROOT)}`,
};

for (const [name, source] of Object.entries(SOURCES)) {
  test(`an install from ${name} inspects, runs, opens and serves the library`, async ({ world, model }) => {
    model.answer('Hello.');
    world.write({
      ...skillIn(`${LOCAL}/skills/lint`),
      'app/config.toml': model.config,
      'ws/package.json': '{}',
      'ws/ask.mjs': fs.readFileSync(path.join(PROJECT_ROOT, 'docs/examples/ask.mjs')),
    });
    await exec('npm', ['install', await source(world)], world.ws);
    const shipped = fs.readdirSync(world.path('ws/node_modules/dotdeck')).filter((each) => each !== 'node_modules');
    expect(shipped.sort()).toEqual(['LICENSE', 'README.md', 'assets', 'dist', 'package.json']);
    const env = { ...process.env, ...world.env, ...ELECTRON, OLLAMA_URL: model.url };
    const dotdeck = async (...args) =>
      (await exec(world.path('ws/node_modules/.bin/dotdeck'), args, world.ws, env)).stdout;

    expect(await dotdeck('inspect')).toContain('lint');
    expect(await dotdeck('run', 'Hi.')).toBe('Hello.\n');
    expect(JSON.parse(await dotdeck('context', '--json')).tokens).toBeGreaterThan(500);
    expect((await exec('node', ['ask.mjs'], world.ws, env)).stdout).toBe('Hello.\n');

    await dotdeck('open');
    const lock = world.path('app/window/SingletonLock');
    try {
      await expect
        .poll(() => world.exists('app/workspaces.json') && world.read('app/workspaces.json'), { timeout: 30_000 })
        .toContain(world.ws);
    } finally {
      // The lock is a link to "host-pid".
      process.kill(Number(fs.readlinkSync(lock).split('-').at(-1)));
      await expect.poll(() => fs.lstatSync(lock, { throwIfNoEntry: false }), { timeout: 30_000 }).toBeUndefined();
    }
  });
}
