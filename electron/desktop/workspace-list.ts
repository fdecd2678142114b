import { mkdirSync, readFileSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import type { Workspace } from '../../shared/workspace.ts';
import { DotdeckError } from '../errors.ts';
import { writeAtomically } from '../fs/atomic-write.ts';
import type { WorkspaceOptions } from '../host.ts';
import { EXAMPLE_FOLDER } from '../package-root.ts';
import { isFolder } from '../protocol/watch/targets.ts';

export const GLOBAL_ID = 'global';
export const EXAMPLE_ID = 'example';
const EXAMPLE_PATH = realpathSync.native(path.join(EXAMPLE_FOLDER, 'workspace'));
const MAX_RECENT = 10;

/** IDs: a workspace's real path, or one of the two above. */
const savedSchema = z.object({ open: z.array(z.string()), recent: z.array(z.string()), activeId: z.string() });
type Saved = z.infer<typeof savedSchema>;

export function optionsOf(id: string): WorkspaceOptions {
  if (id === EXAMPLE_ID) return { workspace: EXAMPLE_PATH, globalRoot: path.join(EXAMPLE_FOLDER, 'global') };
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
  return realpathSync.native(path.basename(folder) === '.agents' ? path.dirname(folder) : folder);
}

/** Which workspaces are open, and which were, kept across restarts. */
export class WorkspaceList {
  readonly #file: string;
  readonly #onChange: () => void;
  #saved: Saved = { open: [], recent: [], activeId: GLOBAL_ID };

  constructor(file: string, onChange: () => void) {
    this.#file = file;
    this.#onChange = onChange;
    try {
      this.#saved = savedSchema.parse(JSON.parse(readFileSync(file, 'utf8')));
    } catch {
      // A first run, or a damaged list: neither should keep the window from opening.
    }
  }

  get state(): { open: Workspace[]; recent: Workspace[]; activeId: string } {
    const { open, recent, activeId } = this.#saved;
    return {
      open: [GLOBAL_ID, ...open].map(describeWorkspace),
      recent: recent.map(describeWorkspace),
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

  /** Switches to an open workspace, or opens a recent one. */
  activate(id: string): void {
    if (!this.isOpen(id) && !this.#saved.recent.includes(id))
      throw new DotdeckError('unknown_workspace', 'That workspace is neither open nor recent.');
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

  #save(saved: Saved): void {
    if (isDeepStrictEqual(saved, this.#saved)) return;
    this.#saved = saved;
    this.#onChange();
    mkdirSync(path.dirname(this.#file), { recursive: true, mode: 0o700 });
    writeAtomically(this.#file, JSON.stringify(saved, null, 2));
  }
}
