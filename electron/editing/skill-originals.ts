// Dotdeck's home keeps each installed skill's files as they came. This file says where, so that they follow their skill.
import { hash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import type { WritableLayer } from '../../shared/editing.ts';
import type { Config } from '../config/config.ts';
import { PlanBuilder } from './plan/plan-builder.ts';

const folderIn = (home: string) => path.join(home, 'skill-originals');
const keyOf = (text: string) => hash('sha256', text).slice(0, 16);

/** The name starts with the workspace's key, and the rest does not depend on where the workspace lies. */
export function originalFileOf({ home, workspace }: Config, layer: WritableLayer, skillFolder: string): string {
  const [owner, at] = [layer === 'global' ? null : workspace, PlanBuilder.locationOf(skillFolder)];
  return path.join(folderIn(home), keyOf(owner ?? '') + keyOf(owner ? path.relative(owner, at) : at));
}

/** A workspace's originals go to the one at `to`, unless that has its own. With null, they are erased. */
export function moveOriginals(home: string, from: string, to: string | null): void {
  const [folder, key] = [folderIn(home), keyOf(from)];
  for (const name of fs.existsSync(folder) ? fs.readdirSync(folder) : []) {
    if (!name.startsWith(key)) continue;
    const moved = to && path.join(folder, keyOf(to) + name.slice(key.length));
    if (moved && !fs.existsSync(moved)) fs.renameSync(path.join(folder, name), moved);
    else if (to !== from) fs.rmSync(path.join(folder, name), { force: true });
  }
}
