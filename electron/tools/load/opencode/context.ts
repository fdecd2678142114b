// The parts of the loader share this state.
import type { EntryList, EntryName } from '../entries.ts';
import type { Failure, Files } from '../files.ts';
import type { LoadedEntry, Start } from '../loader.ts';
import type { Places } from './places.ts';

export interface Context {
  files: Files;
  start: Start;
  places: Places;
  list: EntryList;
  /** Each of these entries keeps OpenCode from starting. */
  fatal: LoadedEntry[];
  shown(file: string): string;
}

export function addFatal(context: Context, entry: EntryName, { message, line }: Omit<Failure, 'code'>): void {
  const reason = `OpenCode stops with an error until this is fixed. ${line ? `Line ${line}: ` : ''}${message}`;
  context.fatal.push(context.list.add({ ...entry, state: 'rejected', reason, line }));
}

/** A reason names a few files, and counts the rest. */
export function nameSome(names: readonly string[]): string {
  const shown = names.length > 3 ? [...names.slice(0, 2), `${names.length - 2} more`] : names;
  return shown.length > 1 ? `${shown.slice(0, -1).join(', ')} and ${shown.at(-1)}` : shown.join();
}
