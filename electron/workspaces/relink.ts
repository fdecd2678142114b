import path from 'node:path';
import { DotdeckError } from '../../shared/errors.ts';
import type { StoredWorkspace } from '../../shared/workspace.ts';
import { isInside } from '../fs/confinement.ts';
import { addedScope } from '../knowledge/scopes.ts';
import { isAlive } from '../processes/identity.ts';
import { idForName } from '../scheduler/own-schedule.ts';
import { Schedules, scheduleKey } from '../scheduler/schedules.ts';
import type { Store } from '../store/store.ts';
import type { Services } from './services.ts';
import { storedWorkspaces } from './stored.ts';

type Storage = Pick<Services, 'store' | 'decisions'>;

const OWN_SCHEDULES = "SELECT key FROM schedules WHERE layer = 'workspace' AND scope = ?";

function requireStored(store: Store, workspace: string): StoredWorkspace {
  const stored = storedWorkspaces(store).find((each) => each.path === workspace);
  if (!stored) throw new DotdeckError('not_found', `Dotdeck holds nothing of a workspace at ${workspace}.`);
  return stored;
}

function assertIdle(store: Store, workspace: string): void {
  const sql = `SELECT owner FROM sessions WHERE workspace = ? AND kind = 'chat' AND owner IS NOT NULL
    UNION SELECT owner FROM runs WHERE status = 'running' AND schedule_key IN (${OWN_SCHEDULES})`;
  if (store.all<{ owner: string }>(sql, workspace, workspace).some(({ owner }) => isAlive(JSON.parse(owner))))
    throw new DotdeckError('busy', `A chat or a task of ${workspace} is still running. Stop it first.`);
}

/** Tool grants were given to the old folder, and its memories are read again from their files. */
function dropWhatDoesNotMove(store: Store, workspace: string): void {
  store.run('DELETE FROM tool_grants WHERE workspace = ?', workspace);
  store.run(
    "DELETE FROM knowledge WHERE layer = 'workspace' AND origin = 'memory' AND instr(path, ?) = 1",
    workspace + path.sep,
  );
}

function moveSchedules(store: Store, from: string, to: string): void {
  const schedules = new Schedules(store);
  for (const schedule of schedules.in(from)) {
    const { origin, key: oldKey, path: file } = schedule;
    const taken = schedules.in(to).map((each) => each.taskId);
    const taskId =
      origin === 'user' && taken.includes(schedule.taskId) ? idForName(schedule.taskId, taken) : schedule.taskId;
    const key = scheduleKey(origin, 'workspace', to, taskId);
    // A task's file may already have made its schedule in the new place. That one stays, and gains the runs.
    schedules.insert({
      ...schedule,
      key,
      taskId,
      scope: to,
      path: file && isInside(file, from) ? path.join(to, path.relative(from, file)) : file,
      grants: [],
      grantsFingerprint: null,
    });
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
 * Gives what is stored of the workspace at `from` to the one at `to`, beside what that has. Both are real paths.
 * Nothing shows that the two folders hold the same code, so no approval or tool grant moves.
 */
export function relinkWorkspace({ store, decisions }: Storage, from: string, to: string): StoredWorkspace {
  if (from === to) throw new DotdeckError('refused', `${from} cannot be re-linked to itself.`);
  const stored = requireStored(store, from);
  store.writeDurably(() => {
    assertIdle(store, from);
    decisions.revoke(from);
    dropWhatDoesNotMove(store, from);
    moveSchedules(store, from, to);
    store.run('UPDATE sessions SET workspace = ? WHERE workspace = ?', to, from);
    store.run('UPDATE knowledge SET scope = ? WHERE scope = ?', addedScope(to), addedScope(from));
    store.run('UPDATE audit SET scope = ? WHERE scope = ?', to, from);
  });
  return stored;
}

/** Erases all that is stored of a workspace whose folder is missing. */
export function forgetWorkspace({ store }: Storage, workspace: string): StoredWorkspace {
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
    store.run('DELETE FROM audit WHERE scope = ?', workspace);
  });
  return stored;
}
