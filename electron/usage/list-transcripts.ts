import fs from 'node:fs';
import path from 'node:path';
import { systemCode } from '../../shared/errors.ts';
import type { TranscriptFormat } from '../tools/usage/transcript.ts';
import type { FileStats } from './transcript-file.ts';

export interface ListedTranscript extends FileStats {
  file: string;
  mtimeMs: number;
}

/** The reason is a system's error code, or a few words. */
export interface Unreadable {
  file: string;
  reason: string;
}

export const unreadable = (file: string, error: unknown): Unreadable => ({
  file,
  reason: systemCode(error) ?? 'not a transcript',
});

/** No file is opened. Links are followed, and a folder that has several names is listed under the first. */
export function listTranscripts(folders: string[], format: TranscriptFormat) {
  const transcripts: ListedTranscript[] = [];
  const failures: Unreadable[] = [];
  const listed = new Set<string>();

  function list(folder: string, prefix: string): void {
    const real = fs.realpathSync.native(folder);
    if (listed.has(real)) return;
    listed.add(real);
    for (const entry of fs.readdirSync(folder, { withFileTypes: true })) {
      const name = prefix + entry.name;
      const isTranscript = format.isTranscript(name);
      if (entry.isFile() && !isTranscript) continue;
      const file = path.join(folder, entry.name);
      try {
        const stats = entry.isDirectory() ? undefined : fs.statSync(file);
        if (!stats || stats.isDirectory()) list(file, `${name}/`);
        else if (isTranscript && !stats.isFile()) failures.push({ file, reason: 'not a file' });
        else if (isTranscript)
          transcripts.push({ file, ino: stats.ino, size: stats.size, ctimeMs: stats.ctimeMs, mtimeMs: stats.mtimeMs });
      } catch (error) {
        if (isTranscript || entry.isDirectory()) failures.push(unreadable(file, error));
      }
    }
  }

  for (const folder of folders) {
    try {
      list(folder, '');
    } catch (error) {
      if (!['ENOENT', 'ENOTDIR'].includes(systemCode(error) ?? '')) failures.push(unreadable(folder, error));
    }
  }
  return { transcripts, failures };
}
