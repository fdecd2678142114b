import type { SyncedEntry } from '../entries.ts';
import type { Verdict } from '../loading.ts';

/**
 * A syncer imports and exports one kind, for one tool in one scope. It reads the tool's files as the plan so far leaves
 * them, so a new one is made after the plan has changed. It writes only to the context's plan, or its `pendingEdits`.
 */
export interface KindSyncer<Entry extends SyncedEntry = SyncedEntry> {
  /** Several may have one ID. An export compares the first, and an import takes the first that offers something. */
  copies: Copy<Entry>[];
  /** Each message names one of the tool's files that cannot be read, and says why. */
  problems: string[];
  /**
   * The entry may be disabled, broken or not approved, which is for the caller to weigh. One that has no form in the tool
   * throws an `UntranslatableError`, or a `LostLimitError` if an earlier copy must go too. One whose place cannot be
   * read throws a `DotdeckError`.
   */
  targetOf(entry: Entry): ExportTarget;
}

/** A copy is one entry as the tool has it, whoever wrote it. */
export interface Copy<Entry extends SyncedEntry = SyncedEntry> {
  id: string;
  /** This is the name as the tool writes it, of which `id` is the normal form. */
  spelling: string;
  /** The path is a file, which may hold other copies too, or a skill's folder or link. */
  path: string;
  /**
   * The fingerprint covers the part that an export would replace. It goes into the lock, so it is the same on every
   * machine, covers no secret, and cannot be guessed without the content, except for a skill's link, which is named by
   * where it leads. A copy with none is never Dotdeck's.
   */
  fingerprint(): string | undefined;
  /** Additions are keys, comments or secrets that Dotdeck did not write, which a removal would take with it. */
  hasAdditions?(): boolean;
  /** The caller asks this only of a copy that has a record. */
  remove(): void;
  /**
   * The result is undefined when the copy has nothing to import. One that has no form in `.agents` throws an
   * `UntranslatableError`, and one that cannot be read a `DotdeckError`.
   */
  toImportable(): Importable<Entry> | undefined;
}

/** An importable is a copy that has been translated for the `.agents` folder. */
export interface Importable<Entry extends SyncedEntry = SyncedEntry> {
  summary: string;
  /** These keys or features of the copy do not come into `.agents`. */
  dropped: string[];
  /** Adopt leaves the copy where it is, for this reason. An import that names its tool still takes it. */
  whyNotAdopted?: string;
  /** The result is true if the copy adds nothing to the entry, so that it is not offered. */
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
   * - `native`: the tool reads the entry's own file.
   * - `elsewhere`: it gets the entry from another file, at `path`, so a copy of its own would be a second.
   * - `same`: the copy says what the entry does, in whatever spelling.
   * - `different`: it says something else. An export asks first, unless `fingerprint` is the recorded one or the copy is
   *   an empty file that has a record.
   * - `absent`: a write loses nothing, usually since there is no copy.
   */
  match: 'native' | 'elsewhere' | 'same' | 'different' | 'absent';
  /** The fingerprint is of what is there now. It is left out where the copy must not count as Dotdeck's. */
  fingerprint?: string;
  /** The copy would have this fingerprint once written. It changes when the entry does, which tells which side changed. */
  wanted: string;
  /** These keys or features are not carried between the entry and this copy. */
  dropped: string[];
  /** This sentence is shown in place of the usual one for the match. */
  detail?: string;
  /** This sentence names the tools of a server that are switched off, and that the tool offers all the same. */
  stillOffered?: string;
  /** This says what the tool makes of the copy, in place of the loaders' verdict. Undefined means that it loads. */
  verdict?(): Verdict | undefined;
  /** The caller records `wanted` afterwards. It never asks this of a `native` or `elsewhere` target. */
  write(): void;
  /** Adopt writes this copy although it is the same, as when a link can take the place of a folder. */
  isRedundant?: boolean;
}
