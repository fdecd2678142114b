import { existsSync } from 'node:fs';
import path from 'node:path';

function findRoot(folder: string): string {
  const isTop = path.dirname(folder) === folder;
  return isTop || existsSync(path.join(folder, 'package.json')) ? folder : findRoot(path.dirname(folder));
}

/** The root holds `dist/` and `assets/`. It is found from the source and from any chunk of the bundle alike. */
export const PACKAGE_ROOT = findRoot(import.meta.dirname);

export const IS_PACKAGED = PACKAGE_ROOT.endsWith('.asar');

/** The packaged app keeps the example outside its archive. */
export const EXAMPLE_FOLDER = path.join(IS_PACKAGED ? `${PACKAGE_ROOT}.unpacked` : PACKAGE_ROOT, 'assets', 'example');

/** A thread runs its source in `electron/` where the caller does, as in the tests, and else its bundle in `dist/`. */
export function workerFileOf(source: string, bundle: string): string {
  return path.join(PACKAGE_ROOT, import.meta.filename.endsWith('.ts') ? `electron/${source}` : `dist/${bundle}`);
}
