import type { Dirent, Stats } from 'node:fs';
import path from 'node:path';
import { entryOnDisk, linkFollower, type PathEntry } from '../../fs/follow-links.ts';
import { type Overlay, realFileSystem } from '../../fs/read.ts';
import { ABSENT, bytesOf, type FileState } from '../plan/file-state.ts';
import type { Step } from '../plan/plan.ts';

const systemError = (code: string | undefined) => Object.assign(new Error(code), { code });

/** Resolution asks no more than this of a `Dirent` or `Stats`. */
const describe = (name: string, { type }: FileState) =>
  ({
    name,
    isFile: () => type === 'file',
    isDirectory: () => type === 'folder',
    isSymbolicLink: () => type === 'link',
  }) as Dirent & Stats;

/** The overlay shows the disk as these steps would leave it. */
export function overlayOf(steps: readonly Step[]): Overlay {
  const planned = new Map(steps.map((step) => [step.path, step]));
  const byFolder = Map.groupBy(steps, (step) => path.dirname(step.path));
  const isNewFolder = (folder: string) => (planned.get(folder)?.before.type ?? 'folder') !== 'folder';

  /** The result is undefined where the steps change nothing. */
  const plannedState = (at: string) => planned.get(at)?.after ?? (isNewFolder(path.dirname(at)) ? ABSENT : undefined);
  const entries = new Map<string, PathEntry>();
  function entryAt(at: string): PathEntry {
    const entry = entries.get(at) ?? plannedState(at) ?? entryOnDisk(at);
    entries.set(at, entry);
    return entry;
  }
  const follow = linkFollower(entryAt);

  function realpathSync(file: string): string {
    const { realPath, errorCode } = follow(file);
    if (realPath === null || errorCode) throw systemError(errorCode);
    return realPath;
  }

  /** `at` must be in a real folder. */
  function statsAt(at: string): Stats {
    const state = plannedState(at);
    if (state?.type === 'absent') throw systemError('ENOENT');
    return state ? describe('', state) : realFileSystem.lstatSync(at);
  }

  return {
    openSync: realFileSystem.openSync,
    realpathSync,
    plannedAt: plannedState,
    // The separator makes a file in the place of the folder an error.
    lstatSync: (file) => statsAt(path.join(realpathSync(path.dirname(file) + path.sep), path.basename(file))),
    statSync: (file) => statsAt(realpathSync(file)),
    readdirSync(folder, options) {
      const onDisk = isNewFolder(folder) ? [] : realFileSystem.readdirSync(folder, options);
      const present = (byFolder.get(folder) ?? []).filter(({ after }) => after.type !== 'absent');
      return [
        ...onDisk.filter(({ name }) => !planned.has(path.join(folder, name))),
        ...present.map((step) => describe(path.basename(step.path), step.after)),
      ];
    },
    unsavedBytes(file) {
      const state = planned.get(file)?.after;
      return state?.type === 'file' ? bytesOf(state) : undefined;
    },
  };
}
