// The files behind an approval are looked at again and again, so each is read only when it has changed.
import fs from 'node:fs';
import path from 'node:path';
import { openUnlessDatabase } from '../fs/database-files.ts';
import { trackedNames } from '../fs/git-index.ts';
import type { Overlay } from '../fs/read.ts';
import { fingerprintOf } from '../protocol/fingerprint.ts';

/** Reading a larger file would stall the process, so any write to it counts as a change. */
const MAX_HASHED_BYTES = 256 * 2 ** 20;
const MAX_CACHED = 50_000;
const CHUNK_BYTES = 2 ** 18;
/** A file can turn into a pipe after it was looked at. */
const READ_FLAGS = fs.constants.O_RDONLY | fs.constants.O_NONBLOCK;

export interface RealFile {
  realPath: string;
  stats: fs.Stats;
  /** An overlay gives these in place of what the disk holds. */
  bytes?: Uint8Array;
}

const cache = new Map<string, { stamp: string; hash: string }>();
let chunk: Buffer | undefined;
let noted: LookUps | undefined;
let overlay: Overlay | undefined;

/** All that `search` asks of this file is answered from the overlay, so it must not be asynchronous. */
export function seenThrough<T>(disk: Overlay | undefined, search: () => T): T {
  const outer = overlay;
  overlay = disk;
  try {
    return search();
  } finally {
    overlay = outer;
  }
}

export const trackedIn = (root: string) => (overlay?.trackedNames ?? trackedNames)(root);

/** A search for scripts gives the same result until one of these paths changes. */
export class LookUps {
  /** These names were looked for, whether or not they were there. */
  readonly names = new Set<string>();
  readonly folders = new Set<string>();
  /** These real paths were read or hashed. */
  readonly texts = new Set<string>();

  /** All that `search` asks of this file is noted, so it must not be asynchronous. */
  during<T>(search: () => T): T {
    noted = this;
    try {
      return search();
    } finally {
      noted = undefined;
    }
  }
}

/** Links are followed. The result is undefined when nothing is there, or the text is no path at all. */
export function locate(file: string): RealFile | undefined {
  noted?.names.add(file);
  try {
    if (overlay) {
      const realPath = overlay.realpathSync(file);
      return { realPath, stats: overlay.statSync(realPath), bytes: overlay.unsavedBytes(realPath) };
    }
    const stats = fs.statSync(file, { throwIfNoEntry: false });
    return stats && { realPath: fs.realpathSync.native(file), stats };
  } catch {
    return undefined;
  }
}

/** The result is as the link has it, and is undefined for anything but a link. */
export function linkTarget(file: string): string | undefined {
  noted?.names.add(file);
  try {
    if (!(overlay ?? fs).lstatSync(file).isSymbolicLink()) return undefined;
    const planned = overlay?.plannedAt(path.join(overlay.realpathSync(path.dirname(file)), path.basename(file)));
    return planned?.type === 'link' ? planned.target : fs.readlinkSync(file);
  } catch {
    return undefined;
  }
}

export function namesIn(folder: string): string[] {
  noted?.folders.add(folder);
  try {
    const children = overlay?.readdirSync(folder, { withFileTypes: true });
    return (children?.map(({ name }) => name) ?? fs.readdirSync(folder)).sort();
  } catch {
    return [];
  }
}

/** The result is undefined for a file that cannot be read, or that is Dotdeck's database. */
function withOpen<T>({ realPath }: RealFile, read: (descriptor: number) => T): T | undefined {
  let descriptor: number | undefined;
  try {
    const opened = openUnlessDatabase(realPath, READ_FLAGS);
    descriptor = opened.descriptor;
    return opened.stats.isFile() ? read(descriptor) : undefined;
  } catch {
    return undefined;
  } finally {
    if (descriptor !== undefined) fs.closeSync(descriptor);
  }
}

export function readStart(file: RealFile, maxBytes: number): Buffer {
  noted?.texts.add(file.realPath);
  if (file.bytes) return Buffer.from(file.bytes.subarray(0, maxBytes));
  const bytes = Buffer.alloc(Math.min(file.stats.size, maxBytes));
  return bytes.subarray(0, withOpen(file, (descriptor) => fs.readSync(descriptor, bytes, 0, bytes.length, 0)) ?? 0);
}

function hashContents(descriptor: number): string {
  const hash = process.getBuiltinModule('node:crypto').createHash('sha256');
  chunk ??= Buffer.allocUnsafeSlow(CHUNK_BYTES);
  for (let count = fs.readSync(descriptor, chunk); count > 0; count = fs.readSync(descriptor, chunk))
    hash.update(chunk.subarray(0, count));
  return hash.digest('hex');
}

/** The hash is the SHA-256 of a file's contents or, where those cannot be read, of its size and times. */
export function hashFile(file: RealFile): string {
  noted?.texts.add(file.realPath);
  if (file.bytes) return process.getBuiltinModule('node:crypto').hash('sha256', file.bytes);
  const { ino, size, mtimeMs, ctimeMs } = file.stats;
  // No program can set the time of the last change, as it can that of the last write.
  const stamp = [ino, size, mtimeMs, ctimeMs].join();
  const known = cache.get(file.realPath);
  if (known?.stamp === stamp) return known.hash;
  // Two writes within one tick of the file system's clock leave the same times.
  const isSettled = Math.abs(Date.now() - ctimeMs) > (ctimeMs % 1000 === 0 ? 2000 : 50);
  const hash = size > MAX_HASHED_BYTES ? undefined : withOpen(file, hashContents);
  if (cache.size >= MAX_CACHED) cache.clear();
  if (hash && isSettled) cache.set(file.realPath, { stamp, hash });
  return hash ?? fingerprintOf(stamp);
}
