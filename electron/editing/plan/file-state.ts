import { isUtf8 } from 'node:buffer';
import { createHash, hash as hashOnce } from 'node:crypto';
import fs from 'node:fs';
import { DotdeckError, systemCode } from '../../../shared/errors.ts';
import { writeAtomically } from '../../fs/atomic-write.ts';
import { openUnlessDatabase } from '../../fs/database-files.ts';
import { adoptFolderOwner, type Owner, trySetOwner } from '../../fs/ownership.ts';
import { makeLink, readLink } from '../../fs/platform-links.ts';

/** A file's content is known by its hash. It is in memory, or at `origin`, or both. */
export interface FileContent {
  type: 'file';
  hash: string;
  size: number;
  bytes?: Buffer;
  /** The origin is the file itself, or a place in the journal. */
  origin?: { path: string; offset: number };
  /** When the mode is null, a new file gets the usual one. */
  mode: number | null;
  /** A file that is put back goes to this owner again. */
  owner?: Owner;
  /** All the names of a file that has hard links share one identity. */
  identity?: string;
}

/** A state tells what stands at a path. A link is not followed. */
export type FileState =
  { type: 'absent' } | { type: 'folder'; mode?: number } | { type: 'link'; target: string } | FileContent;

export const ABSENT: FileState = { type: 'absent' };
const MAX_FILE_BYTES = 64 * 1024 * 1024;
const PIECE_BYTES = 256 * 1024;

export function changedMeanwhile(file: string): DotdeckError {
  return new DotdeckError(
    'file_changed',
    `${file} changed since it was read, so nothing was written. Load it again, then repeat the change.`,
  );
}

export function fileOf(bytes: Buffer, mode: number | null): FileContent {
  return { type: 'file', hash: hashOnce('sha256', bytes), size: bytes.length, bytes, mode };
}

const openToRead = (file: string) =>
  openUnlessDatabase(file, fs.constants.O_RDONLY | (fs.constants.O_NONBLOCK ?? 0)).descriptor;

/** Each piece is valid only until the next is asked for. */
function* readPieces(file: string, offset: number, size: number): Generator<Buffer> {
  const descriptor = openToRead(file);
  try {
    const buffer = Buffer.allocUnsafe(Math.min(size, PIECE_BYTES));
    for (let done = 0; done < size; ) {
      const length = fs.readSync(descriptor, buffer, 0, Math.min(buffer.length, size - done), offset + done);
      if (length === 0) return;
      done += length;
      yield buffer.subarray(0, length);
    }
  } finally {
    fs.closeSync(descriptor);
  }
}

/** A file that has shrunk since its size was taken gives fewer bytes. */
function readWhole(file: string, size: number): Buffer {
  const [descriptor, bytes] = [openToRead(file), Buffer.allocUnsafe(size)];
  try {
    let done = 0;
    for (let length = -1; length !== 0 && done < size; done += length)
      length = fs.readSync(descriptor, bytes, done, size - done, done);
    return bytes.subarray(0, done);
  } finally {
    fs.closeSync(descriptor);
  }
}

/** The generator gives the content a piece at a time, and throws at the end if the origin no longer holds it. */
export function* piecesOf({ bytes, origin, size, hash }: FileContent): Generator<Buffer> {
  if (bytes) return yield bytes;
  if (!origin) throw new DotdeckError('not_found', 'The journal no longer holds that content.');
  const found = createHash('sha256');
  try {
    for (const piece of readPieces(origin.path, origin.offset, size)) {
      found.update(piece);
      yield piece;
    }
  } catch (error) {
    if (systemCode(error) !== 'ENOENT') throw error;
  }
  if (found.digest('hex') !== hash) throw changedMeanwhile(origin.path);
}

const joined = (pieces: Iterable<Buffer>) => Buffer.concat(Array.from(pieces, (piece) => Buffer.from(piece)));

export function bytesOf(file: FileContent): Buffer {
  return file.bytes ?? joined(piecesOf(file));
}

/** A budget says which files' contents a plan holds in memory, and so shows. It takes small ones, up to a total. */
export class MemoryBudget {
  #left = 4 * 1024 * 1024;

  readonly takes = (size: number): boolean => {
    const fits = size <= Math.min(this.#left, 512 * 1024);
    if (fits) this.#left -= size;
    return fits;
  };
}

function readContent(file: string, size: number, isHeld: boolean): Pick<FileContent, 'hash' | 'bytes'> {
  if (isHeld) {
    const bytes = readWhole(file, size);
    return { hash: hashOnce('sha256', bytes), bytes };
  }
  const hash = createHash('sha256');
  for (const piece of readPieces(file, 0, size)) hash.update(piece);
  return { hash: hash.digest('hex'), bytes: undefined };
}

/** `holds` says whether a content of this size is kept in memory. */
export function readState(file: string, holds: (size: number) => boolean = () => true): FileState {
  const refuse = (why: string) => new DotdeckError('io_error', `${file} ${why}, so it is left as it is.`);
  try {
    const stats = fs.lstatSync(file, { throwIfNoEntry: false });
    if (!stats) return ABSENT;
    const { size, uid, gid } = stats;
    const mode = stats.mode & 0o7777;
    if (stats.isSymbolicLink()) return { type: 'link', target: readLink(file) };
    if (stats.isDirectory()) return { type: 'folder', mode };
    if (!stats.isFile()) throw refuse('is a pipe or a device');
    if (size > MAX_FILE_BYTES) throw refuse('is larger than 64 MiB');
    return {
      type: 'file',
      ...readContent(file, size, holds(size)),
      size,
      origin: { path: file, offset: 0 },
      mode,
      owner: { uid, gid },
      identity: stats.nlink > 1 ? `${stats.dev}:${stats.ino}` : undefined,
    };
  } catch (error) {
    if (error instanceof DotdeckError) throw error;
    if (systemCode(error) === 'ENOENT' || systemCode(error) === 'ENOTDIR') return ABSENT;
    throw refuse(`cannot be read (${systemCode(error)})`);
  }
}

/** A comparison needs no content in memory. */
export const peekState = (file: string) => readState(file, () => false);

const isExecutableMode = (mode: number | null) => ((mode ?? 0) & 0o100) !== 0;

/** Whoever may read an executable file may run it. Windows has no such bit. */
export function modeWith(mode: number | null, isExecutable: boolean): number | null {
  if (isExecutableMode(mode) === isExecutable || process.platform === 'win32') return mode;
  const known = mode ?? 0o666 & ~process.umask();
  return isExecutable ? known | ((known & 0o444) >> 2) : known & ~0o111;
}

/** A step may change nothing of a file but whether it is executable. */
export function differsInExecutable(a: FileState, b: FileState): boolean {
  if (a.type !== 'file' || b.type !== 'file' || a.mode === null || b.mode === null) return false;
  return isExecutableMode(a.mode) !== isExecutableMode(b.mode);
}

/** The result is true if the step from `from` to `to` has nothing left to do where `now` stands. */
export function hasArrived(now: FileState, from: FileState, to: FileState): boolean {
  return isSameState(now, to) && !(differsInExecutable(from, to) && differsInExecutable(now, to));
}

/** A change of mode alone is no change, because the mode is kept, whatever it is. */
export function isSameState(a: FileState, b: FileState): boolean {
  if (a.type === 'file' && b.type === 'file') return a.hash === b.hash;
  return a.type === 'link' && b.type === 'link' ? a.target === b.target : a.type === b.type;
}

/**
 * The text keeps its byte order mark and line endings. It is undefined when the content is not UTF-8 text, or not in
 * memory.
 */
export function textOf(state: FileState): string | undefined {
  if (state.type !== 'file' || !state.bytes || state.bytes.includes(0)) return undefined;
  return isUtf8(state.bytes) ? state.bytes.toString() : undefined;
}

/**
 * The path goes from the state `from` to `to`. `check` runs at the last moment before a file is replaced, and may
 * throw.
 */
export function changeState(file: string, from: FileState, to: FileState, check: () => void, flushesNew = true): void {
  if (from.type !== 'file' || to.type !== 'file') check();
  if (from.type === 'folder') fs.rmdirSync(file);
  else if (from.type === 'link' || (from.type === 'file' && to.type !== 'file')) fs.unlinkSync(file);

  if (to.type === 'folder') {
    // The owner must be able to fill the folder, and the umask must not narrow a mode that it had.
    const mode = to.mode === undefined ? undefined : to.mode | 0o700;
    fs.mkdirSync(file, { mode });
    if (mode !== undefined) fs.chmodSync(file, mode);
    adoptFolderOwner(file);
  }
  if (to.type === 'link') {
    makeLink(file, to.target);
    adoptFolderOwner(file);
  }
  if (to.type === 'file') {
    const isReplaced = from.type === 'file';
    const setsMode = isReplaced && to.mode !== null && to.mode !== from.mode;
    writeAtomically(file, () => piecesOf(to), isReplaced ? check : undefined, to.mode ?? undefined, {
      setsMode,
      flushesNew,
    });
    if (!isReplaced && to.owner) trySetOwner(file, to.owner);
  }
}
