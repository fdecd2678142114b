import type { Stats } from 'node:fs';
import path from 'node:path';
import { entryOnDisk, type PathEntry } from '../../fs/follow-links.ts';
import { describeEntry, followingLinks, systemError } from '../../fs/overlay.ts';
import { type Overlay, realFileSystem } from '../../fs/read.ts';
import { ABSENT, bytesOf } from '../plan/file-state.ts';
import type { Step } from '../plan/plan.ts';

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

  /** `at` must be in a real folder. */
  function statsAt(at: string): Stats {
    const state = plannedState(at);
    if (state?.type === 'absent') throw systemError('ENOENT');
    return state ? describeEntry('', state.type) : realFileSystem.lstatSync(at);
  }

  return {
    openSync: realFileSystem.openSync,
    ...followingLinks(entryAt, statsAt),
    plannedAt: plannedState,
    readdirSync(folder, options) {
      const onDisk = isNewFolder(folder) ? [] : realFileSystem.readdirSync(folder, options);
      const present = (byFolder.get(folder) ?? []).filter(({ after }) => after.type !== 'absent');
      return [
        ...onDisk.filter(({ name }) => !planned.has(path.join(folder, name))),
        ...present.map((step) => describeEntry(path.basename(step.path), step.after.type)),
      ];
    },
    unsavedBytes(file) {
      const state = planned.get(file)?.after;
      return state?.type === 'file' ? bytesOf(state) : undefined;
    },
  };
}
