// This file collects the files that one item or one script names, within the audit's limits.
import path from 'node:path';
import { isInside } from '../../../fs/confinement.ts';
import { isPrivateFile } from '../../../tools/sensitive-files.ts';
import { locate, namesIn, readStart } from '../../file-hashes.ts';
import { FoundScripts } from '../../found-scripts.ts';
import type { Language } from '../commands/programs.ts';

export const MAX_NAMED_FILES = 1000;
/** A step is one look at the disk, one word, or a short stretch of text. */
export const MAX_COST = 50_000;
const MAX_INDEX_BYTES = 64 * 2 ** 20;
export const INSTALLED = /(^|\/)(node_modules|\.?venv)\//;
/** Programs write these into a folder of code as they run. */
const WRITTEN_BY_PROGRAMS = /^(\.git|__pycache__|\.DS_Store|\.(mypy|pytest|ruff)_cache)$|\.log$/;

/**
 * What a package manager installed is not the repository's own, and would bring an item back after each install. A
 * repository can commit such a folder too, so a file counts as installed only where Git's index shows that it did not.
 */
export class Installed {
  readonly #root: string;
  #index: Buffer | null | undefined;

  constructor(root: string) {
    this.#root = root;
  }

  /** The name is a path from the root, with slashes. */
  has(name: string): boolean {
    if (!INSTALLED.test(name) || /[^ -~]/.test(name)) return false;
    if (this.#index === undefined) this.#index = this.#readIndex();
    // A submodule has an index of its own.
    for (let folder = path.posix.dirname(name); folder !== '.'; folder = path.posix.dirname(folder))
      if (locate(path.join(this.#root, folder, '.git'))) return false;
    return this.#index !== null && !this.#index.includes(name);
  }

  /** Versions 2 and 3 hold each path in full, unless the index is split. */
  #readIndex(): Buffer | null {
    const file = locate(path.join(this.#root, '.git', 'index'));
    if (!file || !isInside(file.realPath, this.#root) || file.stats.size > MAX_INDEX_BYTES) return null;
    if (namesIn(path.dirname(file.realPath)).some((name) => name.startsWith('sharedindex.'))) return null;
    const index = readStart(file, MAX_INDEX_BYTES);
    return /^444952430000000[23]$/.test(index.toString('hex', 0, 8)) ? index : null;
  }
}

/** This says how a script is started. */
export interface Launch {
  folders: readonly string[];
  /** A script that is started through a link looks for its neighbours beside the link. */
  names: readonly string[];
  /** It is given to an interpreter of this language, whatever its name suggests. */
  language?: Language;
}

export class NamedFiles extends FoundScripts {
  /** A limit has ended the search early. */
  isTruncated = false;
  /** A link with a private name leads to these real paths, or they have such a name themselves. */
  readonly private = new Set<string>();
  /** A command runs each of these real paths. */
  readonly launches = new Map<string, Launch>();
  /** The files that are added now are run in these folders. */
  folders: () => readonly string[] | undefined = () => undefined;
  readonly #root: string;
  readonly #installed: Installed;
  cost = 0;

  constructor(root: string, installed: Installed) {
    super(root);
    this.#root = root;
    this.#installed = installed;
  }

  /** The result is false once the search has used up its cost. */
  spend(cost = 1): boolean {
    this.cost += cost;
    this.isTruncated ||= this.cost > MAX_COST;
    return this.cost <= MAX_COST;
  }

  override add(file: string, language?: Language): void {
    const real = this.spend() ? locate(file) : undefined;
    if (!real?.stats.isFile()) return;
    const names = [file, real.realPath].filter((each) => isInside(each, this.#root)).map((each) => this.nameOf(each));
    if (names.every((name) => this.#installed.has(name))) return;
    if (this.size >= MAX_NAMED_FILES) {
      this.spend(MAX_COST);
      return;
    }
    super.add(file);
    if (isPrivateFile(file) || isPrivateFile(real.realPath)) this.private.add(real.realPath);
    const [known, folders] = [this.launches.get(real.realPath), this.folders()];
    if (!folders) return;
    this.launches.set(real.realPath, {
      folders: [...new Set([...(known?.folders ?? []), ...folders])],
      names: [...new Set([real.realPath, ...(known?.names ?? []), file])],
      language: language ?? known?.language,
    });
  }

  override addIfCode(file: string): void {
    if (this.spend()) super.addIfCode(file);
  }

  override readOwn(file: string): string {
    const text = this.spend() ? super.readOwn(file) : '';
    return this.spend(text.length / 1000) ? text : '';
  }

  override namesIn(folder: string): string[] {
    const real = this.spend() ? locate(folder) : undefined;
    const names = real && isInside(real.realPath, this.#root) ? namesIn(real.realPath) : [];
    return this.spend(names.length / 10) ? names : [];
  }

  /** Every file at and below the folder counts. A link to a folder outside counts by where it leads. */
  addAll(folder: string, walked = new Set<string>()): void {
    const real = locate(folder);
    if (!real || walked.has(real.realPath)) return;
    walked.add(real.realPath);
    if (!real.stats.isDirectory()) this.add(folder);
    else if (!isInside(real.realPath, this.#root)) this.addLink(folder, real.realPath);
    else if (path.basename(folder) !== 'node_modules' || !this.#installed.has(`${this.nameOf(real.realPath)}/`))
      for (const name of this.namesIn(real.realPath))
        if (!WRITTEN_BY_PROGRAMS.test(name) && this.spend()) this.addAll(path.join(real.realPath, name), walked);
  }
}
