import path from 'node:path';

/** Both paths must be real. A folder counts as inside itself. */
export function isInside(realPath: string, realFolder: string): boolean {
  return (
    realPath === realFolder || realPath.startsWith(realFolder.endsWith(path.sep) ? realFolder : realFolder + path.sep)
  );
}

export function isInsideAny(realPath: string, realFolders: readonly string[]): boolean {
  return realFolders.some((folder) => isInside(realPath, folder));
}

/** A confinement says where the links of one source may lead. All its paths are real. */
export interface Confinement {
  allowed: readonly string[];
  /** A link into one of these `.agents` folders is passed over in silence. */
  switchedOff: readonly string[];
}
