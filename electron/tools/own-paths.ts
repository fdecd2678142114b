// This file says which paths of a scope are the tools' own, and names them in a way that holds on every machine.
import path from 'node:path';
import { isInside, isInsideAny } from '../fs/confinement.ts';
import { relativeName } from './load/folders.ts';
import type { CodingTool } from './tool.ts';

export interface OwnPaths {
  includes(file: string): boolean;
  portable(file: string): string;
}

/** A tool only reads its `settings`, which are the user's even in a workspace's scope. */
function placesOf({ paths: { settings: _, ...paths } }: CodingTool): string[] {
  return Object.values(paths)
    .flat()
    .flatMap((value) => (typeof value === 'string' && path.isAbsolute(value) ? value : []));
}

/** The file lies where this tool, and no other, keeps its set-up. */
export const isOwnFile = ({ paths: { home, servers = [], agents = [] } }: CodingTool, file: string) =>
  isInsideAny(file, [...(home ? [home] : []), ...servers, ...agents]);

/** The base is the workspace, or the user's home. */
export function ownPathsOf(tools: readonly CodingTool[], base: string, isGlobal: boolean): OwnPaths {
  const places = tools.flatMap(placesOf);

  /** A variable or the platform can move a tool's folder, so the user's files are named from there. */
  function nameOf(file: string): string {
    for (const { id, paths } of isGlobal ? tools : []) {
      if (paths.home && isInside(file, paths.home)) return `${id}/${relativeName(file, paths.home)}`;
      if (paths.servers?.includes(file)) return `${id}/${path.basename(file)}`;
    }
    return `${isGlobal ? '~/' : ''}${relativeName(file, base)}`;
  }

  const names = new Map<string, string>();
  return {
    // Gemini CLI's settings can name any Markdown file at the top as its instructions.
    includes: (file) => isInsideAny(file, places) || (!isGlobal && path.dirname(file) === base && /\.md$/i.test(file)),
    portable(file) {
      const name = names.get(file) ?? nameOf(file);
      names.set(file, name);
      return name;
    },
  };
}
