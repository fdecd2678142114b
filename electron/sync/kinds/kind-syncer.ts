import path from 'node:path';
import { DotdeckError } from '../../../shared/errors.ts';
import { quote, ReadError } from '../../base/diagnostics.ts';
import { readState, textOf } from '../../editing/plan/file-state.ts';
import { toPlainText } from '../../formats/line-endings.ts';
import { Untranslatable } from '../adapter.ts';
import type { SyncContext, SyncedEntry } from '../context.ts';
import { json } from '../syntax.ts';

/** What a tool holds of one kind in one scope. Whatever writes does so in the site's draft. */
export interface KindSyncer<Entry extends SyncedEntry = SyncedEntry> {
  copies: Copy<Entry>[];
  /** Its files that cannot be read, each with why. */
  problems: string[];
  /** Throws `Untranslatable`, or a `DotdeckError` if the place where it would go cannot be read. */
  targetOf(entry: Entry): Target;
}

/** One item as the tool has it. */
export interface Copy<Entry extends SyncedEntry = SyncedEntry> {
  id: string;
  spelling: string;
  path: string;
  /** Of the part that an export would replace. */
  fingerprint(): string;
  /** Whether it holds keys or comments that Dotdeck did not write, which a removal would take with it. */
  hasAdditions?(): boolean;
  remove(): void;
  /** Undefined when there is nothing in it to import. Throws `Untranslatable`. */
  offer(): Offer<Entry> | undefined;
}

export interface Offer<Entry extends SyncedEntry = SyncedEntry> {
  summary: string;
  dropped: string[];
  isSameAs(entry: Entry): boolean;
  /** Throws if some of it cannot be copied. That takes reading all of it, so a listing does not ask. */
  assertWhole?(): void;
  /** Adds it to the `.agents` folder under this name, or puts it in place of an entry there. */
  write(spelling: string, replaced?: Entry): void;
}

/** Where one of Dotdeck's entries goes in a tool. */
export interface Target {
  path: string;
  /** `native`: the tool reads the entry's own file. */
  match: 'native' | 'same' | 'different' | 'absent';
  /** Of what is there now. */
  found?: string;
  dropped: string[];
  /** Says more than the state does. */
  detail?: string;
  /** Gives the fingerprint of what it wrote. */
  write(): string;
}

/** For a kind that the tool lacks. */
export function emptyShelf(why: string): KindSyncer {
  return {
    copies: [],
    problems: [],
    targetOf() {
      throw new Untranslatable(why);
    },
  };
}

/** Names the file in whatever `work` finds wrong with it. */
export function inFile<T>(file: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (error instanceof Untranslatable) throw new DotdeckError('invalid_value', `${file}: ${error.message}`);
    if (error instanceof ReadError)
      throw new DotdeckError(error.code, `${file}: Line ${error.at.line}: ${error.message}`);
    if (!(error instanceof DotdeckError) || error.message.includes(file)) throw error;
    throw new DotdeckError(error.code, `${file}: ${error.message}`);
  }
}

/** What each file gives, and why the others give nothing. */
export function readEach<T>(files: readonly string[], read: (file: string) => T[]) {
  const failures = new Map<string, DotdeckError>();
  const found = files.flatMap((file) => {
    try {
      return inFile(file, () => read(file));
    } catch (error) {
      if (!(error instanceof DotdeckError)) throw error;
      failures.set(file, error);
      return [];
    }
  });
  return { found, failures, problems: [...failures.values()].map(({ message }) => message) };
}

/** Outside the draft, which in a workspace can reach none of the user's files. */
export function usersText({ resolution }: SyncContext, file: string): string | undefined {
  const state = readState(resolution.scan.disk.realPath(file) ?? file);
  const text = textOf(state);
  if (state.type === 'file' && text === undefined) throw new DotdeckError('parse_error', 'It is not UTF-8 text.');
  return text;
}

export const readSettings = (site: SyncContext, files: readonly string[] = []) =>
  readEach(files, (file) => [json.parse(usersText(site, file) ?? '')]);

const MAX_DEPTH = 4;

/** The files that match, in a folder and below it. None is opened, so a bad one hides no other. */
export function filesIn(site: SyncContext, folder: string, pattern: RegExp, depth = 1): string[] {
  const names = site.draft.list(folder).filter((name) => !/^(?:\.|readme\.)/i.test(name));
  return names.flatMap((name) => {
    const at = path.join(folder, name);
    if (pattern.test(name)) return at;
    return depth < MAX_DEPTH ? readEach([at], () => filesIn(site, at, pattern, depth + 1)).found : [];
  });
}

/** Changes a text file as if it were clean. It keeps its byte order mark and line endings. */
export function editText({ draft }: SyncContext, file: string, change: (text: string) => string): void {
  const before = draft.readText(file) ?? '';
  const mark = before.startsWith('\ufeff') ? '\ufeff' : '';
  // Mixed endings are left as they are.
  const isCrlf = before.includes('\r\n') && !/(?<!\r)\n/.test(before);
  const after = change(isCrlf ? toPlainText(before) : before.slice(mark.length));
  draft.writeText(file, mark + (isCrlf ? after.replaceAll('\n', '\r\n') : after));
}

/** A name from a file, or from the user, becomes a folder's. */
export function assertFileName(name: string): void {
  if (/^\.|^\s*$|[/\\\p{Cc}]/u.test(name) || Buffer.byteLength(name) > 240)
    throw new Untranslatable(
      `${quote(name)} cannot name a folder: it is too long, starts with a dot or holds a slash.`,
    );
}
