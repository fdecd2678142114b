import type { SyncedEntry } from '../entries.ts';

/** A syncer imports and exports one kind, for one tool in one scope. Whatever it writes goes into the context's plan. */
export interface KindSyncer<Entry extends SyncedEntry = SyncedEntry> {
  copies: Copy<Entry>[];
  /** Each message names one of the tool's files that cannot be read, and says why. */
  problems: string[];
  /**
   * An entry that has no form in the tool throws an `UntranslatableError`, and one whose place cannot be read throws a
   * `DotdeckError`.
   */
  targetOf(entry: Entry): ExportTarget;
}

/** A copy is one server, agent, skill or file of instructions as the tool has it, whoever wrote it. */
export interface Copy<Entry extends SyncedEntry = SyncedEntry> {
  id: string;
  spelling: string;
  path: string;
  /** The fingerprint covers the part that an export would replace. */
  fingerprint(): string;
  /** Additions are keys or comments that Dotdeck did not write, which a removal would take with it. */
  hasAdditions?(): boolean;
  remove(): void;
  /** The result is undefined when the copy has nothing to import. One that has no form here throws an `UntranslatableError`. */
  toImportable(): Importable<Entry> | undefined;
}

/** An importable is a copy that has been translated for the `.agents` folder. */
export interface Importable<Entry extends SyncedEntry = SyncedEntry> {
  summary: string;
  dropped: string[];
  isSameAs(entry: Entry): boolean;
  /** The check throws if a part cannot be copied. It has to read every file, so a listing does not make it. */
  assertCopyable?(): void;
  /** The copy is added to the `.agents` folder under this name, or takes the place of the entry that is `replaced`. */
  write(spelling: string, replaced?: Entry): void;
}

/** A target is where one of Dotdeck's entries goes in a tool, with what is there now. */
export interface ExportTarget {
  path: string;
  /** `native` means that the tool reads the entry's own file. */
  match: 'native' | 'same' | 'different' | 'absent';
  /** The fingerprint is of what is there now. It is left out if an export would replace something that was added by hand. */
  fingerprint?: string;
  dropped: string[];
  /** This sentence is shown in place of the usual one for the match. */
  detail?: string;
  /** The result is the fingerprint of what was written. */
  write(): string;
}
