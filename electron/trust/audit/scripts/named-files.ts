// This file collects the files that one item or one script names, within the audit's limits.
import path from 'node:path';
import { isInside } from '../../../fs/confinement.ts';
import { isPrivateFile } from '../../../tools/sensitive-files.ts';
import { linkTarget, locate, namesIn } from '../../file-hashes.ts';
import { FoundScripts, isData } from '../../found-scripts.ts';
import type { Language } from '../commands/programs.ts';
import type { CommittedFiles } from './committed-files.ts';

export const MAX_NAMED_FILES = 1000;
/** One look at the disk, one word or a short stretch of text costs 1. */
export const MAX_COST = 50_000;
/** Programs write these into a folder of code as they run. */
const WRITTEN_BY_PROGRAMS = /^(\.git|__pycache__|\.DS_Store|\.(mypy|pytest|ruff)_cache)$|\.log$/;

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
  readonly #committed: CommittedFiles;
  cost = 0;

  constructor(root: string, committed: CommittedFiles) {
    super(root);
    this.#root = root;
    this.#committed = committed;
  }

  /** The result is false once the search has used up its budget. */
  spend(cost = 1): boolean {
    this.cost += cost;
    this.isTruncated ||= this.cost > MAX_COST;
    return this.cost <= MAX_COST;
  }

  /** The result has the distinct values, up to the limit. */
  atMost<T>(values: readonly T[], limit: number): T[] {
    const distinct = [...new Set(values)];
    this.isTruncated ||= distinct.length > limit;
    return distinct.slice(0, limit);
  }

  override add(file: string, language?: Language): void {
    const real = this.spend() ? locate(file) : undefined;
    if (!real?.stats.isFile()) return;
    const names = [file, real.realPath].filter((each) => isInside(each, this.#root)).map((each) => this.nameOf(each));
    if (names.every((name) => this.#committed.isInstalled(name))) return;
    if (this.size >= MAX_NAMED_FILES) {
      this.spend(MAX_COST);
      return;
    }
    super.add(file);
    if (isInside(real.realPath, this.#root)) {
      if (file !== real.realPath) this.#addLinksIn(file);
      if (file.endsWith('.py')) this.#addBytecodeOf(file);
    }
    if (isPrivateFile(file) || isPrivateFile(real.realPath)) this.private.add(real.realPath);
    const [known, folders] = [this.launches.get(real.realPath), this.folders()];
    if (!folders) return;
    this.launches.set(real.realPath, {
      folders: [...new Set([...(known?.folders ?? []), ...folders])],
      names: [...new Set([real.realPath, ...(known?.names ?? []), file])],
      language: language ?? known?.language,
    });
  }

  /** Links between scripts that are all covered could otherwise be swapped unnoticed. */
  #addLinksIn(file: string): void {
    for (let at = file; at !== this.#root && isInside(at, this.#root) && this.spend(); at = path.dirname(at)) {
      const target = linkTarget(at);
      if (target !== undefined && !this.#committed.isInstalled(this.nameOf(at)))
        this.addText(this.nameOf(at), `A link to ${target.replaceAll(path.sep, '/')}`, 'inside');
    }
  }

  /** Python runs committed bytecode in place of its source, without comparing them if the bytecode says so. */
  #addBytecodeOf(source: string): void {
    const [cache, start] = [path.join(path.dirname(source), '__pycache__'), path.basename(source, 'py')];
    for (const file of this.namesIn(cache).flatMap((name) => (name.startsWith(start) ? path.join(cache, name) : [])))
      if (file.endsWith('.pyc') && this.#committed.has(this.nameOf(file))) this.add(file);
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

  /** The result has the folder and those below it, less what is installed or written by programs. */
  foldersIn(start: string): string[] {
    const folders = new Set([start]);
    for (const folder of folders)
      for (const name of this.namesIn(folder)) {
        const below = path.join(folder, name);
        const isOwn = !WRITTEN_BY_PROGRAMS.test(name) && !this.#committed.isInstalled(this.nameOf(below));
        if (isOwn && this.spend() && locate(below)?.stats.isDirectory() && linkTarget(below) === undefined)
          folders.add(below);
      }
    return [...folders];
  }

  /** Every file at and below the folder counts. A link to a folder outside counts by where it leads. */
  addAll(file: string, walked = new Set<string>()): void {
    const real = locate(file);
    if (!real) return;
    if (!real.stats.isDirectory()) {
      // Data that is not committed is most likely the code's own state.
      if (!isData(file) || this.#committed.has(this.nameOf(file)) !== false) this.add(file);
    } else if (!isInside(real.realPath, this.#root)) this.addLink(file, real.realPath);
    else if (!this.#committed.isInstalled(this.nameOf(real.realPath))) {
      this.#addLinksIn(file);
      if (walked.has(real.realPath)) return;
      walked.add(real.realPath);
      for (const name of this.namesIn(real.realPath))
        if (!WRITTEN_BY_PROGRAMS.test(name) && this.spend()) this.addAll(path.join(real.realPath, name), walked);
    }
  }
}
