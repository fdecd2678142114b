// A server's cost comes from its last listing, which is found through these functions.
import type { LoadingToolId } from '../../shared/loading.ts';
import type { ResolvedEntryOf } from '../protocol/entry.ts';
import type { ServerListing } from '../tools/cost/sent.ts';
import type { LoadedEntry } from '../tools/load/loader.ts';

/** One listing serves every tool that starts the same server. A result is undefined if it has never been listed. */
export interface Listings {
  ofTool(tool: LoadingToolId, server: LoadedEntry): ServerListing | undefined;
  ofOwn(server: ResolvedEntryOf<'mcp-server'>): ServerListing | undefined;
}
