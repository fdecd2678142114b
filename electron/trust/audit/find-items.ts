// This file asks every tool's finder about each folder in which that tool could start.

import type { AuditExamined } from '../../../shared/audit.ts';
import { AUDITED_TOOL_IDS, auditedToolName } from '../../../shared/audit-words.ts';
import { forEachInSlices } from '../../base/slices.ts';
import { isInside } from '../../fs/confinement.ts';
import { type Inspection, inspectTools } from '../../inspection/inspect-tools.ts';
import { listRepository } from '../../inspection/list-repository.ts';
import { type InspectOptions, startOf } from '../../inspection/options.ts';
import { FINDERS } from '../../tools/audit/index.ts';
import { type FoundItem, ifStartedIn, type Place } from '../../tools/audit/item.ts';
import { Search } from '../../tools/audit/search.ts';
import { foldersDownTo, relativeName } from '../../tools/load/folders.ts';
import { findHiddenTexts } from './hidden-text.ts';
import { withTrackedFiles } from './tracked-files.ts';
import { unlistedHooks } from './unlisted-hooks.ts';

export interface Findings {
  inspection: Inspection;
  examined: AuditExamined;
  items: FoundItem[];
}

/** A tool reads the folders above its start too, so the repository's are searched from its root down. */
function startFoldersOf({ files, examined: { start, root } }: Inspection): string[] {
  const below = files.agentFolders.filter((folder) => isInside(folder, start));
  return [...new Set([...foldersDownTo(start, root), ...below])];
}

/** A file that makes one finder fail must not hide what the others find, nor pass for one that was examined. */
function searchPlace(search: Search, place: Place, isGlobal: boolean): void {
  try {
    FINDERS[place.tool][isGlobal ? 'inHome' : 'inFolder'](search, place);
  } catch (error) {
    const message = `Dotdeck failed on ${auditedToolName(place.tool)}'s files in this folder: ${String(error)}`;
    search.addUnreadable({ ...place, path: place.folder }, { code: 'parse_error', message });
  }
}

/** With the home as `cwd`, the user's own set-up is searched. */
export async function findItems(options: InspectOptions): Promise<Findings> {
  const isGlobal = startOf(options).repository === null;
  const { list = listRepository, overlay } = options;
  const inspection = await inspectTools({
    ...options,
    ...(isGlobal && { cwd: options.home }),
    assumeTrusted: true,
    async list(root, ...rest) {
      const listing = await list(root, ...rest);
      // A revision's listing has all that it tracks, and the index is not its own.
      return overlay?.trackedNames ? listing : withTrackedFiles(listing, root, overlay);
    },
  });
  const { files, start, tools, listing } = inspection;
  const { root, gaps } = inspection.examined;
  const search = new Search({
    files,
    start,
    root,
    entriesOf: (tool) => (tool === 'copilot' ? [] : tools[tool].entries),
  });
  const folders = isGlobal ? [start.home] : startFoldersOf(inspection);
  await forEachInSlices(folders, (folder) => {
    const conditions = isInside(start.cwd, folder) ? [] : [ifStartedIn(relativeName(folder, root))];
    for (const tool of AUDITED_TOOL_IDS) searchPlace(search, { tool, folder, conditions }, isGlobal);
  });
  await findHiddenTexts(search, inspection, isGlobal);
  const examined: AuditExamined = {
    scope: isGlobal ? 'global' : 'workspace',
    folder: start.cwd,
    root,
    tools: [...AUDITED_TOOL_IDS],
    folderCount: Math.max(listing.folders.length, 1),
    files: [...search.examined].sort(),
    gaps: isGlobal ? [] : [...gaps, ...(await unlistedHooks(search))],
  };
  return { inspection, examined, items: search.items };
}
