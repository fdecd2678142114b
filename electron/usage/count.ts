// This file counts one tool's recorded uses for each of its entries.
import { isInUse, type LoadState } from '../../shared/loading.ts';
import { memoize } from '../base/collections.ts';
import { localDayOf } from '../base/local-day.ts';
import { runInSlices } from '../base/slices.ts';
import { isInside } from '../fs/confinement.ts';
import { type CountedEntry, looseSpelling, type Match, type Matcher } from './count-names.ts';
import type { Places } from './count-places.ts';
import type { RecordedSession } from './sessions.ts';

export interface Tally {
  uses: number;
  lastUsedAt: number;
}

export interface Counts {
  /** An entry that was not used is not here. A server's tools are under their names as recorded. */
  tallies: Map<CountedEntry, Tally & { tools: Map<string, Tally> }>;
  /** The result says how many sessions started in this scope, and on how many days they were active. */
  examinedIn(scope: string | null): { sessions: number; days: number };
}

const isInScope = (folder: string | null, scope: string | null) =>
  scope === null || (folder !== null && isInside(folder, scope));

/** An entry that is switched off now was probably the winner when it was used. */
const rankOf = (state: LoadState) => (isInUse(state) ? 0 : state === 'shadowed' ? 2 : 1);

/** Several entries win where the tool joins their definitions, or where Dotdeck cannot tell which it takes. */
function winnersOf(matches: Match[], folder: string | null): Match {
  for (const { entries, tool } of matches) {
    const rivals = entries.filter(({ scope }) => isInScope(folder, scope));
    const best = Math.min(...rivals.map(({ state }) => rankOf(state)));
    if (rivals.length > 0) return { entries: rivals.filter(({ state }) => rankOf(state) === best), tool };
  }
  return { entries: [] };
}

const added = (to: Tally | undefined, { uses, lastUsedAt }: Tally): Tally => ({
  uses: (to?.uses ?? 0) + uses,
  lastUsedAt: Math.max(to?.lastUsedAt ?? 0, lastUsedAt),
});

interface Hit {
  entry: CountedEntry;
  tool?: string;
  use: RecordedSession['uses'][number];
}

function tallyOf(hits: Hit[]): Tally {
  const countOf = (half: Hit['use']['half']) => hits.filter(({ use }) => use.half === half).length;
  return {
    uses: countOf(undefined) + Math.max(countOf('written'), countOf('ran')),
    lastUsedAt: hits.reduce((last, { use }) => Math.max(last, use.at), 0),
  };
}

export async function countUses(sessions: RecordedSession[], match: Matcher, places: Places): Promise<Counts> {
  const tallies: Counts['tallies'] = new Map();
  const started = new Map<string | null, { sessions: number; days: Set<string> }>();

  function hitsOf(use: Hit['use'], cwd: string | null, folder: string | null): Hit[] {
    const { entries, tool } = winnersOf(match(use, cwd), folder);
    const runsIn = entries.find((entry) => entry.runsIn)?.runsIn;
    return [
      ...entries.map((entry) => ({ entry, tool, use })),
      ...(runsIn && !/[\\/]/.test(use.name) ? hitsOf({ kind: 'agent', name: runsIn, at: use.at }, cwd, folder) : []),
    ];
  }

  function addTo(entry: CountedEntry, hits: Hit[]): void {
    const tools = tallies.get(entry)?.tools ?? new Map<string, Tally>();
    for (const ofTool of Map.groupBy(hits, ({ tool }) => tool && looseSpelling(tool)).values()) {
      const tally = tallyOf(ofTool);
      tallies.set(entry, { ...added(tallies.get(entry), tally), tools });
      // A script spells a tool as its language allows, and an event as the server does.
      const name = (ofTool.find(({ use }) => use.tool) ?? ofTool[0])?.tool;
      if (name) tools.set(name, added(tools.get(name), tally));
    }
  }

  function* steps() {
    for (const { cwd, days, uses } of sessions) {
      const folder = cwd && places.realOf(cwd);
      const hits: Hit[] = [];
      for (const use of uses) yield hits.push(...hitsOf(use, cwd, folder));
      for (const [entry, own] of Map.groupBy(hits, ({ entry }) => entry)) yield addTo(entry, own);
      yield;
      // A session with no answer, such as a mere `/login`, is no evidence unless it used one of the entries.
      const active = days.length > 0 ? days : hits.map(({ use }) => localDayOf(use.at));
      if (active.length === 0) continue;
      const there = started.get(folder) ?? { sessions: 0, days: new Set<string>() };
      started.set(folder, there);
      there.sessions += 1;
      for (const day of active) there.days.add(day);
    }
  }
  await runInSlices(steps());

  const examinedIn = memoize((scope: string | null) => {
    const within = [...started].flatMap(([folder, there]) => (isInScope(folder, scope) ? [there] : []));
    return {
      sessions: within.reduce((sum, there) => sum + there.sessions, 0),
      days: new Set(within.flatMap(({ days }) => [...days])).size,
    };
  });
  return { tallies, examinedIn };
}

/** Names that differ only as a tool respells them are one, and take the server's own spelling where that is known. */
export function toolsAmong(tools: Map<string, Tally>, listed: string[]): (Tally & { id: string })[] {
  const joined = new Map<string, Tally>();
  const known = [...listed, ...[...tools.keys()].sort()];
  for (const [name, tally] of tools) {
    const id = listed.includes(name)
      ? name
      : (known.find((each) => looseSpelling(each) === looseSpelling(name)) ?? name);
    joined.set(id, added(joined.get(id), tally));
  }
  return [...joined].map(([id, tally]) => ({ id, ...tally })).sort((one, other) => other.uses - one.uses);
}
