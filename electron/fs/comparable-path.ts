import path from 'node:path';

/** Many disks ignore letter case, and Windows also ignores a name's closing dots and its `:stream`. */
export function foldPath(file: string): string {
  const folded = (/[^ -~]/.test(file) ? file.normalize('NFKC') : file).toLowerCase();
  return process.platform === 'win32' ? folded.replace(/(?<=\\[^\\]*)([. ]+|:[^\\]*)(?=\\|$)/g, '') : folded;
}

/** A comparable path is folded and has slashes, with one in front, so that a pattern can match a whole name. */
export function comparablePath(file: string): string {
  // A search calls this for every file, so it does no more than the platform needs.
  const folded = path.sep === '/' ? foldPath(file) : foldPath(file).replaceAll(path.sep, '/');
  return folded.startsWith('/') ? folded : `/${folded}`;
}
