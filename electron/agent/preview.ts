// A preview is the lead's request before any message, in pieces that each say which entry they come from.
import type { Source } from '../../shared/diagnostics.ts';
import type { ResolvedEntry, ResolvedEntryOf } from '../protocol/entry.ts';
import type { ServerListing } from '../tools/cost/sent.ts';

/** The result is undefined for a server whose tools are not known. */
export type ListingOf = (server: ResolvedEntryOf<'mcp-server'>) => Omit<ServerListing, 'listedAt'> | undefined;

export interface RequestPiece {
  /** The pieces of one catalogue, or of one server's tools, share a label. Their texts join with nothing between. */
  label: string;
  text: string;
  /** This is the very `source` of the entry that the piece is sent for. */
  source?: Source | null;
  /** The piece describes the tool of this name, which is its server's own name for it. */
  tool?: string;
}

export interface PreviewedRequest {
  pieces: RequestPiece[];
  /** The agent may use the servers with these IDs, whose tools are not known. */
  unknownServers: string[];
  /** The model gets this text once the entry is used. It is empty for none, and null if it cannot be read. */
  onDemand(entry: ResolvedEntry): string | null;
}
