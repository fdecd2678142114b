import fs from 'node:fs';
import { openUnlessDatabase } from './database-files.ts';
import { READ_FLAGS } from './read.ts';

const MAX_BYTES = 256 * 2 ** 20;

/** The result is undefined for anything but a plain file that can be read, and is no larger than this. */
export function readPlainFile(file: string, maxBytes = MAX_BYTES): Buffer | undefined {
  try {
    const { descriptor, stats } = openUnlessDatabase(file, READ_FLAGS);
    try {
      return stats.isFile() && stats.size <= maxBytes ? fs.readFileSync(descriptor) : undefined;
    } finally {
      fs.closeSync(descriptor);
    }
  } catch {
    return undefined;
  }
}
