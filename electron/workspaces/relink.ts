import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { DotdeckError } from '../../shared/errors.ts';
import type { Task } from '../../shared/tasks.ts';
import type { StoredWorkspace } from '../../shared/workspace.ts';
import { isInside } from '../fs/confinement.ts';
import { addedScope } from '../knowledge/scopes.ts';
import { forgetListings } from '../mcp/saved-listings.ts';
import { isAlive } from '../processes/identity.ts';
import type { Store } from '../store/store.ts';
import { idForName, scheduleKey } from './schedule-key.ts';
import type { Services } from './services.ts';
import { isMissing, storedWorkspaces } from './stored.ts';

type Storage = Pick<Services, 'store' | 'decisions'>;

/** The journal and the export records lie outside the database. `sync/file-history.ts` provides them. */
export interface FileHistory {
  knows(workspace: string): boolean;
  relink(from: string, to: string): void;
  forget(workspace: string): void;
}

const OWN_SCHEDULES = "SELECT key FROM schedules WHERE layer = 'workspace' AND scope = ?";
/** A schedule takes these columns to its new folder as they are. Its grants, and what they were given for, stay behind. */
const MOVED_COLUMNS = `origin, layer, configuration, definition, is_retired, held_by, failures, next_due_at, planned_at,
  wants_startup, last_success_at`;

function requireStored(store: Store, workspace: string): StoredWorkspace {
  const stored = storedWorkspaces(store).find((each) => each.path === workspace);
  if (!stored) throw new DotdeckError('not_found', `Dotdeck has nothing stored for a workspace at ${workspace}.`);
  return stored;
}

function assertIdle(store: Store, workspace: string): void {
  const sql = `SELECT owner FROM sessions WHERE workspace = ? AND kind = 'chat' AND owner IS NOT NULL
    UNION SELECT owner FROM runs WHERE status = 'running' AND schedule_key IN (${OWN_SCHEDULES})`;
  if (store.all<{ owner: string }>(sql, workspace, workspace).some(({ owner }) => isAlive(JSON.parse(owner))))
    throw new DotdeckError('busy', `A chat or a task of ${workspace} is still running. Stop it first.`);
}

/** Tool grants were given to the old folder, listings came from its code, and its memories are read again from their files. */
function dropWhatDoesNotMove(store: Store, workspace: string): void {
  store.run('DELETE FROM tool_grants WHERE workspace = ?', workspace);
  forgetListings(store, workspace);
  store.run(
    "DELETE FROM knowledge WHERE layer = 'workspace' AND origin = 'memory' AND instr(path, ?) = 1",
    workspace + path.sep,
  );
}

function schedulesIn(store: Store, workspace: string) {
  const sql = "SELECT key, origin, task_id AS id, path FROM schedules WHERE layer = 'workspace' AND scope = ?";
  return store.all<Pick<Task, 'key' | 'origin' | 'id' | 'path'>>(sql, workspace);
}

function moveSchedules(store: Store, from: string, to: string): void {
  for (const { origin, key: oldKey, id, path: file } of schedulesIn(store, from)) {
    const taken = schedulesIn(store, to).map((each) => each.id);
    const taskId = origin === 'user' && taken.includes(id) ? idForName(id, taken) : id;
    const key = scheduleKey(origin, 'workspace', to, taskId);
    // A task's file may already have made its schedule in the new folder. That one stays, and gains the runs.
    store.run(
      `INSERT OR IGNORE INTO schedules (key, task_id, scope, path, grants, ${MOVED_COLUMNS})
        SELECT ?, ?, ?, ?, '[]', ${MOVED_COLUMNS} FROM schedules WHERE key = ?`,
      key,
      taskId,
      to,
      file && isInside(file, from) ? path.join(to, path.relative(from, file)) : file,
      oldKey,
    );
    // An occurrence has one run at most, so one that ran in both places is dated a millisecond apart.
    store.run(
      `UPDATE runs SET schedule_key = ?, due_at = due_at - (due_at IN (SELECT due_at FROM runs WHERE schedule_key = ?))
        WHERE schedule_key = ?`,
      key,
      key,
      oldKey,
    );
    store.run('DELETE FROM schedules WHERE key = ?', oldKey);
  }
}

/**
 * What the database holds of the workspace at `from` goes to the one at `to`, beside what that has. Both are real
 * paths. Nothing shows that the two folders hold the same code, so no approval or tool grant moves.
 */
export function relinkStored({ store, decisions }: Storage, from: string, to: string): void {
  if (from === to) throw new DotdeckError('refused', `${from} cannot be re-linked to itself.`);
  requireStored(store, from);
  store.writeDurably(() => {
    assertIdle(store, from);
    decisions.revoke(from);
    dropWhatDoesNotMove(store, from);
    moveSchedules(store, from, to);
    store.run('UPDATE sessions SET workspace = ? WHERE workspace = ?', to, from);
    store.run('UPDATE knowledge SET scope = ? WHERE scope = ?', addedScope(to), addedScope(from));
    store.run('UPDATE audit SET scope = ? WHERE scope = ?', to, from);
  });
}

/** Everything that the database holds of the workspace is erased, but only if its folder is missing. */
function forgetStored(store: Store, workspace: string): StoredWorkspace {
  const stored = requireStored(store, workspace);
  if (!stored.isMissing)
    throw new DotdeckError(
      'refused',
      `${workspace} is still there. Only a workspace whose folder is missing can be forgotten.`,
    );
  store.erase(() => {
    assertIdle(store, workspace);
    dropWhatDoesNotMove(store, workspace);
    store.run(`DELETE FROM runs WHERE schedule_key IN (${OWN_SCHEDULES})`, workspace);
    store.run(`DELETE FROM schedules WHERE key IN (${OWN_SCHEDULES})`, workspace);
    store.run('DELETE FROM sessions WHERE workspace = ?', workspace);
    store.run('DELETE FROM knowledge WHERE scope = ?', addedScope(workspace));
    store.run('DELETE FROM approvals WHERE scope = ?', workspace);
    store.run('DELETE FROM accepted_items WHERE scope = ?', workspace);
    store.run('DELETE FROM audit_news WHERE scope = ?', workspace);
    store.run('DELETE FROM audit WHERE scope = ?', workspace);
  });
  return stored;
}

/** A folder that was only imported into or exported from has a history of changes, and nothing in the database. */
const hasOnlyHistory = (store: Store, history: FileHistory, folder: string) =>
  isMissing(folder) && history.knows(folder) && !storedWorkspaces(store).some((each) => each.path === folder);

export function relinkWorkspace(storage: Storage, history: FileHistory, from: string, to: string): void {
  if (!hasOnlyHistory(storage.store, history, from)) relinkStored(storage, from, to);
  history.relink(from, to);
}

/** The result counts what the database held, and is null if there was only a history of changes. */
export function forgetWorkspace({ store }: Storage, history: FileHistory, workspace: string): StoredWorkspace | null {
  const stored = hasOnlyHistory(store, history, workspace) ? null : forgetStored(store, workspace);
  history.forget(workspace);
  return stored;
}

/** The result is the real path that a folder had. Its own name is not followed, since a link may have been left in its place. */
export function formerRealPath(folder: string): string {
  const parent = path.dirname(folder);
  const canResolve = existsSync(parent) || path.dirname(parent) === parent;
  return path.join(canResolve ? realpathSync.native(parent) : formerRealPath(parent), path.basename(folder));
}
