import { statSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import type { Diagnostic } from '../../../shared/diagnostics.ts';
import { diagnostic } from '../../base/diagnostics.ts';
import { type Config, ConfigError } from '../../config/config.ts';
import { isInside } from '../../fs/confinement.ts';
import { type ResolutionSource, type ResolveResult, resolveAgain, warnOfFailure } from '../resolution-source.ts';
import { mergeScan, type Resolution } from '../resolve.ts';
import { FolderWatches, type WatchFailure, type WatchSystem } from './folder-watches.ts';
import { targetsOfNames, type WatchTargets, watchTargetsOf } from './targets.ts';

export interface LiveOptions {
  load(): Promise<Config>;
  /** These paths are watched while the configuration cannot be loaded. */
  fallbackNames: string[];
  onChange(outcome: ResolveResult): void;
  system?: WatchSystem;
}

interface Pass {
  /** The set holds real paths, and is null when anything may have changed. */
  changed: Set<string> | null;
  /** More of the same change may be on its way. */
  settle: boolean;
  done: Promise<void>;
}

/** The pause lets a checkout or a save finish before the files that it is replacing are read. */
const SETTLE_MS = 40;
/** The system drops events when its queue is full, and Node does not say so. A full look ends each burst. */
const RECHECK_MS = 2000;
/** While a folder cannot be watched, the files are read and the watches tried again this often. */
export const RETRY_MS = 5000;
/** Beyond this many, a look at every file is quicker than reading the changed ones again. */
const MAX_CHANGED_PATHS = 1000;

const REMEDIES: Record<string, string> = {
  ENOSPC: 'Raise fs.inotify.max_user_watches, or close another program that watches files.',
  EMFILE: 'Raise the limit on open files (on Linux, also fs.inotify.max_user_instances).',
};

/** A save empties its file, or moves it away, before it writes it. */
function looksComplete(file: string): boolean {
  try {
    const stats = statSync(file);
    return stats.isFile() && stats.size > 0;
  } catch {
    return false;
  }
}

export function watchWarning({ folder, code }: WatchFailure, layer: 'global' | 'workspace'): Diagnostic {
  const message = `${folder} cannot be watched (${code}), so a change may take ${RETRY_MS / 1000} seconds to be noticed. ${REMEDIES[code] ?? ''}`;
  return diagnostic('warning', 'watch_failed', message.trim(), { layer, path: folder });
}

function withWatchWarning({ scan, config }: Resolution, failure: WatchFailure): Resolution {
  const layer = config.workspace && isInside(failure.folder, config.workspace) ? 'workspace' : 'global';
  return mergeScan({ ...scan, diagnostics: [...scan.diagnostics, watchWarning(failure, layer)] });
}

/** This source keeps one workspace's resolution equal to the disk. */
export class LiveResolution implements ResolutionSource {
  readonly #options: LiveOptions;
  readonly #watches: FolderWatches;
  /** The promise ends with the last pass. It never rejects, so that one failure does not stop the passes after it. */
  #latest: Promise<void> = Promise.resolve();
  /** This pass is queued and has not started. */
  #next: Pass | undefined;
  #resolution: Resolution | undefined;
  #failure: WatchFailure | undefined;
  #recheck: NodeJS.Timeout | undefined;
  #retry: NodeJS.Timeout | undefined;
  #closed = false;

  constructor(options: LiveOptions) {
    this.#options = options;
    this.#watches = new FolderWatches((changed) => this.#onEvent(changed), options.system);
    this.#queue(null);
  }

  /** A run starts from a look at every file, since watch events can be late or lost. */
  refresh(): Promise<void> {
    return this.#queue(null).done;
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#watches.close();
    await this.#latest;
    clearTimeout(this.#recheck);
    clearTimeout(this.#retry);
  }

  #onEvent(changed: string | null): void {
    this.#recheck = this.#recheck?.refresh() ?? setTimeout(() => this.#queue(null), RECHECK_MS).unref();
    const pass = this.#queue(changed === null ? null : [changed, path.dirname(changed)]);
    pass.settle ||= changed === null || !looksComplete(changed);
  }

  #queue(paths: string[] | null): Pass {
    if (!this.#next) {
      const done: Promise<void> = this.#latest.then(() => this.#run(pass));
      const pass: Pass = { changed: new Set(), settle: false, done };
      this.#next = pass;
      this.#latest = done.catch(warnOfFailure);
    }
    const next = this.#next;
    if (paths === null || (next.changed?.size ?? 0) + paths.length > MAX_CHANGED_PATHS) next.changed = null;
    for (const changed of paths ?? []) next.changed?.add(changed);
    return next;
  }

  async #run(pass: Pass): Promise<void> {
    if (pass.settle) await delay(SETTLE_MS);
    this.#next = undefined;
    if (this.#closed) return;
    const previous = this.#resolution;
    const outcome = await resolveAgain(this.#options.load, previous, pass.changed);
    const { resolution } = outcome;
    this.#resolution = resolution;
    if (this.#closed) return;
    try {
      const failure = this.#failure;
      this.#options.onChange(resolution && failure ? { resolution: withWatchWarning(resolution, failure) } : outcome);
    } finally {
      // An ordinary save keeps the scan's view of the disk, and so leaves the folders to watch as they are.
      if (!resolution || resolution.scan.disk !== previous?.scan.disk)
        await this.#watch(this.#targetsOf(outcome), pass.changed === null);
    }
  }

  #targetsOf({ resolution, error }: ResolveResult): WatchTargets {
    if (resolution) return watchTargetsOf(resolution);
    const involved = error instanceof ConfigError && error.source ? [error.source.path] : [];
    return targetsOfNames([...this.#options.fallbackNames, ...involved]);
  }

  async #watch(targets: WatchTargets, verify: boolean): Promise<void> {
    const { added, failures } = await this.#watches.update(targets, verify);
    const [failure] = failures;
    // A pass with nothing to read reports that the warning has come or gone.
    if (failure?.folder !== this.#failure?.folder) this.#queue([]);
    this.#failure = failure;
    clearTimeout(this.#retry);
    if (failure) this.#retry = setTimeout(() => this.#queue(null), RETRY_MS);

    // A folder may have changed between its reading and the start of its watch.
    for (const folder of added) {
      const children = targets.named.has(folder) ? undefined : this.#resolution?.scan.disk.folders.get(folder);
      this.#queue(children ? [folder, ...children.map(({ name }) => folder + path.sep + name)] : null);
    }
  }
}
