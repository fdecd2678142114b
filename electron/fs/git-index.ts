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

/** The entry of this name starts at `at` in the index. */
type Visit = (name: string, index: Buffer, at: number) => void;

function visitEntries(index: Buffer, hashBytes: number, visit: Visit): void {
  const version = index.readUInt32BE(4);
  if (index.toString('latin1', 0, 4) !== 'DIRC' || version < 2 || version > 4) throw new RangeError('Unknown index.');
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
    visit(version === 4 ? previous.toString() : index.toString('utf8', start, end), index, at);
    at = version === 4 ? end + 1 : at + ((end - at + 8) & ~7);
  }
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

/** The result is false if the index cannot be read. */
function visitIndex(root: string, visit: Visit): boolean {
  const folder = gitFolderOf(root);
  if (!folder) return true;
  try {
    const common = path.resolve(folder, String(readBytes(path.join(folder, 'commondir')) ?? '').trim());
    const hashBytes = /^\s*objectformat\s*=\s*sha256/im.test(String(readBytes(path.join(common, 'config')))) ? 32 : 20;
    // A split index keeps most of its names in a shared one.
    for (const name of fs.readdirSync(folder).filter((each) => /^(index|sharedindex\.[\da-f]+)$/.test(each))) {
      const bytes = readBytes(path.join(folder, name));
      if (bytes) visitEntries(bytes, hashBytes, visit);
    }
    return true;
  } catch {
    return false;
  }
}

/** The names start at the root. There are none outside Git, and the result is undefined if the index cannot be read. */
export function trackedNames(root: string): string[] | undefined {
  const names: string[] = [];
  return visitIndex(root, (name) => name && names.push(name)) ? names : undefined;
}

/** The test says whether a file still has the size and time that it had when Git found it to hold this blob. */
export function untouchedTest(root: string): (name: string, id: string) => boolean {
  const entries = new Map<string, [index: Buffer, at: number]>();
  return (name, id) => {
    if (entries.size === 0) visitIndex(root, (each, ...entry) => entries.set(each, entry));
    const [index, at = 0] = entries.get(name) ?? [];
    if (index?.toString('hex', at + STAT_BYTES, at + STAT_BYTES + id.length / 2) !== id) return false;
    const numberAt = (offset: number) => BigInt(index.readUInt32BE(at + offset));
    const timeAt = (offset: number) => numberAt(offset) * 1_000_000_000n + numberAt(offset + 4);
    try {
      const { mtimeNs, size } = fs.lstatSync(path.join(root, name), { bigint: true });
      const written = fs.statSync(path.join(gitFolderOf(root) ?? '', 'index'), { bigint: true }).mtimeNs;
      // A write in the same tick of the clock as the index's own would leave the time as it was.
      return mtimeNs === timeAt(8) && BigInt.asUintN(32, size) === numberAt(36) && mtimeNs < written;
    } catch {
      return false;
    }
  };
}
