// These types say what text a tool sends for each entry. Nothing in this folder counts tokens.
import type { Files } from '../load/files.ts';
import type { LoadedEntry, Start } from '../load/loader.ts';

/** A server gave this when it was last asked. The tools are all of its own, whatever any settings switch off. */
export interface ServerListing {
  listedAt: number;
  instructions: string;
  tools: { name: string; description: string; inputSchema: Record<string, unknown> }[];
  hasResources: boolean;
}

/** An empty text means that nothing is sent, and null that Dotdeck does not know. */
export interface SentText {
  /** The tool sends this with every request, with the words that it puts around it. */
  always: string | null;
  /** It sends this too once the entry is used. */
  onDemand: string | null;
}

export interface SentEntry extends SentText {
  entry: LoadedEntry;
  /** The sentence says why a text is unknown, or what the tool does that makes it shorter. */
  note?: string;
  listedAt?: number;
  /** These are the tools that a server offers here. Their texts add to the server's own. */
  tools?: (SentText & { id: string })[];
}

export interface Sent {
  entries: SentEntry[];
  /** The tool adds each of these only because the user has some entry, as it adds a heading to a list of skills. */
  builtIn: { id: string; text: string }[];
}

export interface SentInput {
  /** These are the loader's entries. Those that cannot reach the model, and twins, are left out of the answer. */
  entries: readonly LoadedEntry[];
  files: Files;
  start: Start;
  /** The result is undefined for a server that has never been listed. */
  listingOf(server: LoadedEntry): ServerListing | undefined;
}

export type SentBy = (input: SentInput) => Sent;
