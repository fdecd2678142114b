// The window shows all the tools side by side. This file puts their views together.
import path from 'node:path';
import type { InspectionView } from '../../shared/inspection.ts';
import type { ViewedToolId } from '../../shared/loading.ts';
import { isInside } from '../fs/confinement.ts';
import type { Resolution } from '../protocol/resolve.ts';
import { isToolFolderName } from '../tools/load/agent-files.ts';
import { type ApprovalEffects, dotdeckView } from './dotdeck-view.ts';
import type { Inspection } from './inspect-tools.ts';
import { toView } from './views.ts';

export interface WindowViewOptions {
  resolution: Resolution;
  effects: ApprovalEffects;
  /** These tools have their entries even if they are not present. */
  alsoTools?: readonly ViewedToolId[] | 'all';
}

const DOTDECK_TRUST = { isTrusted: null, reason: 'Dotdeck asks about each item, and not about the folder.' };

function startFoldersOf(
  { examined: { root, start }, agentFiles, files }: Inspection,
  workspace: string | null,
): string[] {
  const isPlain = (folder: string) => !path.relative(root, folder).split(path.sep).some(isToolFolderName);
  const listed = new Set(files.agentFolders);
  // A file that is known only as an import makes no folder special.
  const holders = new Set(agentFiles.flatMap(({ folder }) => (listed.has(folder) ? folder : [])));
  const below = [...holders].filter((folder) => isInside(folder, root) && isPlain(folder));
  return [...new Set([root, workspace ?? root, start, ...below])].sort();
}

export function toWindowView(inspection: Inspection, options: WindowViewOptions): InspectionView {
  const { resolution, effects, alsoTools = [] } = options;
  const others = Object.values(inspection.tools).map((inspected) => {
    const { tool, isPresent, trust } = inspected;
    const isWanted = isPresent || alsoTools === 'all' || alsoTools.includes(tool);
    return { ...toView(isWanted ? inspected : { ...inspected, entries: [] }, inspection), isPresent, trust };
  });
  return {
    examined: inspection.examined,
    startFolders: startFoldersOf(inspection, resolution.config.workspace),
    tools: [...others, { ...dotdeckView(inspection, resolution, effects), isPresent: true, trust: DOTDECK_TRUST }],
  };
}
