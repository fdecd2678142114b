// A skill's files, as they were installed, are kept in one private file. It is only a cache.
import * as z from 'zod';
import { bytesOf, readState } from '../editing/plan/file-state.ts';
import { originalFileOf } from '../editing/skill-originals.ts';
import { type LockEntry, sourceHashOf } from '../tools/skills-lock.ts';
import type { SkillContext } from './context.ts';
import { installedHashOf } from './hashes.ts';
import type { SkillFile, SkillFiles } from './skill-files.ts';
import type { FetchedSkill } from './source/index.ts';

/** A larger skill does without, since the journal would keep a second copy at each update. */
const MAX_BYTES = 32 * 1024 * 1024;

/** The head is the file's first line. The contents follow it, one after another. */
const headSchema = z.object({
  installedHash: z.string(),
  sourceHashes: z.array(z.string()),
  files: z.array(z.object({ name: z.string(), size: z.number(), isExecutable: z.boolean() })),
});

export interface Original {
  files: SkillFiles;
  installedHash: string;
  /** A lock may know this version by any of these hashes. */
  sourceHashes: string[];
}

/** The entry's own hash is kept too, since it may have been taken on another system. */
export function originalOf({ files, computedHash, treeId }: FetchedSkill, entry?: LockEntry): Original {
  const sourceHashes = [computedHash, treeId, entry && sourceHashOf(entry)].flatMap((each) => each ?? []);
  return { files, installedHash: installedHashOf(files), sourceHashes };
}

const fileFor = ({ input, layer }: SkillContext, folder: string) =>
  originalFileOf(input.resolution.config, layer, folder);

/** The result is the version that this machine last installed there, which need not be the one that the lock names. */
export function readOriginal(context: SkillContext, folder: string): Original | null {
  try {
    const state = readState(fileFor(context, folder));
    if (state.type !== 'file') return null;
    const saved = bytesOf(state);
    let end = saved.indexOf('\n') + 1;
    const head = headSchema.parse(JSON.parse(saved.toString('utf8', 0, end)));
    const files = new Map<string, SkillFile>();
    for (const { name, size, isExecutable } of head.files) {
      files.set(name, { bytes: saved.subarray(end, end + size), isExecutable });
      end += size;
    }
    return installedHashOf(files) === head.installedHash ? { ...head, files } : null;
  } catch {
    return null;
  }
}

/** Null removes the original. */
export function saveOriginal(context: SkillContext, folder: string, original: Original | null): void {
  const files = [...(original?.files ?? [])].map(([name, file]) => ({ name, size: file.bytes.length, ...file }));
  const fits = files.reduce((sum, { size }) => sum + size, 0) <= MAX_BYTES;
  const head = original && fits && JSON.stringify(headSchema.parse({ ...original, files }));
  const saved = head ? Buffer.concat([Buffer.from(`${head}\n`), ...files.map(({ bytes }) => bytes)]) : null;
  context.builder.writePrivate(fileFor(context, folder), saved);
}
