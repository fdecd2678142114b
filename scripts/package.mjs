// This script packages the app for this system into release/. Arguments go to electron-builder; `--dir` skips the
// installers.
import { readFileSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { findElectron } from './setup/electron.mjs';
import { inRoot, run } from './setup/process.mjs';

/** The package gets the Electron that the tests ran on, which is the stand-in where its own download is unreachable. */
function installedElectron() {
  if (process.platform !== 'linux') return [];
  const folder = realpathSync(path.dirname(findElectron()));
  const version = readFileSync(path.join(folder, 'version'), 'utf8').trim().replace(/^v/, '');
  return [`-c.electronDist=${folder}`, `-c.electronVersion=${version}`];
}

const builder = inRoot('node_modules/electron-builder/cli.js');
process.exitCode = run(process.execPath, [
  builder,
  '--publish=never',
  ...installedElectron(),
  ...process.argv.slice(2),
]);
