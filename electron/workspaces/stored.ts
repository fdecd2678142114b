// The database knows a workspace by its real path, so what it holds is stranded when the folder moves.

import { realpathSync } from 'node:fs';
import path from 'node:path';
import { compareText } from '../../shared/order.ts';
import type { StoredWorkspace } from '../../shared/workspace.ts';
import { addedScope } from '../knowledge/scopes.ts';
import { isFolder } from '../protocol/watch/targets.ts';
import { readFact, writeFact } from '../store/scheduler-facts.ts';
import type { Store } from '../store/store.ts';

type Part = Exclude<keyof StoredWorkspace, 'path' | 'isMissing'>;

// A task's file makes a schedule again wherever it is, so only the user's own count.
const COUNTS = `
  SELECT workspace AS path, 'chats' AS part, count(*) AS count FROM sessions WHERE kind = 'chat' GROUP BY 1
  UNION ALL SELECT substr(scope, length(?) + 1), 'knowledge', count(*) FROM knowledge WHERE scope GLOB ? GROUP BY 1
  UNION ALL SELECT scope, 'schedules', count(*) FROM schedules
    WHERE layer = 'workspace' AND origin = 'user' AND NOT is_retired GROUP BY 1
  UNION ALL SELECT scope, 'runs', count(*) FROM runs JOIN schedules ON key = schedule_key
    WHERE layer = 'workspace' GROUP BY 1
  UNION ALL SELECT scope, 'approvals', count(*)
    FROM (SELECT scope, layer FROM approvals UNION ALL SELECT scope, layer FROM accepted_items)
    WHERE layer = 'workspace' GROUP BY 1
  UNION ALL SELECT workspace, 'grants', count(*) FROM tool_grants GROUP BY 1`;

/** A link that was left in the folder's place leads to another workspace, so that counts as missing too. */
export function isMissing(workspace: string): boolean {
  return !isFolder(workspace) || realpathSync.native(workspace) !== workspace;
}

/** The list holds every workspace of which the database has something, sorted by path. */
export function storedWorkspaces(store: Store): StoredWorkspace[] {
  if (!store.exists) return [];
  const prefix = addedScope(null);
  const rows = store.all<{ path: string; part: Part; count: number }>(COUNTS, prefix, `${prefix}*`);
  return [...Map.groupBy(rows, (row) => row.path)]
    .filter(([folder]) => folder !== '')
    .map(([folder, own]) => {
      const stored = {
        path: folder,
        isMissing: isMissing(folder),
        chats: 0,
        knowledge: 0,
        schedules: 0,
        runs: 0,
        approvals: 0,
        grants: 0,
      };
      for (const { part, count } of own) stored[part] = count;
      return stored;
    })
    .sort((a, b) => compareText(a.path, b.path));
}

/** These workspaces hold an approval or a schedule of the user's own, so a scheduler serves them while they are closed too. */
export function workspacesWithSchedules(store: Store): string[] {
  const sql = `SELECT DISTINCT scope FROM approvals WHERE layer = 'workspace' AND approved_fingerprint IS NOT NULL
    UNION ALL SELECT scope FROM schedules WHERE origin = 'user' AND layer = 'workspace' AND NOT is_retired`;
  return store.exists ? store.all<{ scope: string }>(sql).map(({ scope }) => scope) : [];
}

/**
 * The app has these workspaces open. It must have this configuration, since another's policy might run what the app
 * would ask about.
 */
export function publishedWorkspaces(store: Store, configuration: string): string[] {
  const open = readFact(store, 'open-workspace').map((value) => JSON.parse(value));
  return open.filter((each) => each.configuration === configuration).map((each) => each.path);
}

export function publishWorkspaces(store: Store, configuration: string, paths: string[]): void {
  const values = paths.map((path) => JSON.stringify({ path, configuration }));
  writeFact(store, 'open-workspace', values);
}

/** A missing workspace may be this one if it was renamed in its parent folder, or moved under its name. */
function likelyOrigins(stored: readonly StoredWorkspace[], workspace: string): StoredWorkspace[] {
  return stored.filter(
    (each) =>
      each.isMissing &&
      (path.dirname(each.path) === path.dirname(workspace) || path.basename(each.path) === path.basename(workspace)),
  );
}

/** The window lists these, and offers unasked to re-link one that `isLikely` to be the workspace that it shows. */
export function missingWorkspaces(store: Store, workspace: string | null): (StoredWorkspace & { isLikely: boolean })[] {
  const stored = storedWorkspaces(store);
  // Once a folder has a history of its own, a neighbour that was deleted is no reason to interrupt.
  const hasOwn = stored.some((each) => each.path === workspace && each.chats + each.knowledge > 0);
  const likely = workspace === null || hasOwn ? [] : likelyOrigins(stored, workspace);
  return stored.filter((each) => each.isMissing).map((each) => ({ ...each, isLikely: likely.includes(each) }));
}

/** The result is null if nothing suggests that this workspace was moved. `from` is set when one missing workspace fits. */
export function suspectedMove(store: Store, workspace: string): { from: StoredWorkspace | undefined } | null {
  const stored = storedWorkspaces(store);
  const likely = likelyOrigins(stored, workspace);
  const isNew = !stored.some((each) => each.path === workspace);
  const isSuspected = likely.length > 0 || (isNew && stored.some((each) => each.isMissing));
  return isSuspected ? { from: likely.length === 1 ? likely[0] : undefined } : null;
}
