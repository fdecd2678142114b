// The database knows a workspace by its real path, so what it holds is stranded when the folder moves.
import { realpathSync } from 'node:fs';
import path from 'node:path';
import { compareText } from '../../shared/order.ts';
import type { StoredWorkspace } from '../../shared/workspace.ts';
import { addedScope } from '../knowledge/scopes.ts';
import { isFolder } from '../protocol/watch/targets.ts';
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
  UNION ALL SELECT scope, 'approvals', count(*) FROM approvals WHERE layer = 'workspace' GROUP BY 1
  UNION ALL SELECT workspace, 'grants', count(*) FROM tool_grants GROUP BY 1`;

/** A link that was left in the folder's place leads to another workspace, so that counts as missing too. */
export function isMissing(workspace: string): boolean {
  return !isFolder(workspace) || realpathSync.native(workspace) !== workspace;
}

/** Every workspace that the database holds something of, by path. */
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

/** The missing workspaces that this one may be: renamed in its parent folder, or moved under its name. */
export function likelyOrigins(stored: readonly StoredWorkspace[], workspace: string): StoredWorkspace[] {
  return stored.filter(
    (each) =>
      each.isMissing &&
      (path.dirname(each.path) === path.dirname(workspace) || path.basename(each.path) === path.basename(workspace)),
  );
}
