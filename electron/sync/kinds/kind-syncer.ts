import type { SyncedEntry } from '../entries.ts';
import type { Verdict } from '../loading.ts';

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

/** A copy is one entry as the tool has it, whoever wrote it. */
export interface Copy<Entry extends SyncedEntry = SyncedEntry> {
  id: string;
  spelling: string;
  path: string;
  /**
   * The fingerprint covers the part that an export would replace. It goes into the lock, so it is the same on every
   * machine, covers no secret, and cannot be guessed without the content. A copy with none is never Dotdeck's.
   */
  fingerprint(): string | undefined;
  /** Additions are keys, comments or secrets that Dotdeck did not write, which a removal would take with it. */
  hasAdditions?(): boolean;
  remove(): void;
  /** The result is undefined when the copy has nothing to import. One that has no form here throws an `UntranslatableError`. */
  toImportable(): Importable<Entry> | undefined;
}

/** An importable is a copy that has been translated for the `.agents` folder. */
export interface Importable<Entry extends SyncedEntry = SyncedEntry> {
  summary: string;
  dropped: string[];
  /** Adopt leaves the copy where it is, for this reason. An import that names its tool still takes it. */
  whyNotAdopted?: string;
  isSameAs(entry: Entry): boolean;
  /** The check throws if a part cannot be copied. It has to read every file, so a listing does not make it. */
  assertCopyable?(): void;
  /** The copy is added to the `.agents` folder under this name, or takes the place of the entry that is `replaced`. */
  write(spelling: string, replaced?: Entry): void;
  /** The result is what a Markdown file of `.agents` with this text would say once replaced. A merge needs it. */
  applyTo?(text: string): string;
}

/** A target is where one of Dotdeck's entries goes in a tool, with what is there now. */
export interface ExportTarget {
  path: string;
  /**
   * `native` means that the tool reads the entry's own file. `elsewhere` means that it reads a copy that is exported for
   * another tool, at `path`, so that one of its own would be a second.
   */
  match: 'native' | 'elsewhere' | 'same' | 'different' | 'absent';
  /** The fingerprint is of what is there now. It is left out if an export would replace something that was added by hand. */
  fingerprint?: string;
  /** The copy would have this fingerprint once written. It changes when the entry does, which tells which side changed. */
  wanted: string;
  dropped: string[];
  /** This sentence is shown in place of the usual one for the match. */
  detail?: string;
  /** The loaders list no entry of its kind for the copy, so the syncer says itself what the tool makes of it. */
  verdict?(): Verdict | undefined;
  write(): void;
  /** Adopt writes this copy although it is the same, as when a link can take the place of a folder. */
  isRedundant?: boolean;
}
