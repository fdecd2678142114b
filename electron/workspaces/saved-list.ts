// The app keeps its open and recent workspaces across restarts in `workspaces.json`.
import { mkdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { writeAtomically } from '../fs/atomic-write.ts';

export const GLOBAL_ID = 'global';

/** Each string is a workspace's ID. */
const savedListSchema = z.object({ open: z.array(z.string()), recent: z.array(z.string()), activeId: z.string() });
export type SavedList = z.infer<typeof savedListSchema>;

export const NOTHING_SAVED: SavedList = { open: [], recent: [], activeId: GLOBAL_ID };

const fileIn = (home: string) => path.join(home, 'workspaces.json');

export function readSavedList(home: string): SavedList {
  try {
    return savedListSchema.parse(JSON.parse(readFileSync(fileIn(home), 'utf8')));
  } catch {
    // Neither a first run nor a damaged list should keep the window from opening.
    return NOTHING_SAVED;
  }
}

export function writeSavedList(home: string, saved: SavedList): void {
  mkdirSync(home, { recursive: true, mode: 0o700 });
  writeAtomically(fileIn(home), JSON.stringify(saved, null, 2));
}
