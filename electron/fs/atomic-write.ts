import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { DotdeckError, systemCode } from '../errors.ts';

/**
 * Replaces a file's content in one step, or leaves it as it was. A link stays a link and the mode is kept.
 * `beforeSwap` runs at the last moment, and may throw to call the write off. `newMode` is for a new file.
 */
export function writeAtomically(
  file: string,
  content: string | Uint8Array,
  beforeSwap = () => {},
  newMode?: number,
): void {
  const exists = fs.lstatSync(file, { throwIfNoEntry: false }) !== undefined;
  const temporary = (target: string) => path.join(path.dirname(target), `.dotdeck-${randomUUID()}.tmp`);
  let draft: string | undefined;
  try {
    const target = exists ? fs.realpathSync(file) : file;
    // A rename would replace even a file that its owner has made read-only.
    if (exists) fs.accessSync(target, fs.constants.W_OK);
    const mode = exists ? fs.statSync(target).mode & 0o7777 : newMode;
    draft = temporary(target);
    fs.writeFileSync(draft, content, { flag: 'wx', flush: true, mode });
    if (mode !== undefined) fs.chmodSync(draft, mode);
    beforeSwap();
    fs.renameSync(draft, target);
  } catch (error) {
    if (draft) fs.rmSync(draft, { force: true });
    if (error instanceof DotdeckError) throw error;
    throw new DotdeckError('io_error', `${file} could not be written (${systemCode(error)}), and is as it was.`);
  }
}
