// A server's cost comes from its last listing, which is found through these functions.
import { systemCode } from '../../shared/errors.ts';
import type { LoadingToolId } from '../../shared/loading.ts';
import type { Inspection } from '../inspection/inspect-tools.ts';
import type { ServerDefinition } from '../mcp/launch.ts';
import { listingKeyOf } from '../mcp/listing-key.ts';
import { readListing } from '../mcp/saved-listings.ts';
import type { McpServices } from '../mcp/services.ts';
import type { ResolvedEntryOf } from '../protocol/entry.ts';
import type { ServerListing } from '../tools/cost/sent.ts';
import { unlessUntranslatable } from '../tools/formats/errors.ts';
import type { LoadedEntry } from '../tools/load/loader.ts';
import type { Activation } from '../trust/activation.ts';
import { toolServerOf } from './tool-server.ts';

/** One listing serves every tool that starts the same server. A result is undefined if it has never been listed. */
export interface Listings {
  ofTool(tool: LoadingToolId, server: LoadedEntry): ServerListing | undefined;
  ofOwn(server: ResolvedEntryOf<'mcp-server'>): ServerListing | undefined;
}

/** Nothing is started or created. A database that cannot be read has no listings, and `activation` says what is wrong. */
export function listingsOf(
  { store, environment }: Pick<McpServices, 'store' | 'environment'>,
  inspection: Inspection,
  { resolution: { config } }: Pick<Activation, 'resolution'>,
): Listings {
  const known = new WeakMap<object, ServerListing | undefined>();
  function read(server: object, define: () => ServerDefinition | undefined): ServerListing | undefined {
    if (known.has(server)) return known.get(server);
    const definition = store.exists ? define() : undefined;
    try {
      known.set(server, definition && readListing(store, listingKeyOf(definition, environment).key));
    } catch (error) {
      if (systemCode(error) !== 'store') throw error;
    }
    return known.get(server);
  }
  return {
    ofTool: (tool, entry) =>
      read(entry, () => unlessUntranslatable(() => toolServerOf(tool, entry, inspection, config))),
    ofOwn: (entry) => read(entry, () => ({ entry, config })),
  };
}
