import fs from 'node:fs';
import path from 'node:path';
import { DotdeckError, systemCode } from '../../errors.ts';
import { writeAtomically } from '../../fs/atomic-write.ts';

/** What stands at a path. A link is not followed. */
export type FileState =
  | { type: 'absent' }
  | { type: 'folder'; mode?: number }
  | { type: 'link'; target: string }
  /** With a null mode, a new file gets the usual one. */
  | { type: 'file'; bytes: Buffer; mode: number | null };

export const ABSENT: FileState = { type: 'absent' };
const MAX_FILE_BYTES = 64 * 1024 * 1024;

export function readState(file: string): FileState {
  const refuse = (why: string) => new DotdeckError('io_error', `${file} ${why}, so it is left as it is.`);
  try {
    const stats = fs.lstatSync(file);
    if (stats.isSymbolicLink()) return { type: 'link', target: fs.readlinkSync(file) };
    if (stats.isDirectory()) return { type: 'folder', mode: stats.mode & 0o7777 };
    if (!stats.isFile()) throw refuse('is a pipe or a device');
    if (stats.size > MAX_FILE_BYTES) throw refuse('is larger than 64 MiB');
    return { type: 'file', bytes: fs.readFileSync(file), mode: stats.mode & 0o7777 };
  } catch (error) {
    if (error instanceof DotdeckError) throw error;
    if (systemCode(error) === 'ENOENT' || systemCode(error) === 'ENOTDIR') return ABSENT;
    throw refuse(`cannot be read (${systemCode(error)})`);
  }
}

/** A change of mode alone is no change: it is kept, whatever it is. */
export function isSameState(a: FileState, b: FileState): boolean {
  if (a.type === 'file' && b.type === 'file') return a.bytes.equals(b.bytes);
  return a.type === 'link' && b.type === 'link' ? a.target === b.target : a.type === b.type;
}

/** With its byte order mark and line endings as they are; undefined when it is not UTF-8 text. */
export function textOf(state: FileState): string | undefined {
  if (state.type !== 'file' || state.bytes.includes(0)) return undefined;
  try {
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(state.bytes);
  } catch {
    return undefined;
  }
}

/** Turns `from` into `to`. `check` runs at the last moment before a file is replaced, and may throw. */
export function changeState(file: string, from: FileState, to: FileState, check: () => void): void {
  if (from.type !== 'file' || to.type !== 'file') check();
  if (from.type === 'folder') fs.rmdirSync(file);
  else if (from.type === 'link' || (from.type === 'file' && to.type !== 'file')) fs.unlinkSync(file);

  if (to.type === 'folder') {
    // The owner must be able to fill it, and the umask must not narrow a mode that it had.
    const mode = to.mode === undefined ? undefined : to.mode | 0o700;
    fs.mkdirSync(file, { mode });
    if (mode !== undefined) fs.chmodSync(file, mode);
  }
  if (to.type === 'link')
    fs.symlinkSync(
      to.target,
      file,
      fs.statSync(path.resolve(path.dirname(file), to.target), { throwIfNoEntry: false })?.isFile() ? 'file' : 'dir',
    );
  if (to.type === 'file')
    writeAtomically(file, to.bytes, from.type === 'file' ? check : undefined, to.mode ?? undefined);
}
