// This file lists the names that Git tracks, from its index. Git itself is not asked, since a clone's settings can make
// it run programs. The format is that of gitformat-index(5).
import fs from 'node:fs';
import path from 'node:path';
import { openUnlessDatabase } from './database-files.ts';

const MAX_INDEX_BYTES = 512 * 2 ** 20;
const HEADER_BYTES = 12;
/** An entry starts with ten numbers of four bytes, which are followed by its object's hash. */
const STAT_BYTES = 40;
const HAS_MORE_FLAGS = 0x4000;

/** The result is undefined where nothing is, and the function throws for anything but a plain file. */
function readBytes(file: string): Buffer | undefined {
  if (!fs.existsSync(file)) return undefined;
  const { descriptor, stats } = openUnlessDatabase(file, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
  try {
    if (!stats.isFile() || stats.size > MAX_INDEX_BYTES) throw new RangeError(`${file} is no file of Git's.`);
    return fs.readFileSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

function namesIn(index: Buffer, hashBytes: number): string[] {
  const version = index.readUInt32BE(4);
  if (index.toString('latin1', 0, 4) !== 'DIRC' || version < 2 || version > 4) throw new RangeError('Unknown index.');
  const names: string[] = [];
  let previous: Buffer = Buffer.alloc(0);
  for (let [at, left] = [HEADER_BYTES, index.readUInt32BE(8)]; left > 0; left -= 1) {
    const flagsAt = at + STAT_BYTES + hashBytes;
    let start = flagsAt + (index.readUInt16BE(flagsAt) & HAS_MORE_FLAGS ? 4 : 2);
    // Version 4 says how many bytes of the previous name to drop, and then gives the rest.
    let dropped = -1;
    for (let byte = 0x80; version === 4 && byte & 0x80; start += 1) {
      byte = index.readUInt8(start);
      dropped = (dropped + 1) * 0x80 + (byte & 0x7f);
    }
    const end = index.indexOf(0, start);
    if (end === -1) throw new RangeError('The index is cut short.');
    if (version === 4)
      previous = Buffer.concat([previous.subarray(0, previous.length - dropped), index.subarray(start, end)]);
    names.push(version === 4 ? previous.toString() : index.toString('utf8', start, end));
    at = version === 4 ? end + 1 : at + ((end - at + 8) & ~7);
  }
  return names;
}

/** A worktree or a submodule names its Git folder in a file. */
export function gitFolderOf(root: string): string | undefined {
  try {
    const at = path.join(root, '.git');
    if (fs.statSync(at).isDirectory()) return at;
    const named = /^gitdir: (.+)/.exec(String(readBytes(at)))?.[1];
    return named && fs.existsSync(path.resolve(root, named)) ? path.resolve(root, named) : undefined;
  } catch {
    return undefined;
  }
}

/** The names start at the root. There are none outside Git, and the result is undefined if the index cannot be read. */
export function trackedNames(root: string): string[] | undefined {
  const folder = gitFolderOf(root);
  if (!folder) return [];
  try {
    const common = path.resolve(folder, String(readBytes(path.join(folder, 'commondir')) ?? '').trim());
    const hashBytes = /^\s*objectformat\s*=\s*sha256/im.test(String(readBytes(path.join(common, 'config')))) ? 32 : 20;
    // A split index keeps most of its names in a shared one.
    const indexes = fs.readdirSync(folder).filter((name) => /^(index|sharedindex\.[\da-f]+)$/.test(name));
    return indexes.flatMap((name) => {
      const bytes = readBytes(path.join(folder, name));
      return bytes ? namesIn(bytes, hashBytes).filter(Boolean) : [];
    });
  } catch {
    return undefined;
  }
}
