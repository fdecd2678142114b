// The window and the command both ask here how much each tool's entries are used. Nothing else reads a transcript.
import type { Doubt, EntryUse, ToolUse, UsageProgress } from '../../shared/context.ts';
import { COUNTED_KINDS, type CountedKind, entryKeyOf, USAGE_TOOL_IDS } from '../../shared/context-words.ts';
import { count } from '../../shared/count.ts';
import { isInUse, LOADED_KINDS, TOOL_NAMES, VIEWED_TOOL_IDS, type ViewedToolId } from '../../shared/loading.ts';
import { memoize } from '../base/collections.ts';
import { flatMapInSlices } from '../base/slices.ts';
import { listingsOf } from '../cost/listings.ts';
import { isInside } from '../fs/confinement.ts';
import type { Inspection } from '../inspection/inspect-tools.ts';
import { NAMING, type Naming } from '../tools/usage/naming.ts';
import type { Activation } from '../trust/activation.ts';
import { type Counts, countUses, toolsAmong } from '../usage/count.ts';
import { countedEntriesOf, workspaceOf } from '../usage/count-entries.ts';
import { type CountedEntry, matcherOf } from '../usage/count-names.ts';
import { type Places, placesOf } from '../usage/count-places.ts';
import { readSessions } from '../usage/read-sessions.ts';
import { namesakeOf, whyTooEarly } from '../usage/removable.ts';
import type { RecordedSessions } from '../usage/sessions.ts';
import { exampleIn } from './example.ts';
import type { Services } from './services.ts';

export interface UseInput {
  tools: readonly ViewedToolId[];
  inspection: Inspection;
  activation: Activation;
  services: Services;
  since: number | null;
  signal: AbortSignal;
  onProgress?(progress: UsageProgress): void;
}

/** This is what one tool's records say of its entries. */
interface Reading extends RecordedSessions, Counts {
  tool: ViewedToolId;
  entries: CountedEntry[];
  naming?: Naming;
  /** The tool may have used an entry of these kinds without a trace. */
  unknownKinds: readonly CountedKind[];
}

const withRecords = (tool: ViewedToolId) => USAGE_TOOL_IDS.find((each) => each === tool);

async function sessionsOf(viewed: ViewedToolId, input: UseInput): Promise<RecordedSessions> {
  const { inspection, services, since, signal, onProgress } = input;
  const tool = withRecords(viewed);
  if (!tool)
    return {
      sessions: [],
      gaps: [`Dotdeck does not read ${TOOL_NAMES[viewed]}'s record of its sessions, so use is unknown.`],
    };
  const { home, env } = inspection.start;
  const example = exampleIn(services.home).folder;
  const isExample = isInside(home, example);
  // No other tool has run in the example's home, and a look there would replace what is kept of the user's transcripts.
  if (isExample && tool !== 'dotdeck') return { sessions: [], gaps: [] };
  const { sessions, gaps } = await readSessions({ tool, home, env, store: services.store, since, signal, onProgress });
  if (tool !== 'dotdeck') return { sessions, gaps };
  // The example has a global layer of its own, so its chats and the user's say nothing of each other's entries.
  return { sessions: sessions.filter(({ cwd }) => (cwd !== null && isInside(cwd, example)) === isExample), gaps };
}

async function readingOf(tool: ViewedToolId, input: UseInput, places: Places): Promise<Reading> {
  const { sessions, gaps } = await sessionsOf(tool, input);
  const recorded = withRecords(tool);
  const naming = recorded && NAMING[recorded];
  const entries = countedEntriesOf(tool, input.inspection, input.activation, naming);
  const counts = await countUses(sessions, naming ? matcherOf(entries, naming, places) : () => [], places);
  input.signal.throwIfAborted();
  const isUnread = counts.examinedIn(null).sessions === 0 && gaps.length > 0;
  const unrecorded = naming?.unrecorded ?? [];
  const unseen = unrecorded
    .filter((kind) => entries.some((entry) => entry.kind === kind))
    .map((kind) => `${TOOL_NAMES[tool]} does not record which ${LOADED_KINDS[kind].noun} was used.`);
  const unknownKinds = isUnread ? COUNTED_KINDS : unrecorded;
  return { ...counts, tool, sessions, gaps: [...gaps, ...unseen], entries, naming, unknownKinds };
}

/** An entry that is idle in one tool may be used daily in another, so those are read while any such entry is left. */
async function removableOf(
  own: Reading,
  read: (tool: ViewedToolId) => Promise<Reading>,
  input: UseInput,
  places: Places,
) {
  const isUsedHere = namesakeOf(own.tallies.keys());
  const doubts = new Map<CountedEntry, Doubt>();
  let left = await flatMapInSlices(own.entries, (entry) => {
    if (own.unknownKinds.includes(entry.kind) || !isInUse(entry.state) || own.tallies.has(entry)) return [];
    const reason = isUsedHere(entry) ? 'used-by-name' : whyTooEarly(entry, own);
    if (reason) doubts.set(entry, { reason, tool: own.tool });
    return reason ? [] : [entry];
  });
  const gaps: string[] = [];
  for (const tool of VIEWED_TOOL_IDS.toSorted(
    (one, other) => Number(!withRecords(one)) - Number(!withRecords(other)),
  )) {
    if (left.length === 0) break;
    const isPresent = tool === 'dotdeck' || input.inspection.tools[tool].isPresent;
    if (!isPresent && !withRecords(tool)) continue;
    const other = await read(tool);
    // A tool may have used something of that name which it does not load here, or no longer has.
    const byName =
      other.naming && (await countUses(other.sessions, matcherOf(left, other.naming, places, true), places));
    const isUsed = namesakeOf([...other.tallies.keys(), ...(byName?.tallies.keys() ?? [])]);
    const mayBeUsed = namesakeOf(
      other.entries.filter(({ kind, state }) => isPresent && isInUse(state) && other.unknownKinds.includes(kind)),
    );
    for (const entry of left)
      if (isUsed(entry) || mayBeUsed(entry))
        doubts.set(entry, { reason: isUsed(entry) ? 'used-by-name' : 'unknown-use', tool });
    const unused = left.filter((entry) => !isUsed(entry));
    const used = left.length - unused.length;
    if (used > 0 && tool !== own.tool)
      gaps.push(
        `${TOOL_NAMES[tool]} used ${count(used, 'entry', 'entries')} that ${TOOL_NAMES[own.tool]} did not, so Dotdeck does not suggest removing ${used === 1 ? 'it' : 'them'}.`,
      );
    left = unused.filter((entry) => !mayBeUsed(entry));
    const kept = unused.length - left.length;
    if (kept > 0)
      gaps.push(
        `${TOOL_NAMES[tool]} also loads ${count(kept, 'unused entry', 'unused entries')}. Use there is unknown, so Dotdeck does not suggest removing ${kept === 1 ? 'it' : 'them'}.`,
      );
  }
  return { removable: new Set(left), doubts, gaps };
}

/** The returned function gives the names of a server's tools, as far as its last listing has them. */
function listedToolsOf(tool: ViewedToolId, { services, inspection, activation }: UseInput) {
  const listings = listingsOf(services, inspection, activation);
  return (server: CountedEntry): string[] => {
    // Dotdeck records a tool by the server's own name for it.
    if (tool === 'dotdeck') return [];
    const loaded = inspection.tools[tool].entries.find((entry) => entryKeyOf(entry) === entryKeyOf(server));
    return (loaded && listings.ofTool(tool, loaded)?.tools.map(({ name }) => name)) ?? [];
  };
}

export async function usesOf(input: UseInput): Promise<ToolUse[]> {
  const places = placesOf(input.inspection);
  const workspace = workspaceOf(input.inspection, input.activation);
  const read = memoize((tool: ViewedToolId) => readingOf(tool, input, places));
  const uses: ToolUse[] = [];
  for (const tool of input.tools) {
    const own = await read(tool);
    const { removable, doubts, gaps } = await removableOf(own, read, input, places);
    const listedTools = listedToolsOf(tool, input);
    const entries = await flatMapInSlices(own.entries, (entry): EntryUse[] => {
      const { kind, id, path, scope } = entry;
      const tally = own.tallies.get(entry);
      const isKnown = !own.unknownKinds.includes(kind) && own.examinedIn(scope).sessions > 0;
      const use = { uses: isKnown ? (tally?.uses ?? 0) : null, lastUsedAt: tally?.lastUsedAt ?? null };
      const doubt = isKnown && doubts.get(entry);
      const tools = kind === 'mcp-server' &&
        isKnown && { tools: tally ? toolsAmong(tally.tools, listedTools(entry)) : [] };
      return [{ kind, id, path, ...use, isRemovable: removable.has(entry), ...(doubt && { doubt }), ...tools }];
    });
    const here = workspace === null ? { sessions: 0, days: 0 } : own.examinedIn(workspace);
    const examined = { ...own.examinedIn(null), workspaceSessions: here.sessions, workspaceDays: here.days };
    uses.push({ tool, examined: { ...examined, since: input.since, gaps: [...own.gaps, ...gaps] }, entries });
  }
  return uses;
}
