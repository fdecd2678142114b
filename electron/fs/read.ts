// These functions read one file or one folder, within the limits.
import nodeFs from 'node:fs';
import { systemCode } from '../../shared/errors.ts';
import { ReadError } from '../base/diagnostics.ts';
import { MAX_FILE_BYTES, MAX_FOLDER_NAMES } from '../base/limits.ts';
import { openUnlessDatabase } from './database-files.ts';
import type { PathEntry } from './follow-links.ts';

/** Resolution does no more than this to the disk. */
export interface FileSystem {
  readdirSync(path: string, options: { withFileTypes: true }): nodeFs.Dirent[];
  realpathSync(path: string): string;
  statSync(path: string): nodeFs.Stats;
  lstatSync(path: string): nodeFs.Stats;
  openSync(path: string, flags: number): number;
  /** A preview gives what a file would hold here, in place of what it does hold. */
  unsavedBytes?(realPath: string): Uint8Array | undefined;
}

/** An overlay shows the disk as a plan would leave it, or as a revision has it. */
export interface Overlay extends Required<FileSystem> {
  /** The path's folder must be real. The result is undefined where the plan changes nothing. */
  plannedAt(realPath: string): PathEntry | undefined;
  /** A revision gives its own names for those in the index of the repository or submodule in this folder. */
  trackedNames?(root: string): string[];
}

// The functions are named one by one, because spreading the module would load all that it loads lazily.
export const realFileSystem: FileSystem = {
  readdirSync: nodeFs.readdirSync,
  realpathSync: nodeFs.realpathSync.native,
  statSync: nodeFs.statSync,
  lstatSync: nodeFs.lstatSync,
  openSync: nodeFs.openSync,
};

// A file can turn into a pipe or a link between being listed and being opened.
export const READ_FLAGS = nodeFs.constants.O_RDONLY | nodeFs.constants.O_NONBLOCK | nodeFs.constants.O_NOFOLLOW;
const utf8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });
const buffer = Buffer.allocUnsafeSlow(MAX_FILE_BYTES);

const CAUSES: Record<string, string> = {
  database_file: "it is Dotdeck's own database. Remove the link to it",
  EACCES: 'permission is denied. Give your user read access',
  ELOOP: 'its links lead in a circle. Point the link at a real file or folder',
  ENOENT: 'it leads to nothing. Restore its target, or remove it',
  ENOTDIR: 'there is a file where a folder should be. Make it a folder, or remove it',
};

export function toReadError(error: unknown): ReadError {
  if (error instanceof ReadError) return error;
  const code = systemCode(error);
  if (!code) throw error;
  return new ReadError('io_error', `This cannot be read: ${CAUSES[code] ?? `the system says ${code}`}.`);
}

export function notRegularFile(): ReadError {
  return new ReadError('not_regular_file', 'This is a folder, pipe or device, not a file. Put a plain file here.');
}

export function revisionOf(stats: nodeFs.Stats): string {
  return `${stats.ino}:${stats.size}:${stats.mtimeMs}:${stats.ctimeMs}`;
}

function decode(bytes: Uint8Array): string {
  try {
    const text = utf8.decode(bytes);
    if (!text.includes('\0')) return text;
  } catch {}
  throw new ReadError('io_error', 'This file is not UTF-8 text. Save it again with the UTF-8 encoding.');
}

function checkSize(bytes: number): void {
  if (bytes <= MAX_FILE_BYTES) return;
  throw new ReadError(
    'limit_exceeded',
    'This file is larger than 2 MiB. Shorten it, or move the bulk to another file.',
  );
}

/** The text has `\n` line endings. Anything but a readable, regular file of text throws a `ReadError`. */
export function readText(realPath: string, fs: FileSystem = realFileSystem): { text: string; revision: string } {
  const { text: saved, revision } = readSaved(realPath, fs);
  const text = saved.startsWith('\ufeff') ? saved.slice(1) : saved;
  return { text: text.includes('\r') ? text.replace(/\r\n?/g, '\n') : text, revision };
}

/** The text keeps its line endings and any byte order mark. It is refused as by `readText`. */
export function readSaved(realPath: string, fs: FileSystem): { text: string; revision: string } {
  const unsaved = fs.unsavedBytes?.(realPath);
  if (unsaved) {
    checkSize(unsaved.length);
    return { text: decode(unsaved), revision: 'unsaved' };
  }
  let descriptor: number | undefined;
  try {
    const opened = openUnlessDatabase(realPath, READ_FLAGS, fs.openSync);
    const { stats } = opened;
    descriptor = opened.descriptor;
    if (!stats.isFile()) throw notRegularFile();
    checkSize(stats.size);
    let length = 0;
    for (let count = -1; count !== 0 && length < stats.size; length += count) {
      count = nodeFs.readSync(descriptor, buffer, length, stats.size - length, length);
    }
    return { text: decode(buffer.subarray(0, length)), revision: revisionOf(stats) };
  } catch (error) {
    throw toReadError(error);
  } finally {
    if (descriptor !== undefined) nodeFs.closeSync(descriptor);
  }
}

/** The contents are sorted. A folder that cannot be read, or holds too many names, throws a `ReadError`. */
export function readFolder(realPath: string, fs: FileSystem): nodeFs.Dirent[] {
  let children: nodeFs.Dirent[];
  try {
    children = fs.readdirSync(realPath, { withFileTypes: true });
  } catch (error) {
    throw toReadError(error);
  }
  if (children.length > MAX_FOLDER_NAMES) {
    throw new ReadError('limit_exceeded', 'This folder holds more than 50,000 names. Split it, or remove some.');
  }
  return children.sort((a, b) => (a.name < b.name ? -1 : 1));
}
