// Each tool has one file that says how far each transcript was read, and what was counted in it. It is always replaced
// whole, so two processes cannot count anything twice, and losing it costs only time.
import fs from 'node:fs';
import path from 'node:path';
import { systemCode } from '../../shared/errors.ts';
import { writeAtomically } from '../fs/atomic-write.ts';
import { readUnlessDatabase } from '../fs/database-files.ts';
import { makeFolder } from '../fs/ownership.ts';
import { shortHash } from './transcript-facts.ts';
import type { TranscriptState } from './transcript-file.ts';

/** The key is a hash of the transcript's path. */
export type TranscriptStates = Map<string, TranscriptState>;

/**
 * What is kept holds only for the code that read it, and for the time zone in which its days were told. A bundle names
 * its chunks by their hashes, so its first file stands for all of them.
 */
export function cacheVersion(workerFile: string): string {
  const sourcesIn = (folder: string) => fs.readdirSync(folder).map((name) => path.join(folder, name));
  const files = workerFile.endsWith('.ts')
    ? ['..', '../../tools/usage'].flatMap((folder) => sourcesIn(path.join(workerFile, folder)))
    : [workerFile];
  const zone = ['2026-01-01', '2026-07-01'].map((day) => new Date(day).getTimezoneOffset());
  return shortHash([...zone, ...files.map((file) => fs.readFileSync(file, 'utf8'))].join('\n'));
}

/** The first line has the version and a hash of the second, so nothing in a damaged file is believed. */
export function loadCache(file: string, version: string): { states: TranscriptStates; isDamaged: boolean } {
  try {
    const text = readUnlessDatabase(file, fs.constants.O_RDONLY | (fs.constants.O_NONBLOCK ?? 0)).toString();
    const [head = '', body = ''] = text.split('\n');
    const saved: { version: string; hash: string } = JSON.parse(head);
    const isDamaged = saved.hash !== shortHash(body);
    return { states: new Map(isDamaged || saved.version !== version ? [] : JSON.parse(body)), isDamaged };
  } catch (error) {
    return { states: new Map(), isDamaged: !['ENOENT', 'ENOTDIR'].includes(systemCode(error) ?? '') };
  }
}

/** The result is false if the file could not be written. */
export function saveCache(file: string, version: string, states: TranscriptStates): boolean {
  const body = JSON.stringify([...states]);
  try {
    makeFolder(path.dirname(file), 0o700);
    const text = `${JSON.stringify({ version, hash: shortHash(body) })}\n${body}\n`;
    writeAtomically(file, text, undefined, 0o600, { setsMode: true, flushesNew: false });
    return true;
  } catch {
    return false;
  }
}
