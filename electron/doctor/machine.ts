// This class says what is on this machine. It starts nothing, asks no other machine, and opens only the first line of a script.
import fs from 'node:fs';
import path from 'node:path';
import { MAX_PATH_LENGTH } from '../base/limits.ts';
import { isInside } from '../fs/confinement.ts';
import { openUnlessDatabase } from '../fs/database-files.ts';
import { entryOnDisk, followLinks, type PathEntry } from '../fs/follow-links.ts';
import type { Variables } from '../fs/paths.ts';
import { findWindowsProgram } from '../processes/windows-programs.ts';
import { UNKNOWN } from '../tools/launches/launch.ts';
import { isPrivateFile } from '../tools/sensitive-files.ts';

/** Of a path that is `absent`, `cause` is the outermost name that is not there, `depth` folders above it. */
export type Found =
  | { type: 'file' | 'folder'; realPath: string }
  | { type: 'absent'; cause: string; depth: number; realPath: string; isLink: boolean }
  | { type: 'unknown'; why: string };

/** Windows asks another machine about the first form, and an automounter about the others. */
const ON_NETWORK = /^([\\/]{2}|\/(net|Network|afs)\/)/;
const NETWORK = 'NETWORK';
const REMOTE: Found = { type: 'unknown', why: 'is on another machine, which was not asked' };
const FIRST_LINE_BYTES = 256;

export class Machine {
  readonly platform: NodeJS.Platform;
  readonly #ownFolders: readonly string[];
  readonly #entries = new Map<string, PathEntry>();

  /** The `ownFolders` are looked at even if they are on a network, since the user has opened them. */
  constructor(platform: NodeJS.Platform, ownFolders: readonly string[]) {
    this.platform = platform;
    this.#ownFolders = ownFolders;
  }

  #isRemote(file: string): boolean {
    return ON_NETWORK.test(file) && !this.#ownFolders.some((own) => isInside(file, own) || isInside(own, file));
  }

  #entryAt(file: string): PathEntry {
    if (this.#isRemote(file)) return { type: 'absent', errorCode: NETWORK };
    const entry = this.#entries.get(file) ?? entryOnDisk(file);
    this.#entries.set(file, entry);
    return entry;
  }

  /** The path is absolute. Its links are followed one at a time, so that none can lead to a network unseen. */
  find(file: string): Found {
    if (file.length > MAX_PATH_LENGTH) return { type: 'unknown', why: 'is too long for a path' };
    if (this.#isRemote(file) || (file.startsWith('\\\\') && this.platform !== 'win32')) return REMOTE;
    let cause: string | undefined;
    const { realPath, errorCode } = followLinks(file, (each) => {
      const entry = cause ? ({ type: 'absent' } as const) : this.#entryAt(each);
      if (entry.type === 'absent') cause ??= each;
      return entry;
    });
    if (errorCode === NETWORK) return REMOTE;
    if (errorCode && !/^(ENOENT|ENOTDIR|ELOOP|ENAMETOOLONG)$/.test(errorCode))
      return { type: 'unknown', why: `could not be looked at (${errorCode})` };
    if (realPath && !errorCode)
      return { type: this.#entryAt(realPath).type === 'folder' ? 'folder' : 'file', realPath };
    const folder = followLinks(path.dirname(file), (each) => this.#entryAt(each)).realPath;
    const isLink = folder !== null && this.#entryAt(path.join(folder, path.basename(file))).type === 'link';
    const depth = path
      .relative(cause ?? file, realPath ?? file)
      .split(path.sep)
      .filter(Boolean).length;
    return { type: 'absent', cause: cause ?? file, depth, realPath: realPath ?? file, isLink };
  }

  isExecutable(realPath: string): boolean {
    try {
      fs.accessSync(realPath, fs.constants.X_OK);
      return true;
    } catch {
      return false;
    }
  }

  /** The answer is null where the program may be in a folder that cannot be looked at. */
  isOnPath(name: string, { PATH = '', PATHEXT }: Variables, cwd: string): boolean | null {
    let isSure = !PATH.includes(UNKNOWN);
    const isProgram = (file: string) => {
      const found = this.find(file);
      isSure &&= found !== REMOTE;
      return found.type === 'file' && (this.platform === 'win32' || this.isExecutable(found.realPath));
    };
    if (this.platform === 'win32')
      return findWindowsProgram(name, { PATH, PATHEXT }, isProgram) !== undefined || (isSure ? false : null);
    const folders = PATH.split(':').map((folder) => (path.isAbsolute(folder) ? folder : `${cwd}/${folder}`));
    isSure &&= !folders.some((folder) => folder.includes(UNKNOWN));
    const isFound = folders.some((folder) => !folder.includes(UNKNOWN) && isProgram(`${folder}/${name}`));
    return isFound || (isSure ? false : null);
  }

  /** The result is what follows `#!`, with the carriage return of a Windows line ending. */
  interpreterLine(realPath: string): string | undefined {
    try {
      if (isPrivateFile(realPath) || !fs.statSync(realPath).isFile()) return undefined;
      const { descriptor } = openUnlessDatabase(realPath, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
      try {
        const bytes = Buffer.alloc(FIRST_LINE_BYTES);
        return /^#![ \t]*([^\n]+)/.exec(bytes.toString('utf8', 0, fs.readSync(descriptor, bytes)))?.[1];
      } finally {
        fs.closeSync(descriptor);
      }
    } catch {
      // A program may be run without being readable.
      return undefined;
    }
  }
}
