// A loader collects its answer in this list.
import type { FolderTrust } from '../../../shared/inspection.ts';
import type { Failure } from './files.ts';
import type { Finding, Loaded, LoadedEntry } from './loader.ts';

export type EntryName = Pick<LoadedEntry, 'kind' | 'id' | 'path'> & Partial<LoadedEntry>;

export const ASSUMED_TRUST = { isTrusted: true, reason: 'The folder is assumed to be trusted.' } satisfies FolderTrust;

export class EntryList {
  readonly entries: LoadedEntry[] = [];
  readonly findings: Finding[] = [];
  readonly #toolName: string;

  constructor(toolName: string) {
    this.#toolName = toolName;
  }

  /** The entry is returned, since a later one may still change its state. */
  add(entry: LoadedEntry): LoadedEntry {
    this.entries.push(entry);
    return entry;
  }

  /**
   * A file that does not parse is rejected, and the reason says where. One that Dotdeck would not open, or could not
   * take for its size or encoding, keeps the state that its place gives it: the tool has no such limits.
   */
  addUnread(entry: EntryName, { code, message, line }: Failure): LoadedEntry {
    if (code === 'parse_error' || code === 'not_regular_file') {
      const reason = `${this.#toolName} cannot use this file. ${line ? `Line ${line}: ` : ''}${message}`;
      return this.add({ ...entry, state: 'rejected', reason, line });
    }
    const reason =
      code === 'outside'
        ? `${message} ${this.#toolName} has no such limit.`
        : `${this.#toolName} looks here, but Dotdeck cannot tell what it makes of the file. ${message}`;
    return this.add({ state: 'loaded', ...entry, reason, isUnopened: true });
  }

  find(finding: Finding): void {
    this.findings.push(finding);
  }

  finish(trust: FolderTrust): Loaded {
    return { entries: this.entries, findings: this.findings, trust };
  }
}
