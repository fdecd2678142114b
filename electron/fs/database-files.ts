// Closing any descriptor of a file drops every POSIX lock that the process holds on it. SQLite then takes itself for
// the only writer, and the database is corrupted. So nothing but SQLite may open these files, under any name.
import fs from 'node:fs';
import { DotdeckError } from '../../shared/errors.ts';

type Identity = Pick<fs.Stats, 'dev' | 'ino'>;

/** A database that this process uses, with the identities of its files while it is open. */
export interface ReservedDatabase {
  file: string;
  opened?: readonly string[];
}

const reserved = new Set<ReservedDatabase>();

const keyOf = ({ dev, ino }: Identity) => `${dev}:${ino}`;

/** The database, its write-ahead log and the log's index. */
export const filesOfDatabase = (file: string) => [file, `${file}-wal`, `${file}-shm`];

/** The identity of each of those files as it is now; empty for one that is not there. */
export function identitiesOf(database: string): string[] {
  return filesOfDatabase(database).map((file) => {
    try {
      const stats = fs.statSync(file, { throwIfNoEntry: false });
      return stats ? keyOf(stats) : '';
    } catch {
      return '';
    }
  });
}

/** Keeps readers away from a database until the returned function is called. */
export function reserveDatabase(database: ReservedDatabase): () => void {
  reserved.add(database);
  return () => void reserved.delete(database);
}

/** Ask with the result of `stat`, before the file is opened. A hard link has the same identity. */
export function isDatabaseFile(stats: Identity): boolean {
  for (const { file, opened } of reserved) if ((opened ?? identitiesOf(file)).includes(keyOf(stats))) return true;
  return false;
}

export class DatabaseFileError extends DotdeckError {
  constructor(file: string) {
    super('database_file', `${file} is Dotdeck's own database, which is never opened as a file.`);
  }
}

/** Opens a file whose name came from a user, a repository or a model. Throws `DatabaseFileError` for a database. */
export function openUnlessDatabase(
  file: string,
  flags: number,
  open: (file: string, flags: number) => number = fs.openSync,
): { descriptor: number; stats: fs.Stats } {
  if (reserved.size > 0 && isDatabaseFile(fs.statSync(file))) throw new DatabaseFileError(file);
  const descriptor = open(file, flags);
  const stats = fs.fstatSync(descriptor);
  // The name was swapped after the check. The descriptor stays open, because closing it is what does the harm.
  if (isDatabaseFile(stats)) throw new DatabaseFileError(file);
  return { descriptor, stats };
}
