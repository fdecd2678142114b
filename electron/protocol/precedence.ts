import type { Diagnostic } from '../../shared/diagnostics.ts';
import { UNNAMED_HOOK } from '../../shared/hooks.ts';
import { KINDS } from '../../shared/kinds.ts';
import { compareEntries } from '../../shared/order.ts';
import { LAYERS, type Status } from '../../shared/vocabulary.ts';
import { diagnostic, quote } from '../base/diagnostics.ts';
import { effective, type ParsedEntry, type ResolvedEntry } from './entry.ts';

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

/**
 * A hook may be the user's guard, so a workspace replaces one only with a hook that runs, and so needs an approval. Two
 * files in Claude Code's shape share an ID by accident, and both count.
 */
function standsAlone({ kind, id, state, source }: ParsedEntry): boolean {
  return kind === 'hook' && (id === UNNAMED_HOOK || (source.layer === 'workspace' && state !== 'usable'));
}

const competes = (entry: ParsedEntry) => entry.state !== 'invalid' && !standsAlone(entry);

/** Each kind and ID gets one winner. The result is in a manifest's order. */
export function rank(found: readonly ParsedEntry[]): Ranking {
  const sorted = found.toSorted(compareEntries);
  const ranking: Ranking = { entries: [], shadowed: [] };
  for (let start = 0, end = 1; start < sorted.length; start = end++) {
    while (sorted[end]?.id === sorted[start]?.id && sorted[end]?.kind === sorted[start]?.kind) end += 1;
    const rivals = sorted.slice(start, end);
    let winner: ParsedEntry | undefined;
    for (const entry of rivals) if (competes(entry) && (!winner || beats(entry, winner))) winner = entry;

    for (const entry of rivals) {
      const shadower = !competes(entry) || entry === winner ? undefined : winner;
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
        : `To keep both, ${loser.kind === 'command' ? 'rename one' : 'give one another "id"'}.`;
    const replaced = `The ${KINDS[loser.kind].noun} ${quote(loser.id)} in ${loser.source.path} is replaced by the one in ${winner.source.path}`;
    const message = isSameLayer
      ? `${replaced}, and the two differ. ${advice}`
      : `${replaced}. Rename one of them if you want both.`;
    return [diagnostic(isSameLayer ? 'info' : 'warning', 'collision', message, loser.source, [winner.source])];
  });
}

/** The user types a skill's name as a command's. The skill wins, as in Claude Code. */
export function findCommandsBehindSkills(entries: readonly ResolvedEntry[]): Diagnostic[] {
  const commands = effective(entries, 'command');
  const skills = new Map(commands.length > 0 ? effective(entries, 'skill').map((skill) => [skill.id, skill]) : []);
  return commands.flatMap(({ id, source }) => {
    const skill = skills.get(id);
    if (!skill) return [];
    const message = `${quote(`/${id}`)} runs the skill in ${skill.source.path}, and not this command. Rename one of them if you want both.`;
    return diagnostic('warning', 'collision', message, source, [skill.source]);
  });
}

/** A user who disables a hook in a workspace may expect that to reach the global one, as it does for other kinds. */
export function findHooksThatStayOn(entries: readonly ResolvedEntry[]): Diagnostic[] {
  const running = new Map(effective(entries, 'hook').map(({ id, source }) => [id, source]));
  return entries.flatMap(({ kind, id, status, source }) => {
    const global = kind === 'hook' && status === 'disabled' && id !== UNNAMED_HOOK && running.get(id);
    if (!global) return [];
    const message = `A workspace cannot switch off your global hook ${quote(id)}, so that one still runs. To stop it, disable it in ${global.path}.`;
    return diagnostic('warning', 'collision', message, source, [global]);
  });
}
