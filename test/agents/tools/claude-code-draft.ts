// The parts of Claude Code's layout generator share these.
import type { Files } from '../../support/world.ts';
import { SAVED } from '../files.ts';
import type { Random } from '../random.ts';

/** A draft is a layout that is still being filled. */
export interface Draft {
  random: Random;
  root: string;
  cwd: string;
  /** Dotdeck opens nothing that a project names outside this folder: the repository, or else the start folder. */
  confine: string;
  /** The state file records the project under this folder. */
  project: string;
  /** This is the user's own folder, such as `home/.claude`. */
  user: string;
  /** Files may go in any of these folders: above, on the way to, below and beside the start. */
  folders: string[];
  env: Record<string, string>;
  mayBeAbsent: string[];
  add(...files: Files[]): void;
  has(name: string): boolean;
  /** The key is set in one of the settings files, which Claude Code may or may not read from this start. */
  set(at: string[], value: unknown, file?: string): void;
  setState(at: string[], value: unknown): void;
  /** The key is set in the state file's record of the project. */
  record(key: string, value: unknown): void;
  stateFile: string;
}

export const savedAs = ({ random }: Draft) =>
  random.chance(0.2) ? random.pick(Object.keys(SAVED) as (keyof typeof SAVED)[]) : 'plain';
