import { type Dirent, readlinkSync, type Stats } from 'node:fs';
import path from 'node:path';
import { type FileSystem, realFileSystem } from '../../fs/read.ts';
import { bytesOf, type FileState } from '../plan/file-state.ts';
import type { Step } from '../plan/plan.ts';

const MAX_LINK_HOPS = 40;

const systemError = (code: string) => Object.assign(new Error(code), { code });

/** All that resolution asks of a `Dirent` or `Stats`. */
const describe = (name: string, { type }: FileState) =>
  ({
    name,
    isFile: () => type === 'file',
    isDirectory: () => type === 'folder',
    isSymbolicLink: () => type === 'link',
  }) as Dirent & Stats;

/** The disk as these steps would leave it. */
export function overlayOf(steps: readonly Step[]): Required<FileSystem> {
  const planned = new Map(steps.map((step) => [step.path, step]));
  const byFolder = Map.groupBy(steps, (step) => path.dirname(step.path));
  const isNewFolder = (folder: string) => (planned.get(folder)?.before.type ?? 'folder') !== 'folder';

  /** `at` is in a real folder. */
  function look(at: string): Stats {
    const state = planned.get(at)?.after;
    if (state?.type === 'absent' || (!state && isNewFolder(path.dirname(at)))) throw systemError('ENOENT');
    return state ? describe('', state) : realFileSystem.lstatSync(at);
  }

  const locate = (file: string, hops = 0) =>
    path.dirname(file) === file ? file : path.join(follow(path.dirname(file), hops), path.basename(file));

  function follow(file: string, hops = 0): string {
    const at = locate(file, hops);
    if (!look(at).isSymbolicLink()) return at;
    if (hops >= MAX_LINK_HOPS) throw systemError('ELOOP');
    const state = planned.get(at)?.after;
    const target = state?.type === 'link' ? state.target : readlinkSync(at);
    return follow(path.resolve(path.dirname(at), target), hops + 1);
  }

  return {
    openSync: realFileSystem.openSync,
    realpathSync: (file) => follow(file),
    lstatSync: (file) => look(locate(file)),
    statSync: (file) => look(follow(file)),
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
