import path from 'node:path';
import { FolderWatches } from '../protocol/watch/folder-watches.ts';
import { ANY_NAME, targetsOfNames } from '../protocol/watch/targets.ts';

/** A checkout or an update changes many files, which are then read once. */
const QUIET_MS = 200;

/**
 * This follows the locks and the installed skills that the window last listed, since a resolution watches neither a lock
 * nor a skill's other files. What it misses is read again when the window gets the focus, or a skill is selected.
 */
export class SkillWatch {
  readonly #watches: FolderWatches;
  readonly #stop = () => void this.#watches.update(targetsOfNames([]), false);
  #closed: AbortSignal | undefined;

  constructor(onChange: () => void) {
    let quiet: NodeJS.Timeout | undefined;
    this.#watches = new FolderWatches(() => {
      clearTimeout(quiet);
      quiet = setTimeout(onChange, QUIET_MS).unref();
    });
  }

  /** The watches end when their workspace is `closed`, so that its folder can be moved. */
  async follow(locks: readonly string[], skills: readonly string[], closed: AbortSignal): Promise<void> {
    this.#closed?.removeEventListener('abort', this.#stop);
    this.#closed = closed;
    closed.addEventListener('abort', this.#stop);
    const targets = targetsOfNames([...locks, ...skills.map((skill) => path.join(skill, ANY_NAME))]);
    await this.#watches.update({ ...targets, trees: new Set(skills.map((skill) => path.dirname(skill))) }, false);
  }
}
