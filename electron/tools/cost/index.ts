// This table says what text each tool sends for the user's entries.
import { isInUse, type LoadingToolId } from '../../../shared/loading.ts';
import type { LoadedEntry } from '../load/loader.ts';
import type { SentBy, SentEntry, SentInput } from './sent.ts';

function sentFor(entry: LoadedEntry, { files, listingOf }: SentInput): SentEntry {
  if (entry.kind === 'mcp-server') {
    const listing = listingOf(entry);
    if (!listing) return { entry, always: null, onDemand: null, note: 'This server has not been measured.' };
    const tools = listing.tools.map((tool) => ({ id: tool.name, always: JSON.stringify(tool), onDemand: '' }));
    return { entry, always: listing.instructions, onDemand: '', listedAt: listing.listedAt, tools };
  }
  const text = entry.isUnopened ? undefined : files.read(entry.path, entry.importedBy).value;
  if (text === undefined) return { entry, always: null, onDemand: null, note: 'Dotdeck did not open this file.' };
  if (entry.state === 'on-demand') return { entry, always: '', onDemand: text };
  if (entry.kind === 'instructions' || entry.kind === 'rule') return { entry, always: text, onDemand: '' };
  return { entry, always: `- ${entry.id}: ${entry.description ?? ''}\n`, onDemand: text };
}

const plainly: SentBy = (input) => ({
  entries: input.entries
    .filter(({ kind, state, twin }) => isInUse(state) && !twin && kind !== 'settings' && kind !== 'plugin')
    .map((entry) => sentFor(entry, input)),
  builtIn: [],
});

export const SENT_BY: Record<LoadingToolId, SentBy> = {
  'claude-code': plainly,
  codex: plainly,
  gemini: plainly,
  opencode: plainly,
  cursor: plainly,
  vscode: plainly,
};
