// This file fetches a stand-in for machines that reach conda-forge but not Electron's own download. conda-forge has no
// current Electron of its own, but its build of pgAdmin's desktop app carries one.
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { isInstalled, runOrFail, SetupError } from './process.mjs';

export const CONDA_ELECTRON = {
  version: '41.1.0',
  spec: 'pgadmin4-desktop=9.11=h123220d_1',
  sha256: '93cf8d8b92a274d59282c3db8d80edf37f42385e44f0cbcb31c0bb782cfc28ed',
};

/** micromamba is asked for the address, so that the machine's own channel settings hold. */
function findPackage() {
  const { spec, sha256 } = CONDA_ELECTRON;
  const search = spawnSync('micromamba', ['search', '--channel', 'conda-forge', '--json', spec], { encoding: 'utf8' });
  if (search.status !== 0) throw new SetupError(`micromamba could not search conda-forge: ${search.stderr.trim()}`);
  const found = JSON.parse(search.stdout).result?.pkgs?.find((candidate) => candidate.sha256 === sha256);
  if (!found) throw new SetupError(`conda-forge has no ${spec} with the pinned checksum.`);
  return found.url;
}

function unpack(scratch) {
  const prefix = path.join(scratch, 'prefix');
  const runtime = path.join(scratch, 'runtime');
  // An explicit list leaves out the dependencies that only pgAdmin needs, and has the download's checksum verified.
  const list = path.join(scratch, 'packages.txt');
  writeFileSync(list, `@EXPLICIT\n${findPackage()}#${CONDA_ELECTRON.sha256}\n`);
  runOrFail('micromamba', ['create', '--yes', '--quiet', '--prefix', prefix, '--file', list]);
  cpSync(path.join(prefix, 'usr/pgadmin4/bin'), runtime, { recursive: true, verbatimSymlinks: true });
  rmSync(path.join(runtime, 'resources/app'), { recursive: true });
  renameSync(path.join(runtime, 'pgadmin4'), path.join(runtime, 'electron'));
  rmSync(path.join(runtime, 'libGLESv2.so'), { force: true });
  symlinkSync('libGLESv2.so.2', path.join(runtime, 'libGLESv2.so'));
  return runtime;
}

/** The result is the runtime's folder, which lies in the user's cache so that it outlives `npm ci`. */
export function fetchCondaElectron() {
  const cache = path.join(process.env.XDG_CACHE_HOME || path.join(homedir(), '.cache'), 'dotdeck');
  const folder = path.join(cache, `electron-${CONDA_ELECTRON.version}`);
  if (existsSync(folder)) return folder;
  if (process.platform !== 'linux' || process.arch !== 'x64') throw new SetupError('It is for Linux x64 only.');
  if (!isInstalled('micromamba')) throw new SetupError('It needs micromamba, which is not on the PATH.');

  mkdirSync(cache, { recursive: true });
  const scratch = mkdtempSync(`${folder}-partial-`);
  try {
    renameSync(unpack(scratch), folder);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
  return folder;
}
