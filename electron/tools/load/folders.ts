// These functions name and walk the folders that the tools search.
import path from 'node:path';
import { isInside } from '../../fs/confinement.ts';
import { isSharedFolder } from './agent-names.ts';
import type { Files } from './files.ts';
import type { Start } from './loader.ts';

/** A walk goes no deeper than this, whatever the tool would do. */
const MAX_DEPTH = 12;
/** Links can multiply the ways to a folder at each level, so a walk enters one real folder only this often. */
export const MAX_VISITS = 16;

/** The folders run from `top` down to `bottom`, and include both. With no `top`, they start at the disk's root. */
export function foldersDownTo(bottom: string, top: string | null = null): string[] {
  const above = path.dirname(bottom);
  return bottom === top || above === bottom ? [bottom] : [...foldersDownTo(above, top), bottom];
}

/** These folders lie below `folder` and hold an agent file or a tool's folder. The outermost come first. */
export function agentFoldersBelow(files: Files, folder: string): string[] {
  return files.agentFolders.filter((each) => each !== folder && isInside(each, folder) && !isSharedFolder(each));
}

export interface WalkOptions {
  /** A depth of 1 takes only the folder's own files. */
  depth?: number;
  /** A name for which this is false is neither listed nor entered. */
  accepts?(name: string, file: string): boolean;
  /** This file's setting gave the folder. */
  namedIn?: string;
  /** The audit also enters `node_modules`, and goes as deep as a path can, since a stranger would hide a file there. */
  entersAll?: boolean;
}

/**
 * The result lists the files at and below a folder, in the order of their names. Links are followed, but never round a
 * circle, and `node_modules` and `.git` are not entered.
 */
export function walk(
  files: Files,
  folder: string,
  { entersAll, depth = entersAll ? Number.POSITIVE_INFINITY : MAX_DEPTH, accepts, namedIn }: WalkOptions = {},
): string[] {
  const found: string[] = [];
  const entered: string[] = [];
  const visits = new Map<string, number>();
  function visit(at: string): void {
    const realPath = files.realPath(at);
    const earlier = visits.get(realPath) ?? 0;
    if (earlier === MAX_VISITS) return;
    visits.set(realPath, earlier + 1);
    entered.push(realPath);
    for (const name of files.list(at, namedIn)) {
      const file = at + path.sep + name;
      if (accepts && !accepts(name, file)) continue;
      const type = files.typeOf(file);
      if (type === 'file') found.push(file);
      const mayEnter =
        type === 'folder' && entered.length < depth && (entersAll || name !== 'node_modules') && name !== '.git';
      if (mayEnter && !entered.includes(files.realPath(file))) visit(file);
    }
    entered.pop();
  }
  visit(folder);
  return found;
}

/** The name has forward slashes, on every platform. */
export function relativeName(file: string, folder: string): string {
  const name = file.startsWith(folder + path.sep) ? file.slice(folder.length + 1) : path.relative(folder, file);
  return path.sep === '/' ? name : name.replaceAll(path.sep, '/');
}

/** A reason, or the ID of a file, names a path so: from the repository's root, else from the home, else in full. */
export function shownPath(
  file: string,
  { cwd, gitRoot, home, isAlone }: Pick<Start, 'cwd' | 'gitRoot' | 'home' | 'isAlone'>,
): string {
  const root = gitRoot ?? cwd;
  if (file === root) return isInside(home, root) ? root : `${isAlone ? '.' : path.basename(root)}/`;
  if (isInside(file, root) && !isInside(home, root)) return relativeName(file, root);
  if (isInside(file, home)) return `~/${relativeName(file, home)}`;
  return isAlone ? `…/${path.basename(file)}` : file;
}
