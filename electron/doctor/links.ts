// This file finds the links that lead nowhere among the tools' agent files and folders.
import path from 'node:path';
import type { DoctorTool } from '../../shared/doctor.ts';
import { forEachInSlices } from '../base/slices.ts';
import { isInside } from '../fs/confinement.ts';
import type { Inspection } from '../inspection/inspect-tools.ts';
import type { Resolution } from '../protocol/resolve.ts';
import { COLLECTIONS, isForAgents, LOOSE_FILES, SHARED_FOLDER, TOOL_FOLDERS } from '../tools/load/agent-names.ts';
import type { Files } from '../tools/load/files.ts';

import type { Machine } from './machine.ts';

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
  { agentFiles, tools, examined: { root, home }, files: inspected }: Inspection,
  { diagnostics }: Resolution,
  files: Files,
  machine: Machine,
): Promise<{ links: string[]; isWhole: boolean }> {
  const links = new Map<string, string>();
  /** The result is the real path of a folder. The machine is asked first, since it follows no link to a network. */
  function look(file: string): string | undefined {
    const found = machine.find(file);
    if (found.type !== 'absent' || !found.isLink) return found.type === 'folder' ? found.realPath : undefined;
    // A link has several names where its folder is linked to.
    const own = path.join(files.realPath(path.dirname(file)), path.basename(file));
    if (!links.has(own) || file === own) links.set(own, file);
    return undefined;
  }

  for (const named of [agentFiles, ...Object.values(tools).map(({ isPresent, entries }) => (isPresent ? entries : []))])
    await forEachInSlices<{ path: string }>(
      named,
      (each) => inspected.typeOf(each.path) === 'broken' && look(each.path),
    );
  await forEachInSlices(diagnostics, ({ code, source }) => code === 'io_error' && look(source.path));

  const tops = [...new Set([root, ...files.agentFolders, home])];
  const folders = new Set<string>();
  await forEachInSlices(tops, (top) => {
    for (const name of LOOSE_FILES.keys()) look(path.join(top, name));
    for (const name of TOOL_FOLDERS.keys()) {
      const folder = path.join(top, name);
      if (!look(folder)) continue;
      // In the home, a tool's folder also holds its state.
      const children = files.list(folder).filter((child) => isForAgents(name, child));
      for (const child of children.filter((each) => COLLECTIONS.has(each) || (top !== home && name !== '.github'))) {
        const at = path.join(folder, child);
        if (look(at) && COLLECTIONS.has(child)) folders.add(at);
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
      const inner = look(at);
      if (inner && !/^(\.|node_modules$|venv$)/.test(name) && !isInside(realPath, inner)) folders.add(at);
    }
  });
  return { links: [...links.values()].sort(), isWhole: entered.size < MAX_FOLDERS };
}
