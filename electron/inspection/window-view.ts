// The window shows all the tools side by side. This file puts their views together.
import path from 'node:path';
import type { InspectionView } from '../../shared/inspection.ts';
import type { ViewedToolId } from '../../shared/loading.ts';
import type { Resolution } from '../protocol/resolve.ts';
import { isToolFolderName } from '../tools/load/agent-names.ts';
import { type ApprovalEffects, dotdeckView } from './dotdeck-view.ts';
import type { InspectedTool, Inspection } from './inspect-tools.ts';
import { toView } from './views.ts';

/** These tools have their entries even if they are not present. */
export type AlsoTools = readonly ViewedToolId[] | 'all';

/** Dotdeck's agent always starts in the workspace, whatever start is chosen for the other tools. */
export interface InWorkspace {
  inspection: Inspection;
  resolution: Resolution;
  effects: ApprovalEffects;
}

const DOTDECK_TRUST = { isTrusted: null, reason: 'Dotdeck asks about each item, and not about the folder.' };

export function startFoldersOf({ examined: { root, start }, agentFiles, files }: Inspection): string[] {
  const isPlain = (folder: string) => !path.relative(root, folder).split(path.sep).some(isToolFolderName);
  // A `.github` that holds only workflows, or a file that is known only as an import, makes no folder special.
  const holders = new Set(agentFiles.map(({ folder }) => folder));
  const below = files.agentFolders.filter((folder) => holders.has(folder) && isPlain(folder));
  return [...new Set([root, start, ...below])].sort();
}

/** The window links to an entry's related files. A reason may also name one that is missing, or a folder. */
export function toWindowTool(inspected: InspectedTool, inspection: Inspection): InspectionView['tools'][number] {
  const { isPresent, trust } = inspected;
  const view = toView(inspected, inspection);
  for (const entry of view.entries) entry.related &&= entry.related.filter((file) => inspection.files.isFile(file));
  return { ...view, isPresent, trust };
}

export function toWindowView(
  chosen: { inspection: Inspection; tools: InspectionView['tools'] },
  { inspection, resolution, effects }: InWorkspace,
  alsoTools: AlsoTools = [],
): InspectionView {
  const others = chosen.tools.map((view) =>
    view.isPresent || alsoTools === 'all' || alsoTools.includes(view.tool) ? view : { ...view, entries: [] },
  );
  return {
    examined: chosen.inspection.examined,
    startFolders: startFoldersOf(inspection),
    tools: [...others, { ...dotdeckView(inspection, resolution, effects), isPresent: true, trust: DOTDECK_TRUST }],
  };
}
