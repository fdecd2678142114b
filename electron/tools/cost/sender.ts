// This file holds what all tools have in common: which entries count, and what is unknown. A sender gives the words.
import { isInUse } from '../../../shared/loading.ts';
import { shownPath } from '../load/folders.ts';
import type { LoadedEntry } from '../load/loader.ts';
import type { Sent, SentBy, SentEntry, SentInput, ServerListing } from './sent.ts';

export type Texts = Omit<SentEntry, 'entry'>;
export type ListedTool = ServerListing['tools'][number];

export interface Sender {
  /** `saved` is the text of the entry's file. A kind that is missing here sends nothing itself. */
  kinds: Partial<Record<LoadedEntry['kind'], (entry: LoadedEntry, saved: string) => Texts>>;
  server(entry: LoadedEntry, listing: ServerListing): Texts;
  /** Each key names a text that the tool adds because of the entries that it sends. Any other value adds nothing. */
  builtIn(sent: readonly SentEntry[]): Record<string, string | false | undefined>;
}

export const NOT_MEASURED = 'This server has not been measured, so its tools are not known.';

/** A tool's own prose is kept as its size alone. Each of these words is one token. */
export const proseOfSize = (tokens: number) => ' the'.repeat(tokens);

/** The text stands within the JSON of a tool's definition. */
export const inJson = (text: string) => JSON.stringify(text).slice(1, -1);

/** The tools send a text as it was saved, so this takes one with a byte order mark or CRLF, and keeps its line endings. */
export const bodyOf = (saved: string) => saved.replace(/^\ufeff?---[ \t]*\r?\n(?:.*?\n)??---/s, '').trim();

export const sentAlways = (always: string): Texts => ({ always, onDemand: '' });

/** Instructions are sent whole, either from the start or once something brings them in. */
export const sentByState = ({ state }: LoadedEntry, text: string, later = text): Texts =>
  state === 'on-demand' ? { always: '', onDemand: later } : sentAlways(text);

/** The list has the entry's line from the start, unless the loader found otherwise. Its text comes with its use. */
export function listed(entry: LoadedEntry, usual: string, onDemand: string): Texts {
  const { state, sending, description = '', reason } = entry;
  if (state === 'on-demand') return { always: '', onDemand };
  const isShortened = sending?.line && !sending.line.includes(description);
  return { always: sending?.line ?? usual, onDemand, ...(isShortened && { note: reason }) };
}

export const asPrompt = (entry: LoadedEntry, text: string): Texts => ({
  ...sentByState(entry, text),
  note: "It takes the place of the tool's own prompt, whose tokens are not taken off.",
});

/** The result holds the entries of these kinds that add to every request. */
export const sentOf = (sent: readonly SentEntry[], ...kinds: LoadedEntry['kind'][]) =>
  sent.filter(({ entry, always }) => always && kinds.includes(entry.kind));

/** A server has its listing in `sent` only if it is the one of its name that counts. */
export const hasResources = (sent: readonly SentEntry[], { listingOf }: SentInput) =>
  sent.some(({ entry, tools }) => tools && listingOf(entry)?.hasResources);

function textsOf(entry: LoadedEntry, sender: Sender, { files, listingOf }: SentInput): Texts | undefined {
  if (entry.kind === 'mcp-server') {
    const listing = listingOf(entry);
    if (listing) return { ...sender.server(entry, listing), listedAt: listing.listedAt };
    return { always: null, onDemand: null, note: NOT_MEASURED };
  }
  const read = sender.kinds[entry.kind];
  if (!read) return undefined;
  const saved = entry.isUnopened ? undefined : files.read(entry.path, entry.importedBy).value;
  if (saved !== undefined) return read(entry, saved);
  return { always: entry.state === 'on-demand' ? '' : null, onDemand: null, note: 'Dotdeck did not read this text.' };
}

/** Of the rivals for a name the tool keeps one, and of a server's parts it makes one. The last stands for them all. */
function keyOfRivals({ kind, id, state }: LoadedEntry): string | undefined {
  return kind === 'mcp-server' || (state === 'conflict' && kind !== 'command') ? `${kind}\0${id}` : undefined;
}

export const sentBy =
  (senderOf: (input: SentInput) => Sender): SentBy =>
  (input): Sent => {
    const sender = senderOf(input);
    const used = input.entries.filter(({ state, twin }) => isInUse(state) && !twin);
    const counted = new Map(used.map((entry) => [keyOfRivals(entry), entry]));
    counted.delete(undefined);
    const entries = used.flatMap((entry): SentEntry | [] => {
      const other = counted.get(keyOfRivals(entry)) ?? entry;
      if (other === entry) {
        const texts = textsOf(entry, sender, input);
        return texts ? { entry, ...texts } : [];
      }
      const note = `Only one of this name is sent, and it is counted at ${shownPath(other.path, input.start)}.`;
      return { entry, always: '', onDemand: '', note };
    });
    const builtIn = Object.entries(sender.builtIn(entries)).flatMap(([id, text]) => (text ? { id, text } : []));
    return { entries, builtIn };
  };
