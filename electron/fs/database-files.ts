// Closing any descriptor of a file drops every POSIX lock that the process holds on it. SQLite then takes itself for
// the only writer, and the database is corrupted. So nothing but SQLite may open these files, under any name.
import fs from 'node:fs';
import { DotdeckError } from '../../shared/errors.ts';

type Identity = Pick<fs.Stats, 'dev' | 'ino'>;

/** This process uses the database. `opened` holds the identities of its files while it is open. */
export interface ReservedDatabase {
  file: string;
  opened?: readonly string[];
}

const reserved = new Set<ReservedDatabase>();

const keyOf = ({ dev, ino }: Identity) => `${dev}:${ino}`;

/** The files are the database, its write-ahead log and the log's index. */
export const filesOfDatabase = (file: string) => [file, `${file}-wal`, `${file}-shm`];

/** Each of those files has its identity as it is now, which is empty for one that is not there. */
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

/** Readers are kept away from the database until the returned function is called. */
export function reserveDatabase(database: ReservedDatabase): () => void {
  reserved.add(database);
  return () => void reserved.delete(database);
}

/** The stats must come from `stat`, before the file is opened. A hard link has the same identity. */
export function isDatabaseFile(stats: Identity): boolean {
  for (const { file, opened } of reserved) if ((opened ?? identitiesOf(file)).includes(keyOf(stats))) return true;
  return false;
}

export class DatabaseFileError extends DotdeckError {
  constructor(file: string) {
    super('database_file', `${file} is Dotdeck's own database, which is never opened as a file.`);
  }
}

/** A name that came from a user, a repository or a model may lead to a database, which throws a `DatabaseFileError`. */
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

export function readUnlessDatabase(file: string, flags = fs.constants.O_RDONLY): Buffer {
  const { descriptor } = openUnlessDatabase(file, flags);
  try {
    return fs.readFileSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}
