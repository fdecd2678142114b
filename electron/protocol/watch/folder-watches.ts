// This file keeps the system's watches for one resolution or inspection. A watch lasts as long as its folder, so a change costs only
// the watches of the folders that it adds or replaces.
import fs from 'node:fs';
import path from 'node:path';
import { systemCode } from '../../../shared/errors.ts';
import { forEachInSlices } from '../../base/slices.ts';
import { hasAncestorIn, isNamed, isScanned, targetsOfNames, type WatchTargets } from './targets.ts';

/** Tests pass in another system, so that they can play any platform. */
export interface WatchSystem {
  platform: NodeJS.Platform;
  watch(folder: string, options: { recursive: boolean }, listener: fs.WatchListener<string>): fs.FSWatcher;
}

export interface WatchFailure {
  folder: string;
  code: string;
}

/** The listener gets the real path that changed, or null when anything may have. */
export type ChangeListener = (changed: string | null) => void;

interface Watch {
  watcher: fs.FSWatcher;
  recursive: boolean;
  identity: string | undefined;
}

const THIS_SYSTEM: WatchSystem = {
  platform: process.platform,
  watch: (folder, options, listener) => fs.watch(folder, options, listener),
};

const GONE = ['ENOENT', 'ENOTDIR'];

export const isDenied = ({ code }: Pick<WatchFailure, 'code'>) => code === 'EACCES' || code === 'EPERM';

/**
 * Linux watches single folders. macOS and Windows watch a whole tree for the price of one folder, and on Windows a
 * watch on each folder would keep the folders above it from being renamed.
 */
export const watchesWholeTrees = (platform: NodeJS.Platform) => platform === 'darwin' || platform === 'win32';

/** The identity tells a folder from another that has taken its path, and often its inode number too. */
function identityOf(folder: string): string | undefined {
  try {
    const { ino, birthtimeMs } = fs.statSync(folder);
    return `${ino}:${birthtimeMs}`;
  } catch {
    return undefined;
  }
}

export class FolderWatches {
  readonly #onChange: ChangeListener;
  readonly #system: WatchSystem;
  readonly #watches = new Map<string, Watch>();
  /** A folder came or went at these paths, so a watch at or below one may be following the old folder. */
  #replaced = new Set<string>();
  /** These watches failed after they had started. Each sits out one update, or it could fail in a tight loop. */
  readonly #broken: WatchFailure[] = [];
  #targets = targetsOfNames([]);
  #closed = false;

  constructor(onChange: ChangeListener, system = THIS_SYSTEM) {
    this.#onChange = onChange;
    this.#system = system;
  }

  /**
   * An update also tries again what failed before. With `verify`, it finds the folders that were replaced with no
   * event. `added` holds the folders in which a change until now raised no event.
   */
  async update(targets: WatchTargets, verify: boolean): Promise<{ added: string[]; failures: WatchFailure[] }> {
    const [before, replaced] = [this.#targets, this.#replaced];
    [this.#targets, this.#replaced] = [targets, new Set()];
    const trees = watchesWholeTrees(this.#system.platform) ? targets.trees : new Set<string>();
    const isInTree = (folder: string) => trees.size > 0 && hasAncestorIn(folder, trees);
    const isNeeded = (folder: string) => (targets.listed.has(folder) || targets.named.has(folder)) && !isInTree(folder);

    await forEachInSlices(this.#watches, ([folder, { watcher, recursive, identity }]) => {
      const isReplaced = replaced.size > 0 && (replaced.has(folder) || hasAncestorIn(folder, replaced));
      const isSound = !isReplaced && (!verify || identityOf(folder) === identity);
      if (isSound && isNeeded(folder) && recursive === trees.has(folder)) return;
      watcher.close();
      this.#watches.delete(folder);
    });

    const added: string[] = [];
    const failures = this.#broken.splice(0).filter(({ folder }) => isNeeded(folder));
    const broken = new Set(failures.map(({ folder }) => folder));
    await forEachInSlices(new Set([...targets.named.keys(), ...targets.listed.keys()]), (folder) => {
      if (this.#closed || broken.has(folder)) return;
      const wasWanted = before.listed.has(folder) || before.named.has(folder);
      if (this.#watches.has(folder) || isInTree(folder)) {
        if (!wasWanted) added.push(folder);
        return;
      }
      try {
        this.#open(folder, trees.has(folder));
        added.push(folder);
      } catch (error) {
        const code = systemCode(error);
        if (!code) throw error;
        // A folder that has gone since the scan may be back already. One that is only on the way to a name, as
        // `/home` is, need not be readable.
        if (GONE.includes(code)) this.#onChange(null);
        else if (targets.listed.has(folder) || !isDenied({ code })) failures.push({ folder, code });
      }
    });
    return { added, failures };
  }

  close(): void {
    this.#closed = true;
    for (const { watcher } of this.#watches.values()) watcher.close();
    this.#watches.clear();
  }

  #open(folder: string, recursive: boolean): void {
    const identity = identityOf(folder);
    const watcher = this.#system.watch(folder, { recursive }, (type, name) => {
      if (name) this.#take(type, path.join(folder, name));
      else this.#onChange(null);
    });
    watcher.on('error', (error) => {
      const code = systemCode(error) ?? 'UNKNOWN';
      // On Windows, removing a watched folder ends its watch with EPERM.
      if (code !== 'EPERM') this.#broken.push({ folder, code });
      this.#replaced.add(folder);
      this.#onChange(null);
    });
    this.#watches.set(folder, { watcher, recursive, identity });
  }

  #take(type: fs.WatchEventType, changed: string): void {
    const targets = this.#targets;
    const [folder, name] = [path.dirname(changed), path.basename(changed)];
    const isListed = targets.listed.has(changed);
    // Windows reports a folder as changed whenever anything in it does, which has an event of its own if it matters.
    if (type === 'change' && (isListed || targets.named.has(changed))) return;
    if (isListed || isNamed(targets, folder, name)) {
      if (type === 'rename') this.#replaced.add(changed);
      this.#onChange(null);
    } else if (isScanned(targets, folder, name)) {
      this.#onChange(changed);
    }
  }
}
