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
