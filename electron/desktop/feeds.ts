import type { Host } from '../host.ts';
import type { WorkspaceHandle } from '../workspaces/workspace-list.ts';
import { WorkspaceFeed } from './feed.ts';
import type { Context, Send } from './handlers/context.ts';

/** Each workspace that the window holds tells the page of its changes. A feed lasts as long as that hold. */
export function startFeeds({ workspaces, services }: Host, send: Send): Context['feedOf'] {
  const feeds = new WeakMap<WorkspaceHandle, WorkspaceFeed>();
  workspaces.on('shown', ({ path, workspace, listen }) =>
    listen('servers', () =>
      send('mcp.changed', { workspaceId: workspaces.idOf(path), servers: workspace.servers.list() }),
    ),
  );
  return (workspaceId) => {
    const handle = workspaces.handleOf(workspaceId);
    const feed =
      feeds.get(handle) ??
      new WorkspaceFeed(handle, services.environment, (delta) => send('workspace.delta', { workspaceId, ...delta }));
    feeds.set(handle, feed);
    return feed;
  };
}
