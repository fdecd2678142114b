import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { DotdeckError, systemCode } from '../../shared/errors.ts';
import { DatabaseFileError, isDatabaseFile, openUnlessDatabase } from './database-files.ts';
import { adoptFolderOwner } from './ownership.ts';

/** A function gives the content in pieces, so that a large file is never in memory whole. */
export type Content = string | Uint8Array | (() => Iterable<Uint8Array>);

/** A write uses a file of such a name, which only a killed process leaves behind. */
export const isTemporaryName = (name: string) => /^\.dotdeck-[\da-f-]{36}\.tmp$/.test(name);

function withDescriptor(descriptor: number, work: (descriptor: number) => void): void {
  try {
    work(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

/** The result is false if this user may not give a file that owner and group. */
function copyOwner(descriptor: number, { uid, gid }: fs.Stats): boolean {
  const now = fs.fstatSync(descriptor);
  try {
    if (now.uid !== uid || now.gid !== gid) fs.fchownSync(descriptor, uid, gid);
    return true;
  } catch {
    return false;
  }
}

function writeAt(descriptor: number, bytes: Buffer, start: number): void {
  for (let at = start; at < bytes.length; ) at += fs.writeSync(descriptor, bytes, at, bytes.length - at, at);
}

/** The content of `temporary` goes into the file that is there, so that its other names, owner and group stay. */
function overwrite(target: string, temporary: string, mode: number | undefined): void {
  const bytes = fs.readFileSync(temporary);
  withDescriptor(openUnlessDatabase(target, fs.constants.O_RDWR).descriptor, (descriptor) => {
    const old = fs.readFileSync(descriptor);
    if (mode !== undefined) fs.fchmodSync(descriptor, mode);
    try {
      // The file grows first, so that a full disk is met before any old byte is touched.
      writeAt(descriptor, bytes, old.length);
      writeAt(descriptor, bytes.subarray(0, old.length), 0);
      fs.ftruncateSync(descriptor, bytes.length);
      fs.fsyncSync(descriptor);
    } catch (error) {
      try {
        fs.ftruncateSync(descriptor, old.length);
        writeAt(descriptor, old, 0);
      } catch {
        throw new DotdeckError(
          'io_error',
          `${target} could not be written (${systemCode(error)}), and may be damaged.`,
        );
      }
      throw error;
    }
  });
}

/**
 * A file gets all of its new content, or stays as it was. Links of both kinds, the mode, the owner and the group are
 * kept. A rename does it in one step; a file whose hard links or owner a rename would lose is written in place.
 * `beforeSwap` runs at the last moment, and may throw to call the write off. `newMode` is for a new file and, with
 * `setsMode`, also for one that is there. Without `flushesNew`, a power cut can leave a new file empty.
 */
export function writeAtomically(
  file: string,
  content: Content,
  beforeSwap = () => {},
  newMode?: number,
  { setsMode = false, flushesNew = true } = {},
): void {
  const exists = fs.lstatSync(file, { throwIfNoEntry: false }) !== undefined;
  let temporary: string | undefined;
  try {
    const target = exists ? fs.realpathSync(file) : file;
    const old = exists ? fs.statSync(target) : undefined;
    if (old && isDatabaseFile(old)) throw new DatabaseFileError(file);
    // A rename would replace even a file that its owner has made read-only.
    if (old) fs.accessSync(target, fs.constants.W_OK);
    const oldMode = old && old.mode & 0o7777;
    const mode = setsMode ? newMode : (oldMode ?? newMode);
    let canRename = !old || old.nlink <= 1;
    temporary = path.join(path.dirname(target), `.dotdeck-${randomUUID()}.tmp`);
    withDescriptor(fs.openSync(temporary, 'wx', mode === undefined ? undefined : 0o600), (descriptor) => {
      for (const piece of typeof content === 'function' ? content() : [content]) fs.writeFileSync(descriptor, piece);
      if (old) canRename &&= copyOwner(descriptor, old);
      else adoptFolderOwner(target, descriptor);
      if (canRename && mode !== undefined) fs.fchmodSync(descriptor, mode);
      if (old || flushesNew) fs.fsyncSync(descriptor);
    });
    beforeSwap();
    if (canRename) {
      fs.renameSync(temporary, target);
      temporary = undefined;
    } else overwrite(target, temporary, mode === oldMode ? undefined : mode);
  } catch (error) {
    if (error instanceof DotdeckError) throw error;
    throw new DotdeckError('io_error', `${file} could not be written (${systemCode(error)}), and is unchanged.`);
  } finally {
    if (temporary && fs.existsSync(temporary)) fs.rmSync(temporary, { force: true });
  }
}
