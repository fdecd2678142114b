import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { CONDA_ELECTRON, fetchCondaElectron } from './conda-electron.mjs';
import { installSystemPackages } from './debian.mjs';
import { SetupError, say } from './process.mjs';

const require = createRequire(import.meta.url);
const inPackage = (...names) => path.join(path.dirname(require.resolve('electron')), ...names);
const DOWNLOAD_MINUTES = 10;

function hasBinary() {
  if (process.env.ELECTRON_OVERRIDE_DIST_PATH) return true;
  return (
    existsSync(inPackage('path.txt')) && existsSync(inPackage('dist', readFileSync(inPackage('path.txt'), 'utf8')))
  );
}

/** The result says why the download failed, and is null if it worked. */
function download(node) {
  say('Downloading Electron.');
  const { status, error, stderr } = spawnSync(node, [inPackage('install.js')], {
    encoding: 'utf8',
    stdio: ['ignore', process.stderr, 'pipe'],
    timeout: DOWNLOAD_MINUTES * 60_000,
  });
  return status === 0 ? null : (error?.message ?? stderr.trim().split('\n', 1)[0]);
}

function useStandIn(downloadFailure) {
  say(`Electron's own download failed (${downloadFailure}). Trying conda-forge.`);
  try {
    // This is where the `electron` package looks, so nothing else has to know.
    symlinkSync(fetchCondaElectron(), inPackage('dist'));
    writeFileSync(inPackage('path.txt'), 'electron');
  } catch (error) {
    throw new SetupError(
      `Electron could not be installed.\n  Its own download: ${downloadFailure}\n  The conda-forge route: ${error.message}\n` +
        'Set ELECTRON_MIRROR to a mirror that you can reach, or ELECTRON_OVERRIDE_DIST_PATH to an unpacked Electron.',
    );
  }
  say(`Using Electron ${CONDA_ELECTRON.version} from conda-forge. After \`npm ci\`, the download is tried again.`);
}

/** The result is the path of Electron's binary, which is fetched if need be. */
export function findElectron(node = process.execPath) {
  if (!hasBinary()) {
    // Half a download may be left there, or a link to a cache that has been emptied.
    rmSync(inPackage('dist'), { recursive: true, force: true });
    const failure = download(node);
    if (failure !== null) useStandIn(failure);
  }
  return require('electron');
}

/** Unlike `findElectron`, this also installs the system's libraries that Electron loads. */
export function installElectron(node) {
  installSystemPackages();
  return findElectron(node);
}
