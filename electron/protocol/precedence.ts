import type { Diagnostic } from '../../shared/diagnostics.ts';
import { KINDS } from '../../shared/kinds.ts';
import { compareEntries } from '../../shared/order.ts';
import { LAYERS, type Status } from '../../shared/vocabulary.ts';
import { diagnostic, quote } from '../base/diagnostics.ts';
import type { ParsedEntry, ResolvedEntry } from './entry.ts';

export interface Ranking {
  entries: ResolvedEntry[];
  /** Each pair holds a shadowed entry and the one that replaces it. */
  shadowed: { loser: ParsedEntry; winner: ParsedEntry }[];
}

function layerRank({ kind, source }: ParsedEntry): number {
  // An explicit delegate is the one exception to the order of layers.
  return kind === 'agent' && source.layer === 'explicit' ? LAYERS.length : LAYERS.indexOf(source.layer);
}

function beats(challenger: ParsedEntry, holder: ParsedEntry): boolean {
  return (layerRank(challenger) - layerRank(holder) || challenger.priority - holder.priority) > 0;
}

/** Each kind and ID gets one winner. The result is in a manifest's order. */
export function rank(found: readonly ParsedEntry[]): Ranking {
  const sorted = found.toSorted(compareEntries);
  const ranking: Ranking = { entries: [], shadowed: [] };
  for (let start = 0, end = 1; start < sorted.length; start = end++) {
    while (sorted[end]?.id === sorted[start]?.id && sorted[end]?.kind === sorted[start]?.kind) end += 1;
    const rivals = sorted.slice(start, end);
    let winner: ParsedEntry | undefined;
    for (const entry of rivals) if (entry.state !== 'invalid' && (!winner || beats(entry, winner))) winner = entry;

    for (const entry of rivals) {
      const shadower = entry.state === 'invalid' || entry === winner ? undefined : winner;
      const status: Status = shadower ? 'shadowed' : entry.state === 'usable' ? 'effective' : entry.state;
      ranking.entries.push({ ...entry, status, shadowedBy: shadower?.key ?? null });
      if (shadower) ranking.shadowed.push({ loser: entry, winner: shadower });
    }
  }
  return ranking;
}

/** Shadowing is ordinary, except where the configuration is involved or two copies of a skill have drifted apart. */
export function findCollisions(
  { shadowed }: Ranking,
  sameContent: (a: ParsedEntry, b: ParsedEntry) => boolean,
): Diagnostic[] {
  return shadowed.flatMap(({ loser, winner }) => {
    const isSameLayer = loser.source.layer === winner.source.layer;
    if (isSameLayer ? sameContent(loser, winner) : ![loser, winner].some(({ source }) => source.layer === 'explicit'))
      return [];
    const advice =
      loser.kind === 'skill'
        ? 'Remove the stale copy, or make it a link to the other.'
        : 'To keep both, give one another "id".';
    const replaced = `The ${KINDS[loser.kind].noun} ${quote(loser.id)} in ${loser.source.path} is replaced by the one in ${winner.source.path}`;
    const message = isSameLayer
      ? `${replaced}, and the two differ. ${advice}`
      : `${replaced}. Rename one of them if you want both.`;
    return [diagnostic(isSameLayer ? 'info' : 'warning', 'collision', message, loser.source, [winner.source])];
  });
}
