// The syncers of several kinds share these answers.
import { isInside } from '../../fs/confinement.ts';
import { UntranslatableError } from '../../tools/formats/errors.ts';
import type { SyncContext } from '../context.ts';
import type { SyncedEntry } from '../entries.ts';
import type { ExportTarget, KindSyncer } from './kind-syncer.ts';

/** This is the syncer of a kind that the tool does not have. */
export function unsupportedKind<Entry extends SyncedEntry>(why: string): KindSyncer<Entry> {
  return {
    copies: [],
    problems: [],
    targetOf() {
      throw new UntranslatableError(why);
    },
  };
}

/** The tool reads the entry's own file at this path, so nothing is written or recorded. */
export function nativeTarget(path: string): ExportTarget {
  return { path, match: 'native', wanted: '', dropped: [], write() {} };
}

/** Such a file is an entry's own, so it is never written through or imported. */
export const leadsIntoAgents = ({ builder, realFolder }: SyncContext, file: string) =>
  isInside(builder.realPath(file), realFolder);

/** A global import of such a file would get a workspace's program past its approval. */
export function isGlobalFileInWorkspace({ scope, resolution, builder }: SyncContext, file: string): boolean {
  const { workspace, userHome } = resolution.config;
  if (scope !== 'global' || !workspace) return false;
  return !isInside(userHome, workspace) && isInside(builder.realPath(file), workspace);
}

/** A text with one of Dotdeck's comments would end the block that it is exported in. */
export const hasExportMarkers = (text: string) => /^<!-- dotdeck:/m.test(text);

export function assertExportable(body: string): void {
  if (!body) throw new UntranslatableError('It holds no text.');
  if (hasExportMarkers(body)) throw new UntranslatableError('It holds the comments that mark an export. Remove them.');
}
