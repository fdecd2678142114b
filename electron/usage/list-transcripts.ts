import fs from 'node:fs';
import path from 'node:path';
import { getSystemErrorMap } from 'node:util';
import { systemCode } from '../../shared/errors.ts';
import type { TranscriptFormat } from '../tools/usage/transcript.ts';
import type { FileStats } from './transcript-file.ts';

export interface ListedTranscript extends FileStats {
  file: string;
  mtimeMs: number;
}

export interface Unreadable {
  file: string;
  reason: string;
}

export function unreadable(file: string, error: unknown): Unreadable {
  const known = [...getSystemErrorMap().values()].find(([code]) => code === systemCode(error));
  return { file, reason: known?.[1] ?? 'not a transcript' };
}

/** Codex can be set to compress its older transcripts. They are listed, so that the user hears that they are not read. */
export const COMPRESSED = /\.zst$/;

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
      const isTranscript = format.isTranscript(name.replace(COMPRESSED, ''));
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
