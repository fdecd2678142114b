// A schedule's key holds its workspace's path, so re-linking a workspace makes keys just as the scheduler does.

import type { Task } from '../../shared/tasks.ts';
import { normalizeId, slugOf } from '../formats/names.ts';

export function scheduleKey(origin: Task['origin'], layer: Task['layer'], scope: string, taskId: string): string {
  // An ID holds no slash, so no two keys can read alike.
  return `${origin}:${layer}:${scope}/${taskId}`;
}

/** The ID can be typed on the command line, and is none of those in `taken`. */
export function idForName(name: string, taken: readonly string[]): string {
  const stem = slugOf(normalizeId(name)) || 'schedule';
  let id = stem;
  for (let number = 2; taken.includes(id); number += 1) id = `${stem}-${number}`;
  return id;
}
