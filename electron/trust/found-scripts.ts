// This file decides which files count as the workspace's own code, and collects their hashes for an approval.
import path from 'node:path';
import { parse as parseJson } from 'jsonc-parser';
import { compareText } from '../../shared/order.ts';
import { MAX_FILE_BYTES } from '../base/limits.ts';
import { isInside } from '../fs/confinement.ts';
import { fingerprintOf } from '../protocol/fingerprint.ts';
import { hashFile, locate, namesIn, type RealFile, readStart } from './file-hashes.ts';

export interface Script {
  /** The name is the path from the workspace, and for a package's script also the script's name. */
  name: string;
  hash: string;
  /** The user is shown this text for the script. */
  text: string;
}

export interface FoundScript extends Script {
  /** A package's script and a link are no file. */
  file?: RealFile;
  /** A link leads inside the workspace, or outside it. */
  link?: 'inside' | 'outside';
}

const extensions = (list: string) => new RegExp(`\\.(${list.replaceAll(' ', '|')})$`, 'i');
export const CODE = extensions(
  '[cm]?[jt]s [jt]sx py[cwz]? rb php phar pl pm lua r jl go rs java jar class kts? groovy scala clj cs csx fsx ' +
    '[cf]sproj dart swift exs? tcl awk sh bash zsh fish nu psm?1 bat cmd vbs exe dll so dylib node wasm whl',
);
const DATA = extensions(
  'json[cl5]? ya?ml toml ini conf cfg env xml txt mdx? [ct]sv log db sqlite3? duckdb sql html? pdf',
);
/** A program starts with `#!`, or with the first bytes of an ELF, Mach-O or Windows file. */
const PROGRAM_START = /^(2321|7f454c46|c[ef]faedfe|cafebabe|4d5a9000)/;

export const isData = (word: string) => DATA.test(word) || path.basename(word).startsWith('.env');
export const asMap = (value: unknown) => new Map(typeof value === 'object' && value ? Object.entries(value) : []);

export class FoundScripts {
  readonly #found = new Map<string, FoundScript>();
  readonly #walked = new Set<string>();
  readonly #workspace: string;

  constructor(workspace: string) {
    this.#workspace = workspace;
  }

  get size(): number {
    return this.#found.size;
  }

  /** The iterator also gives the scripts that are found while it runs. */
  values(): Iterable<FoundScript> {
    return this.#found.values();
  }

  sorted(): Script[] {
    const scripts = [...this.values()].map(({ name, hash, text }) => ({ name, hash, text }));
    return scripts.sort((a, b) => compareText(a.name, b.name));
  }

  nameOf(file: string): string {
    return path.relative(this.#workspace, file).replaceAll(path.sep, '/');
  }

  #ownFile(file: string): RealFile | undefined {
    const real = locate(file);
    return real?.stats.isFile() && isInside(real.realPath, this.#workspace) ? real : undefined;
  }

  add(file: string): void {
    const real = locate(file);
    if (!real?.stats.isFile()) return;
    if (isInside(real.realPath, this.#workspace)) {
      const [name, hash] = [this.nameOf(real.realPath), hashFile(real)];
      this.#found.set(name, {
        name,
        hash,
        text: `${real.stats.size} bytes, checksum ${hash.slice(0, 12)}`,
        file: real,
      });
    } else this.addLink(file, real.realPath);
  }

  /** The workspace chooses where its link leads, but not what is there. */
  protected addLink(file: string, target: string): void {
    if (isInside(file, this.#workspace)) this.addText(this.nameOf(file), `A link to ${target}`, 'outside');
  }

  /** The result is false if the name was already found. */
  addText(name: string, text: string, link?: FoundScript['link']): boolean {
    if (this.#found.has(name)) return false;
    this.#found.set(name, { name, hash: fingerprintOf(text), text, link });
    return true;
  }

  addIfCode(file: string): void {
    const real = locate(file);
    if (!real?.stats.isFile()) return;
    const isCode = CODE.test(file) || CODE.test(real.realPath);
    if (isCode) this.add(file);
    if (isCode || isData(file) || !isInside(real.realPath, this.#workspace)) return;
    const [isBare, isExecutable] = [path.extname(file) === '', (real.stats.mode & 0o111) !== 0];
    if (
      (isBare && isExecutable) ||
      ((isBare || isExecutable) && PROGRAM_START.test(readStart(real, 4).toString('hex')))
    )
      this.add(file);
  }

  addFolder(folder: string, pattern: RegExp, isDeep: boolean): void {
    const real = locate(folder);
    if (!real?.stats.isDirectory() || !isInside(real.realPath, this.#workspace) || this.#walked.has(real.realPath))
      return;
    this.#walked.add(real.realPath);
    for (const name of this.namesIn(real.realPath)) {
      if (pattern.test(name)) this.add(path.join(real.realPath, name));
      else if (isDeep && /^(?!__pycache__$|node_modules$)[\p{L}\p{N}_]+$/u.test(name))
        this.addFolder(path.join(real.realPath, name), pattern, true);
    }
  }

  namesIn(folder: string): string[] {
    return namesIn(folder);
  }

  readOwn(file: string): string {
    const real = this.#ownFile(file);
    return real ? readStart(real, MAX_FILE_BYTES).toString() : '';
  }

  readJson(file: string): Map<string, unknown> {
    try {
      return asMap(parseJson(this.readOwn(file)));
    } catch {
      // It is nested too deep for the parser, so what it runs is unknown, and all of it counts.
      this.add(file);
      return new Map();
    }
  }
}
