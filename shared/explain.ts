import { count, listOf } from './count.ts';
import type { Source } from './diagnostics.ts';
import { UNNAMED_HOOK } from './hooks.ts';
import { isApprovalKind, isLenientKind, KINDS } from './kinds.ts';
import type { Entry } from './manifest.ts';
import type { Layer } from './vocabulary.ts';
import type { StoredWorkspace } from './workspace.ts';

export interface EntryContext {
  /** The winner replaces this entry. */
  winner: Entry | undefined;
  /** This entry replaces the losers. */
  losers: readonly Entry[];
  delegation: boolean;
  /**
   * The winner, which may be the entry itself, lacks an approval. The value is absent where decisions were not read.
   */
  isWithheld?: boolean;
  /** The entry is used in place of a winner that is not approved. */
  standsIn?: boolean;
}

const LAYER_PHRASES: Record<Layer, string> = {
  explicit: 'the explicit configuration',
  global: 'the global layer',
  workspace: 'the workspace',
};

const WEAKER_COPIES: Partial<Record<Entry['kind'], string>> = {
  skill: 'a copy in a weaker skill folder',
  command: 'the one in workflows/',
};

/** Another layer may have a hook with the same ID, which neither replaces this one nor is replaced by it. */
function explainAlone({ kind, id, source }: Entry): string {
  if (kind !== 'hook') return `Only ${LAYER_PHRASES[source.layer]} defines it.`;
  return id === UNNAMED_HOOK
    ? "It has no name of its own, so it counts beside the other layer's hooks, and replaces none."
    : `It comes from ${LAYER_PHRASES[source.layer]}, and no other hook replaces it.`;
}

/** A command replaces another at once, and only its shell lines wait. */
const mayNeedApproval = ({ kind, source, status }: Entry) =>
  source.layer === 'workspace' && status === 'effective' && isApprovalKind(kind) && kind !== 'command';

/** A server or a hook always needs approval. Whether another kind does depends on its content and on the policy. */
const approvalCondition = ({ kind }: Entry, isWithheld: boolean | undefined) =>
  isWithheld || kind === 'mcp-server' || kind === 'hook' ? 'once approved' : 'once it has any approval that it needs';

export const explainMachineSwitch = ({ path, line }: Source) =>
  `Switched off on this machine by "disabled" in ${path}${line ? `:${line}` : ''}.`;

/** A sentence or two says why an entry has its status. The window and `dotdeck inspect` say the same. */
export function explainEntry(entry: Entry, context: EntryContext): string {
  const { losers, delegation, isWithheld } = context;
  const noun = KINDS[entry.kind].noun;
  const layers = [...new Set(losers.map((loser) => loser.source.layer))];
  const weakerCopy = WEAKER_COPIES[entry.kind] ?? 'an older one with its ID';
  const others = layers
    .map((layer) => (layer === entry.source.layer ? weakerCopy : `the ${layer} ${noun}`))
    .join(' and ');

  switch (entry.status) {
    case 'invalid':
      return `Not loaded, because it has ${isLenientKind(entry.kind) ? 'a problem' : 'an error'}. It replaces nothing.`;
    case 'shadowed':
      return explainShadowed(entry, context);
    case 'disabled':
      if (entry.disabledBy) return explainMachineSwitch(entry.disabledBy);
      return others ? `Disabled here, which also switches off ${others}.` : 'Disabled in its own file.';
    case 'unsupported':
      return `Dotdeck cannot run this ${noun}.${others && ` It still replaces ${others}.`}`;
    case 'effective': {
      const origin = others
        ? `Replaces ${others}${isWithheld === false || !mayNeedApproval(entry) ? '' : ` ${approvalCondition(entry, isWithheld)}`}.`
        : explainAlone(entry);
      return entry.kind === 'agent' && !delegation
        ? `${origin} Delegation is off, so no work is handed to it.`
        : origin;
    }
  }
}

function explainShadowed(entry: Entry, { winner, isWithheld, standsIn }: EntryContext): string {
  if (!winner) return 'Replaced by another entry with its ID.';
  if (winner.disabledBy) return explainMachineSwitch(winner.disabledBy);
  const { layer } = winner.source;
  if (layer === entry.source.layer && entry.kind === 'memory') return 'Replaced by a newer note with its ID.';
  if (layer === entry.source.layer && entry.kind === 'command') return 'Replaced by the one in commands/.';
  if (layer === entry.source.layer) return 'Replaced by a copy in a stronger skill folder of the same layer.';
  if (winner.status === 'disabled') return `Switched off by ${LAYER_PHRASES[layer]}.`;
  if (layer === 'explicit') return 'Replaced by an explicit delegate, which beats any agent file.';
  const other = `the ${layer} ${KINDS[entry.kind].noun}`;
  if (standsIn) return `In use until ${other} of its name is approved.`;
  return isWithheld === false || !mayNeedApproval(winner)
    ? `Replaced by ${other}: a later layer wins.`
    : `Replaced by ${other} ${approvalCondition(winner, isWithheld)}. Until then this one applies.`;
}

/** The result reads like "2 chats and 1 knowledge entry". */
export function describeStored({ chats, knowledge, schedules, runs, approvals, grants }: StoredWorkspace): string {
  const parts = [
    chats && count(chats, 'chat'),
    knowledge && count(knowledge, 'knowledge entry', 'knowledge entries'),
    schedules && count(schedules, 'schedule'),
    runs && count(runs, 'task run'),
    approvals && count(approvals, 'approval'),
    grants && count(grants, 'tool grant'),
  ];
  return listOf(parts.filter((part) => part !== 0));
}
