// This file finds the links that lead nowhere among the tools' agent files and folders.
import path from 'node:path';
import type { DoctorTool } from '../../shared/doctor.ts';
import { forEachInSlices } from '../base/slices.ts';
import { isInside } from '../fs/confinement.ts';
import type { Inspection } from '../inspection/inspect-tools.ts';
import type { Resolution } from '../protocol/resolve.ts';
import { COLLECTIONS, isForAgents, LOOSE_FILES, SHARED_FOLDER, TOOL_FOLDERS } from '../tools/load/agent-names.ts';
import type { Files } from '../tools/load/files.ts';

export const MAX_FOLDERS = 3000;

/** The tool is the one for which a file of this path was written, if the path says so. */
export function toolsOfLink(file: string): DoctorTool[] {
  const names = file.split(path.sep);
  const folder = names.findLast((name) => TOOL_FOLDERS.has(name));
  if (folder === SHARED_FOLDER) return ['dotdeck'];
  const owner = folder ? TOOL_FOLDERS.get(folder) : LOOSE_FILES.get(path.basename(file))?.[1];
  return owner ? [owner] : [];
}

/** The search is not `isWhole` where the collections have more folders than are worth a wait. */
export async function danglingLinks(
  { agentFiles, tools, examined: { root, home } }: Inspection,
  { diagnostics }: Resolution,
  files: Files,
): Promise<{ links: string[]; isWhole: boolean }> {
  const links = new Map<string, string>();
  function look(file: string): void {
    if (files.typeOf(file) !== 'broken') return;
    // A link has several names where its folder is linked to.
    const own = path.join(files.realPath(path.dirname(file)), path.basename(file));
    if (!links.has(own) || file === own) links.set(own, file);
  }

  const entries = Object.values(tools).flatMap((tool) => (tool.isPresent ? tool.entries : []));
  const named = [...agentFiles, ...entries, ...diagnostics.map(({ source }) => source)].map((each) => each.path);
  await forEachInSlices(new Set(named), look);

  const tops = [...new Set([root, ...files.agentFolders, home])];
  const folders = new Set<string>();
  await forEachInSlices(tops, (top) => {
    for (const name of LOOSE_FILES.keys()) look(path.join(top, name));
    for (const name of TOOL_FOLDERS.keys()) {
      const folder = path.join(top, name);
      look(folder);
      // In the home, a tool's folder also holds its state.
      const children = files.list(folder).filter((child) => isForAgents(name, child));
      for (const child of children.filter((each) => COLLECTIONS.has(each) || (top !== home && name !== '.github'))) {
        const at = path.join(folder, child);
        look(at);
        if (COLLECTIONS.has(child) && files.isFolder(at)) folders.add(at);
      }
    }
  });

  const entered = new Set<string>();
  await forEachInSlices(folders, (folder) => {
    const realPath = files.realPath(folder);
    if (entered.has(realPath) || entered.size >= MAX_FOLDERS) return;
    entered.add(realPath);
    for (const name of files.list(folder)) {
      const at = path.join(folder, name);
      look(at);
      const isOwn = files.isFolder(at) && !/^(\.|node_modules$|venv$)/.test(name);
      if (isOwn && !isInside(realPath, files.realPath(at))) folders.add(at);
    }
  });
  return { links: [...links.values()].sort(), isWhole: entered.size < MAX_FOLDERS };
}
