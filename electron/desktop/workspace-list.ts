import { mkdirSync, readFileSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { EXAMPLE_ID } from '../../shared/commands.ts';
import { DotdeckError } from '../../shared/errors.ts';
import type { AppState, Workspace } from '../../shared/workspace.ts';
import { writeAtomically } from '../fs/atomic-write.ts';
import { dotdeckHomeOf } from '../fs/paths.ts';
import type { WorkspaceOptions } from '../host.ts';
import { isFolder } from '../protocol/watch/targets.ts';
import { exampleIn } from '../workspaces/example.ts';

export const GLOBAL_ID = 'global';
const { workspace: EXAMPLE_PATH, globalRoot: EXAMPLE_GLOBAL_ROOT } = exampleIn(dotdeckHomeOf(process.env));
const MAX_RECENT = 10;

/** IDs: a workspace's real path, or `GLOBAL_ID` or `EXAMPLE_ID`. */
const savedSchema = z.object({ open: z.array(z.string()), recent: z.array(z.string()), activeId: z.string() });
type Saved = z.infer<typeof savedSchema>;

export function optionsOf(id: string): WorkspaceOptions {
  if (id === EXAMPLE_ID) return { workspace: EXAMPLE_PATH, globalRoot: EXAMPLE_GLOBAL_ROOT };
  return { workspace: id === GLOBAL_ID ? null : id };
}

/** A workspace's real path, by which the scheduler knows it; null for the global layer. */
export function pathOfId(id: string): string | null {
  return id === EXAMPLE_ID ? EXAMPLE_PATH : id === GLOBAL_ID ? null : id;
}

export function idOfPath(realPath: string | null): string {
  return realPath === EXAMPLE_PATH ? EXAMPLE_ID : (realPath ?? GLOBAL_ID);
}

export function describeWorkspace(id: string): Workspace {
  const name = id === GLOBAL_ID ? 'Global' : id === EXAMPLE_ID ? 'Example' : path.basename(id) || id;
  return { id, name, path: optionsOf(id).workspace ?? null };
}

/** The ID of the workspace that a folder stands for: a `.agents` folder stands for its parent. */
export function idOfFolder(folder: string): string {
  if (!folder || !isFolder(folder)) {
    throw new DotdeckError(
      'not_a_folder',
      `${folder || 'That'} is not a folder. Open a project's folder, or its .agents folder.`,
    );
  }
  return idOfPath(realpathSync.native(path.basename(folder) === '.agents' ? path.dirname(folder) : folder));
}

/** Which workspaces are open, and which were, kept across restarts. */
export class WorkspaceList {
  readonly #file: string;
  readonly #onChange: () => void;
  #saved: Saved = { open: [], recent: [], activeId: GLOBAL_ID };
  #scheduled: string[] = [];

  constructor(file: string, onChange: () => void) {
    this.#file = file;
    this.#onChange = onChange;
    try {
      this.#saved = savedSchema.parse(JSON.parse(readFileSync(file, 'utf8')));
    } catch {
      // A first run, or a damaged list: neither should keep the window from opening.
    }
  }

  get state(): Pick<AppState, 'open' | 'scheduled' | 'recent' | 'activeId'> {
    const { open, recent, activeId } = this.#saved;
    return {
      open: [GLOBAL_ID, ...open].map(describeWorkspace),
      scheduled: this.#scheduled.filter((id) => !this.isOpen(id)).map(describeWorkspace),
      recent: recent.filter((id) => !this.#scheduled.includes(id)).map(describeWorkspace),
      activeId: this.isOpen(activeId) ? activeId : GLOBAL_ID,
    };
  }

  isOpen(id: string): boolean {
    return id === GLOBAL_ID || this.#saved.open.includes(id);
  }

  open(id: string): void {
    const { open, recent } = this.#saved;
    this.#save({
      open: this.isOpen(id) ? open : [...open, id],
      recent: recent.filter((each) => each !== id),
      activeId: id,
    });
  }

  /** Names the workspaces whose tasks run, open or not, so that each stays listed. */
  setScheduled(ids: string[]): void {
    if (isDeepStrictEqual(ids, this.#scheduled)) return;
    this.#scheduled = ids;
    this.#onChange();
  }

  isListed(id: string): boolean {
    return this.isOpen(id) || this.#scheduled.includes(id) || this.#saved.recent.includes(id);
  }

  /** Switches to an open workspace, or opens a listed one. */
  activate(id: string): void {
    if (!this.isListed(id)) throw new DotdeckError('unknown_workspace', 'That workspace is neither open nor recent.');
    this.open(id);
  }

  close(id: string): void {
    const { open, recent, activeId } = this.#saved;
    if (!open.includes(id)) return;
    const rest = open.filter((each) => each !== id);
    this.#save({
      open: rest,
      recent: [id, ...recent].slice(0, MAX_RECENT),
      activeId: activeId === id ? (rest.at(-1) ?? GLOBAL_ID) : activeId,
    });
  }

  remove(id: string): void {
    this.close(id);
    this.#save({ ...this.#saved, recent: this.#saved.recent.filter((each) => each !== id) });
  }

  #save(saved: Saved): void {
    if (isDeepStrictEqual(saved, this.#saved)) return;
    this.#saved = saved;
    this.#onChange();
    mkdirSync(path.dirname(this.#file), { recursive: true, mode: 0o700 });
    writeAtomically(this.#file, JSON.stringify(saved, null, 2));
  }
}
