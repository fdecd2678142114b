import { DotdeckError } from '../../shared/errors.ts';
import type { Host } from '../host.ts';
import type { Workspace } from '../workspaces/workspace.ts';
import { WorkspaceFeed } from './feed.ts';
import type { Send } from './handlers/context.ts';
import { optionsOf, type WorkspaceList } from './workspace-list.ts';

/** The feeds of the open workspaces, each started when it is first asked for. */
export class Feeds {
  readonly #feeds = new Map<string, { feed: WorkspaceFeed; onServers(): void }>();
  readonly #host: Host;
  readonly #list: WorkspaceList;
  readonly #send: Send;

  constructor(host: Host, list: WorkspaceList, send: Send) {
    this.#host = host;
    this.#list = list;
    this.#send = send;
  }

  of(workspaceId: string): WorkspaceFeed {
    if (!this.#list.isOpen(workspaceId)) throw new DotdeckError('unknown_workspace', 'That workspace is not open.');
    return this.#feeds.get(workspaceId)?.feed ?? this.#start(workspaceId);
  }

  workspace(workspaceId: string): Workspace {
    return this.of(workspaceId).workspace;
  }

  /** The scheduler may go on holding the workspace, so what the window started in it is stopped here. */
  async close(workspaceId: string, { keepsServers = false } = {}): Promise<void> {
    const started = this.#feeds.get(workspaceId);
    if (!started) return;
    const { feed, onServers } = started;
    this.#feeds.delete(workspaceId);
    feed.dispose();
    feed.workspace.off('servers', onServers);
    await feed.workspace.stopWork({ keepsServers }).finally(() => this.#host.release(feed.workspace));
  }

  #start(workspaceId: string): WorkspaceFeed {
    const workspace = this.#host.follow(optionsOf(workspaceId));
    const { environment } = this.#host.services;
    const feed = new WorkspaceFeed(workspace, environment, (delta) =>
      this.#send('workspace.delta', { workspaceId, ...delta }),
    );
    const onServers = () => this.#send('mcp.changed', { workspaceId, servers: workspace.servers.list() });
    workspace.on('servers', onServers);
    this.#feeds.set(workspaceId, { feed, onServers });
    return feed;
  }
}
