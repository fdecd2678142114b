// This file says which folders are watched for an inspection, and which of their events can change its answer.
import fs from 'node:fs';
import path from 'node:path';
import { entryOnDisk } from '../fs/follow-links.ts';
import { gitIgnoreTest } from '../fs/git-ignore.ts';
import { gitFolderOf } from '../fs/git-index.ts';
import { revisionOf } from '../fs/read.ts';
import { watchesWholeTrees } from '../protocol/watch/folder-watches.ts';
import { namesBehind, type WatchTargets } from '../protocol/watch/targets.ts';
import { isAgentName } from '../tools/load/agent-names.ts';
import { relativeName } from '../tools/load/folders.ts';
import type { Inspection } from './inspect-tools.ts';
import { isSkipped } from './list-repository.ts';

/** A change calls for nothing, for the loaders to run again, or for the repository to be listed again first. */
export type Staleness = 'none' | 'files' | 'listing';

/** Where each folder costs a watch, only this many of a repository's are watched for an agent file that may come. */
export const MAX_SPARE_FOLDERS = 1000;

/** A pull writes `ORIG_HEAD` before it changes the files, and one of the last two afterwards. */
const GIT_NAMES = ['HEAD', 'ORIG_HEAD', 'logs/HEAD', 'reftable/tables.list'];

/** Git writes one of these files for each switch, pull or reset. */
export function gitFilesOf(root: string): string[] {
  const gitFolder = gitFolderOf(root);
  return gitFolder ? GIT_NAMES.map((name) => path.join(gitFolder, name)) : [];
}

/** Only the listing finds an agent file outside the tools' folders, and each such file has one of these endings. */
const MAY_BE_AGENT_FILE = /\.(mdc?|json)$/;

const depthOf = (folder: string) => folder.split(path.sep).length;

/** Names are compared in lower case, since on some disks a file answers to any spelling. */
export class Dependencies {
  /** The loaders listed these folders. */
  readonly #listed = new Set<string>();
  /** In these folders they asked only for these names. */
  readonly #wanted = new Map<string, Set<string>>();
  readonly #types = new Map<string, string | undefined>();
  /** The text of these files was read, or can be shown. */
  readonly #texts = new Map<string, string>();
  readonly #gitFiles = new Set<string>();
  /** Each searched folder of a repository has the inspection that searched it. */
  readonly #searched = new Map<string, Inspection>();
  readonly #ignoreTests = new Map<Inspection, ReturnType<typeof gitIgnoreTest>>();
  readonly #listedFiles = new Map<Inspection, Set<string>>();
  readonly #roots = new Set<string>();

  /** `shown` holds the real paths of the files that the window may show. */
  add(inspection: Inspection, shown: Iterable<string>): void {
    const { files, listing, examined } = inspection;
    const { names, folders } = files.dependencies();
    for (const folder of folders) this.#listed.add(folder);
    for (const file of [...files.opened(), ...shown]) this.#texts.set(file.toLowerCase(), file);
    for (const name of names) {
      const folder = path.dirname(name);
      // Any other name is known by its real path too, or lies below one that is missing.
      if (folder === name || !files.isFolder(folder) || files.realPath(folder) !== folder) continue;
      const isLink = files.realPath(name) !== name;
      this.#types.set(name, isLink ? 'link' : files.typeOf(name));
      for (const each of isLink ? [name, ...namesBehind(name)] : [name]) this.#want(each);
    }
    if (listing.folders.length === 0 || this.#roots.has(examined.root)) return;
    this.#roots.add(examined.root);
    for (const name of listing.folders) this.#searched.set(path.join(examined.root, name), inspection);
    for (const file of gitFilesOf(examined.root)) {
      this.#gitFiles.add(file);
      this.#want(file);
    }
  }

  /** A change to one of these real files counts where its folder is watched anyway. They get no watch of their own. */
  heed(files: Iterable<string>): void {
    for (const file of files) this.#texts.set(file.toLowerCase(), file);
  }

  /** A failure to watch such a folder would leave the answer behind the disk. */
  isListed(folder: string): boolean {
    return this.#listed.has(folder);
  }

  /** With `hasSpare`, the repository's other folders are watched too, the outermost first. */
  targets(hasSpare: boolean, platform: NodeJS.Platform): WatchTargets {
    const searched = hasSpare ? [...this.#searched.keys()] : [];
    const isLimited = searched.length > MAX_SPARE_FOLDERS && !watchesWholeTrees(platform);
    const byDepth = () => [...Map.groupBy(searched, depthOf)].sort(([a], [b]) => a - b).flatMap(([, each]) => each);
    const whole = new Set([...this.#listed, ...(isLimited ? byDepth().slice(0, MAX_SPARE_FOLDERS) : searched)]);
    // On macOS a watch on the disk's root would hear of every change to the disk.
    const partial = [...this.#wanted].filter(([folder]) => !whole.has(folder) && path.dirname(folder) !== folder);
    return {
      listed: new Map([...partial.map(([folder]) => folder), ...whole].map((folder) => [folder, true])),
      wanted: new Map(partial.map(([folder, names]) => [folder, [...names]])),
      named: new Map(),
      trees: this.#roots,
    };
  }

  /** The disk is looked at now, so a temporary file that has gone again counts for nothing. */
  stalenessAfter(changed: string): Staleness {
    const [folder, name] = [path.dirname(changed), path.basename(changed)];
    const { type } = entryOnDisk(changed);
    if (this.#gitFiles.has(changed) || this.#changesListing(changed, type)) return 'listing';
    if (this.#texts.has(changed.toLowerCase())) return 'files';
    if (!this.#listed.has(folder) && !this.#wanted.get(folder)?.has(name.toLowerCase())) return 'none';
    return type === 'link' || type !== (this.#types.get(changed) ?? 'absent') ? 'files' : 'none';
  }

  /** A folder may have changed between its reading and the start of its watch, which raised no event. */
  stalenessSince(time: number, folder: string): Staleness {
    if (!hasChangedSince(time, folder)) return 'none';
    return this.#searched.has(folder) ? 'listing' : 'files';
  }

  /** The same goes for the texts in these folders. */
  textsIn(folders: ReadonlySet<string>): string[] {
    return [...this.#texts.values()].filter((file) => folders.has(path.dirname(file)));
  }

  /** The earlier dependencies lacked these names. With none at all, every watch is new, and the list is empty. */
  namesNewSince(earlier: Dependencies): string[] {
    if (earlier.#types.size === 0) return [];
    return [...this.#types.keys()].filter((name) => !earlier.#types.has(name));
  }

  /** The name has come or gone since it was looked for, or its text has been written since `time`. */
  hasChangedUnseen(time: number, name: string): boolean {
    const [was, is] = [this.#types.get(name) ?? 'absent', entryOnDisk(name).type];
    if ((was === 'absent') !== (is === 'absent')) return true;
    return is === 'file' && this.#texts.has(name.toLowerCase()) && hasChangedSince(time, name);
  }

  #want(file: string): void {
    const folder = path.dirname(file);
    if (this.#listed.has(folder)) return;
    const names = this.#wanted.get(folder);
    if (names || entryOnDisk(folder).type === 'folder')
      this.#wanted.set(folder, (names ?? new Set<string>()).add(path.basename(file).toLowerCase()));
  }

  #changesListing(changed: string, type: string): boolean {
    const [folder, name] = [path.dirname(changed), path.basename(changed)];
    const inspection = this.#searched.get(folder);
    if (!inspection) return false;
    if (name === '.gitignore') return true;
    if (name === '.git') return (type !== 'absent') !== (inspection.start.gitRoot === folder);
    if (type !== 'absent' && isAgentName(name) && !inspection.listing.agentFolders.includes(folder)) return true;
    if (type === 'absent' && this.#searched.has(changed)) return true;
    if (type === 'folder') {
      const isNew = !this.#searched.has(changed) && !isSkipped(changed.replaceAll(path.sep, '/'));
      return isNew && !this.#isIgnored(changed, true, inspection);
    }
    if (!MAY_BE_AGENT_FILE.test(name)) return false;
    if (this.#wasListed(changed, inspection)) return type !== 'file';
    return type === 'file' && !this.#isIgnored(changed, false, inspection);
  }

  #wasListed(file: string, inspection: Inspection): boolean {
    const { listing, examined } = inspection;
    const names =
      this.#listedFiles.get(inspection) ?? new Set(listing.files.filter((name) => MAY_BE_AGENT_FILE.test(name)));
    this.#listedFiles.set(inspection, names);
    return names.has(relativeName(file, examined.root));
  }

  #isIgnored(file: string, isFolder: boolean, inspection: Inspection): boolean {
    const { root, home } = inspection.examined;
    const isIgnored = this.#ignoreTests.get(inspection) ?? gitIgnoreTest(root, home);
    this.#ignoreTests.set(inspection, isIgnored);
    return isIgnored(file, isFolder);
  }
}

/** A missing file's revision is empty. */
export function revisionAt(file: string): string {
  try {
    return revisionOf(fs.lstatSync(file));
  } catch {
    return '';
  }
}

/** A file's times come from a clock that lags by up to this much. */
const CLOCK_LAG_MS = 20;

export function hasChangedSince(time: number, file: string): boolean {
  try {
    return fs.lstatSync(file).ctimeMs >= time - CLOCK_LAG_MS;
  } catch {
    return true;
  }
}
