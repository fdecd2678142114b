import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { inRoot, runOrFail, SetupError, say } from './process.mjs';

const readJson = (...names) => JSON.parse(readFileSync(inRoot(...names), 'utf8'));

/** Versions are compared rather than times, which every `git checkout` changes. */
function matchesLockfile() {
  return Object.entries(readJson('package-lock.json').packages).every(([folder, locked]) => {
    if (!folder.startsWith('node_modules/')) return true;
    if (!existsSync(inRoot(folder, 'package.json'))) return locked.optional || locked.devOptional;
    return locked.link || readJson(folder, 'package.json').version === locked.version;
  });
}

export function installDependencies() {
  if (matchesLockfile()) return;
  say('Installing dependencies with `npm ci`.');
  // No dependency needs its script. npm 10 ignores `allowScripts`, and would run node-gyp for better-sqlite3.
  runOrFail('npm', ['ci', '--ignore-scripts', '--include=dev', '--no-audit', '--no-fund', '--loglevel=error'], {
    // On Windows npm is a batch file, which only a shell can start.
    shell: process.platform === 'win32',
  });
}

/** The Node that came as an optional dependency is preferred. Where there is none, the machine's must be new enough. */
export function findNode() {
  const installed = inRoot('node_modules/.bin/node');
  const node = existsSync(installed) ? installed : process.execPath;
  const version = execFileSync(node, ['-p', 'process.versions.node'], { encoding: 'utf8' }).trim();
  const needed = readJson('package.json').engines.node.replace('>=', '');
  if (version.localeCompare(needed, 'en', { numeric: true }) >= 0) return node;
  throw new SetupError(
    `Node ${version} is too old: Dotdeck needs ${needed} or later, and brings its own only on Linux x64. ` +
      'Install a current Node, then run this again.',
  );
}
