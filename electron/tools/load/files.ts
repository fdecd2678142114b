// The loaders see the disk through this class. It follows links as the tools do, but opens nothing that a repository
// reaches outside itself. It reads each file once, however many tools ask.
import fs from 'node:fs';
import path from 'node:path';
import { ReadError } from '../../base/diagnostics.ts';
import { MAX_PATH_LENGTH } from '../../base/limits.ts';
import { isInside, isInsideAny } from '../../fs/confinement.ts';
import { entryOnDisk, followWithin, realPathOf } from '../../fs/follow-links.ts';
import { trackedNames } from '../../fs/git-index.ts';
import { type Overlay, readFolder, readSaved, realFileSystem, revisionOf } from '../../fs/read.ts';
import { LOOSE_FILES } from './agent-names.ts';

/** `outside` means that the file was not opened. Any other code means that it could not be read or parsed. */
export interface Failure {
  code: ReadError['code'] | 'outside';
  message: string;
  line?: number;
}

export type Read<Value> = { value: Value; failure?: undefined } | { value?: undefined; failure: Failure };

export interface FilesOptions {
  /** Links and imports that start in this real folder may not leave it. It is null where all files are the user's. */
  repository: string | null;
  /** They may also lead into these real folders. */
  trustedRoots?: readonly string[];
  /** These real folders of the repository hold an agent file or a tool's folder, and come outermost first. */
  agentFolders?: readonly string[];
  /** These are the names of the repository's files, from its root and with forward slashes. */
  files?: readonly string[];
  /** Nothing outside this real folder is seen, but for the folders on the way to it. */
  within?: string;
  /**
   * What differs between two clones is not seen either: where a link leads once it has left `within`, and the line
   * endings, which Git may have changed.
   */
  isAlone?: boolean;
  /** A file for which this is true is taken not to be there. */
  hides?(realPath: string): boolean;
  /** A preview gives the disk as a plan would leave it, and a diff as a revision has it. */
  overlay?: Overlay;
  /** What these files read and parsed is used again wherever it has not changed since. */
  earlier?: Files;
  /** The instances that serve one plan share this, and take the disk itself to stay as it is. */
  shared?: SharedContents;
}

interface Content {
  /** A file that could not be read has no revision. */
  revision?: string;
  text: Read<string>;
  parsed: Map<unknown, Read<unknown>>;
}

/** A file on the disk is known by its real path, and a planned one by its bytes. */
export type SharedContents = Map<string | Uint8Array, Content>;

interface Node {
  /** A link that leads nowhere is `broken`, and a pipe or a device is `other`. */
  type: 'file' | 'folder' | 'other' | 'broken' | undefined;
  realPath: string;
}

type Stat = (file: string, options: { throwIfNoEntry: false }) => fs.Stats | undefined;

function statsOf(file: string, stat: Stat): fs.Stats | undefined {
  try {
    return stat(file, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

const typeOf = (stats: fs.Stats | fs.Dirent) => (stats.isFile() ? 'file' : stats.isDirectory() ? 'folder' : 'other');

function typeOnDisk(file: string) {
  const stats = statsOf(file, fs.lstatSync);
  return !stats ? 'absent' : stats.isSymbolicLink() ? 'link' : typeOf(stats);
}

/** The result turns the `ReadError` of a reader or a parser into a failure. */
export function attempt<Value>(read: () => Value): Read<Value> {
  try {
    return { value: read() };
  } catch (error) {
    if (!(error instanceof ReadError)) throw error;
    const line = error.code === 'parse_error' ? error.at.line : undefined;
    return { failure: { code: error.code, message: error.message, line } };
  }
}

/** Every path is absolute and normal. */
export class Files {
  readonly agentFolders: readonly string[];
  readonly repositoryFiles: readonly string[];
  /** These folders were asked for and not listed, because a link of the repository leads out to them. */
  readonly unlisted = new Set<string>();
  /** These folders are there, and could not be listed. */
  readonly unreadable = new Map<string, Failure>();
  readonly isAlone: boolean;
  readonly #repository: string | null;
  readonly #allowed: readonly string[];
  readonly #nodes = new Map<string, Node>();
  readonly #folders = new Map<string, readonly string[]>();
  readonly #contents = new Map<string, Content>();
  readonly #earlier: ReadonlyMap<string, Content> | undefined;
  readonly #shared: SharedContents | undefined;
  readonly #within: string | undefined;
  readonly #hides: FilesOptions['hides'];
  readonly #overlay: Overlay | undefined;
  readonly #options: FilesOptions;

  constructor({ earlier, ...options }: FilesOptions) {
    const { repository, trustedRoots = [], agentFolders = [], files = [], isAlone = false } = options;
    const { within, hides, overlay, shared } = options;
    this.#options = options;
    this.repositoryFiles = files;
    this.#within = within;
    this.isAlone = isAlone;
    this.#shared = shared;
    this.#hides = hides;
    this.#overlay = overlay;
    if (earlier) this.#earlier = earlier.#contents;
    this.#repository = repository;
    this.#allowed = repository === null ? [] : [repository, ...trustedRoots];
    this.agentFolders = agentFolders;
  }

  /** The result sees the same disk within the same bounds. What it is asked is not among this one's dependencies. */
  apart(earlier?: Files): Files {
    return new Files({ ...this.#options, earlier });
  }

  typeOf(file: string): Node['type'] {
    return this.#nodeAt(file).type;
  }

  isFile(file: string): boolean {
    return this.typeOf(file) === 'file';
  }

  isFolder(file: string): boolean {
    return this.typeOf(file) === 'folder';
  }

  /** A link that leads nowhere does not exist. */
  exists(file: string): boolean {
    const type = this.typeOf(file);
    return type !== undefined && type !== 'broken';
  }

  /** The size is known even of a file that cannot be read as text, or may not be opened. */
  sizeOf(file: string): number {
    if (this.isUnknown(file)) return 0;
    const text = this.isAlone && this.isFile(file) ? this.read(file).value : undefined;
    if (text !== undefined) return Buffer.byteLength(text);
    return (this.isFile(file) && statsOf(this.realPath(file), (this.#overlay ?? fs).statSync)?.size) || 0;
  }

  /** A missing file has the real path that it would get. */
  realPath(file: string): string {
    return this.#nodeAt(file).realPath;
  }

  /** The name itself is a link, whatever the folders above it are. */
  isLink(file: string): boolean {
    return this.realPath(file) !== path.join(this.realPath(path.dirname(file)), path.basename(file));
  }

  /** The answer follows links. It shows a file's owner and mode, and whether two names are one file. */
  stats(file: string): fs.Stats | undefined {
    if (this.isUnknown(file)) return undefined;
    return this.exists(file) ? statsOf(this.realPath(file), (this.#overlay ?? fs).statSync) : undefined;
  }

  /** Git tracks these names in the repository at `root`. The result is undefined if its index cannot be read. */
  tracked(root: string): string[] | undefined {
    return (this.#overlay?.trackedNames ?? trackedNames)(root);
  }

  /** These folders of the repository hold a file of this name. It serves for a name that only a setting gives. */
  foldersHolding(name: string): string[] {
    const repository = this.#repository ?? '';
    return this.repositoryFiles
      .filter((file) => file.endsWith(name) && (file === name || file.at(-name.length - 1) === '/'))
      .map((file) => path.resolve(repository, file.slice(0, -name.length)));
  }

  /** `namedIn` is the file whose import or setting gave the path. The repository's files may name only its own. */
  leadsOutside(file: string, namedIn = file): boolean {
    const repository = this.#repository;
    if (repository === null) return false;
    const isFromRepository = isInside(file, repository) || isInside(namedIn, repository);
    return isFromRepository && !isInsideAny(this.realPath(file), this.#allowed);
  }

  /** The repository alone cannot tell whether anything is at such a path, so it must not be called missing. */
  isUnknown(file: string): boolean {
    return this.isAlone && !this.#isSeen(this.realPath(file));
  }

  /** The names are sorted. Anything but a folder that may be opened has none. */
  list(folder: string, namedIn?: string): readonly string[] {
    const { type, realPath } = this.#nodeAt(folder);
    if (type !== 'folder') return [];
    const isOutside = this.leadsOutside(folder, namedIn);
    if (isOutside && (this.#isSeen(realPath) || (this.isAlone && this.#isSeen(folder)))) this.unlisted.add(folder);
    if (isOutside || !this.#isSeen(realPath)) return [];
    const known = this.#folders.get(realPath);
    if (known) return known;
    const { value: all = [], failure } = attempt(() => readFolder(realPath, this.#overlay ?? realFileSystem));
    if (failure) this.unreadable.set(folder, failure);
    const hides = this.#hides;
    const children = hides ? all.filter(({ name }) => !hides(realPath + path.sep + name)) : all;
    for (const child of children) {
      const at = path.join(realPath, child.name);
      if (!child.isSymbolicLink()) this.#nodes.set(at, { type: typeOf(child), realPath: at });
    }
    const names = children.map(({ name }) => name);
    this.#folders.set(realPath, names);
    return names;
  }

  /** The text is as it was saved, with its line endings and any byte order mark, since the tools differ over those. */
  read(file: string, namedIn?: string): Read<string> {
    const realPath = this.realPath(file);
    if (this.leadsOutside(file, namedIn)) {
      const where = realPath === file ? 'It lies' : this.isAlone ? 'It leads' : `It leads to ${realPath},`;
      return { failure: { code: 'outside', message: `${where} outside the repository, so Dotdeck did not open it.` } };
    }
    return this.#contentAt(realPath).text;
  }

  /** `parse` may throw a `ReadError`. Its result is kept under the function itself, so it must not be made inline. */
  parse<Value>(file: string, parse: (text: string) => Value, namedIn?: string): Read<Value> {
    const { value: text, failure } = this.read(file, namedIn);
    if (failure) return { failure };
    const { parsed } = this.#contentAt(this.realPath(file));
    const result = parsed.get(parse) ?? attempt(() => parse(text));
    parsed.set(parse, result);
    return result as Read<Value>;
  }

  /** An answer stays true until one of these names, or a name in one of these real folders, changes. */
  dependencies(): { names: string[]; folders: string[] } {
    return { names: [...this.#nodes.keys()], folders: [...this.#folders.keys()] };
  }

  /** These are the real paths of the files that were read, or that could not be. */
  opened(): string[] {
    return [...this.#contents.keys()];
  }

  #isSeen(realPath: string): boolean {
    return this.#within === undefined || isInside(realPath, this.#within);
  }

  #contentAt(realPath: string): Content {
    const content = this.#contents.get(realPath) ?? this.#unchangedAt(realPath) ?? this.#sharedAt(realPath);
    this.#contents.set(realPath, content);
    return content;
  }

  #sharedAt(realPath: string): Content {
    if (!this.#shared || !this.#isSeen(realPath) || !this.isFile(realPath)) return this.#readContent(realPath);
    const key = this.#overlay?.unsavedBytes(realPath) ?? realPath;
    const content = this.#shared.get(key) ?? this.#readContent(realPath);
    this.#shared.set(key, content);
    return content;
  }

  #unchangedAt(realPath: string): Content | undefined {
    const content = this.#earlier?.get(realPath);
    if (!content || this.#overlay?.unsavedBytes(realPath) || !this.isFile(realPath)) return undefined;
    const stats = statsOf(realPath, fs.lstatSync);
    return stats && revisionOf(stats) === content.revision ? content : undefined;
  }

  #readContent(realPath: string): Content {
    const { value, failure } = attempt(() => {
      if (!this.#isSeen(realPath)) throw new ReadError('io_error', `This lies outside ${this.#within}.`);
      const saved = readSaved(realPath, this.#overlay ?? realFileSystem);
      return this.isAlone ? { ...saved, text: saved.text.replaceAll('\r\n', '\n') } : saved;
    });
    return { revision: value?.revision, text: failure ? { failure } : { value: value.text }, parsed: new Map() };
  }

  #nodeAt(file: string): Node {
    let node = this.#nodes.get(file);
    if (!node) {
      node = this.#lookUp(file);
      this.#nodes.set(file, node);
    }
    return node;
  }

  /** A name's real path follows from its folder's, so only a link costs a walk. */
  #lookUp(file: string): Node {
    const folder = path.dirname(file);
    if (folder === file) return { type: 'folder', realPath: file };
    // An import may name a path of any length, and each of its folders would cost a level of the stack.
    if (file.length > MAX_PATH_LENGTH) return { type: undefined, realPath: file };
    const parent = this.#nodeAt(folder);
    const at = parent.realPath === folder ? file : path.join(parent.realPath, path.basename(file));
    if (parent.type !== 'folder') return { type: undefined, realPath: at };
    if (at !== file) return this.#nodeAt(at);
    if (!this.#isSeen(at) && !isInside(this.#within ?? at, at)) return { type: undefined, realPath: at };
    const type = this.#overlay?.plannedAt(at)?.type ?? typeOnDisk(at);
    if (type === 'absent' || this.#hides?.(at)) return { type: undefined, realPath: at };
    if (type !== 'link') return { type, realPath: at };
    if (this.isAlone && this.#within) return this.#followAlone(at, this.#within);
    const target = statsOf(at, (this.#overlay ?? fs).statSync);
    const realPath = (target && this.#overlay?.realpathSync(at)) ?? realPathOf(at) ?? at;
    const node: Node = { type: target ? typeOf(target) : 'broken', realPath };
    // The target is kept as a name of its own, so that it is among the dependencies.
    if (!this.#nodes.has(realPath)) this.#nodes.set(realPath, { type: target && typeOf(target), realPath });
    return node;
  }

  #followAlone(link: string, root: string): Node {
    const followed = followWithin(link, root, (at) => this.#overlay?.plannedAt(at) ?? entryOnDisk(at));
    if (followed?.realPath === null) return { type: 'broken', realPath: link };
    if (followed) {
      const type = followed.errorCode ? undefined : this.typeOf(followed.realPath);
      return { type: type ?? 'broken', realPath: followed.realPath };
    }
    // The target is taken to be there, and to be what the link's name suggests, at a place that stands for any.
    const isFile = path.extname(link) !== '' || LOOSE_FILES.has(path.basename(link));
    const realPath = path.join(path.parse(root).root, 'outside-the-repository', path.relative(root, link));
    const node: Node = { type: isFile ? 'file' : 'folder', realPath };
    this.#nodes.set(realPath, node);
    return node;
  }
}
