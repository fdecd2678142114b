// This file says in which folders Codex looks for skills, and walks one of them as Codex does.
import path from 'node:path';
import type { Files } from '../files.ts';
import type { Context } from './config.ts';

export const MAX_SKILL_DEPTH = 6;
export const MAX_SKILL_FOLDERS = 2000;
export const MAX_SKILL_NAMES = 20_000;

export interface SkillRoot {
  folder: string;
  /** The list for the model has the scopes in this order. */
  scope: 'built-in' | 'system' | 'project' | 'user';
  plugin?: { id: string; name: string; folder: string; isFlat: boolean };
}

interface FoundSkills {
  skills: string[];
  /** Codex passes over a SKILL.md that is itself a link. */
  links: string[];
  /** These are a skill's file in other letters, with no SKILL.md beside them. */
  misnamed: string[];
  /** These folders lead out of the repository. */
  unopened: string[];
}

/** A file that two roots reach belongs to the earlier. A project's skills need no trust. */
export function skillRoots(
  { config, start }: Pick<Context, 'config' | 'start'>,
  plugins: SkillRoot[] = [],
): SkillRoot[] {
  const own = config.layers.toReversed().flatMap(({ scope, folder }): SkillRoot[] => {
    if (scope === 'managed') return [];
    const root = { scope, folder: path.join(folder, 'skills') };
    if (scope !== 'user') return [root];
    return [
      root,
      { scope, folder: path.join(start.home, '.agents', 'skills') },
      { scope: 'built-in', folder: path.join(root.folder, '.system') },
    ];
  });
  const shared = config.project.folders.map(
    (at): SkillRoot => ({ scope: 'project', folder: path.join(at, '.agents', 'skills') }),
  );
  const all = [...own, ...plugins, ...shared];
  return all.filter((root, index) => all.findIndex(({ folder }) => folder === root.folder) === index);
}

/** The walk goes level by level, into skills' own folders too, and enters each real folder once. */
export function findSkills(files: Files, root: SkillRoot): FoundSkills {
  const found: FoundSkills = { skills: [], links: [], misnamed: [], unopened: [] };
  if (!files.isFolder(root.folder)) return found;
  const isFlat = root.plugin?.isFlat;
  const queue = [{ folder: root.folder, depth: 0 }];
  const entered = new Set([files.realPath(root.folder)]);
  let names = 0;
  for (const { folder, depth } of queue) {
    if (files.leadsOutside(folder)) {
      found.unopened.push(folder);
      continue;
    }
    for (const name of files.list(folder)) {
      if (++names > MAX_SKILL_NAMES) return found;
      const file = folder + path.sep + name;
      const type = files.typeOf(file);
      if (type === 'file' && name === 'SKILL.md' && (!isFlat || depth === 1))
        found[files.isLink(file) ? 'links' : 'skills'].push(file);
      else if (type === 'file' && depth === 1 && /^skill\.md$/i.test(name) && !files.list(folder).includes('SKILL.md'))
        found.misnamed.push(file);
      if (type !== 'folder' || name.startsWith('.') || depth === MAX_SKILL_DEPTH) continue;
      const realPath = files.realPath(file);
      if (entered.has(realPath) || entered.size === MAX_SKILL_FOLDERS) continue;
      entered.add(realPath);
      queue.push({ folder: file, depth: depth + 1 });
    }
  }
  return found;
}
