// A marker stands beside a journal record while its change is being written. Every command looks for those that a
// killed process left, so this file imports next to nothing.
import fs from 'node:fs';
import path from 'node:path';
import { systemCode } from '../../../shared/errors.ts';

export const journalFolderOf = (home: string) => path.join(home, 'journal');

export interface IncompleteChange {
  id: string;
  title: string;
}

export interface Marker {
  title: string;
  /** The ID names the process that is writing, and is absent once that has given up. */
  pid?: number;
  at: number;
}

/** No change takes longer, so a process that has the ID by then is another. */
const LONGEST_WRITE_MS = 10 * 60_000;

function isBeingWritten({ pid, at }: Marker): boolean {
  // A change is written without a pause, so this process cannot be in the middle of one.
  if (!pid || pid === process.pid || Date.now() - at > LONGEST_WRITE_MS) return false;
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return systemCode(error) === 'EPERM';
  }
}

/** These changes were cut short, and the user has neither undone nor dismissed them. */
export function findIncompleteChanges(home: string): IncompleteChange[] {
  const folder = journalFolderOf(home);
  const attempt = <T>(read: () => T[]): T[] => {
    try {
      return read();
    } catch {
      // There is no journal, or another process has just finished its change.
      return [];
    }
  };
  return attempt(() => fs.readdirSync(folder))
    .filter((name) => name.endsWith('.incomplete'))
    .flatMap((name) =>
      attempt(() => {
        const marker: Marker = JSON.parse(fs.readFileSync(path.join(folder, name), 'utf8'));
        return isBeingWritten(marker) ? [] : [{ id: path.parse(name).name, title: marker.title }];
      }),
    );
}
