import type { ApprovalItem } from '../../shared/approvals.ts';
import type { WritableLayer } from '../../shared/editing.ts';
import type { Kind } from '../../shared/kinds.ts';
import { KINDS } from '../../shared/kinds.ts';
import type { Entry, Root } from '../../shared/manifest.ts';
import type { Status } from '../../shared/vocabulary.ts';
import type { Summary } from '../../shared/workspace.ts';
import { waitingIn } from './approvals.ts';

/** An entry that wins in the files but that activation does not use is `withheld`, or `waiting` for approval. */
export type ShownStatus = Status | 'waiting' | 'withheld';

/** Approvals change what the files say: some entries are withheld, and others are used in their place. */
export interface ApprovalEffects {
  /** The map gives, by key, why each withheld entry is not used, and its item if that waits for the user. */
  withheld: ReadonlyMap<string, { reason: string; isInUse?: boolean; waiting?: ApprovalItem }>;
  standIns: readonly string[];
}

export function approvalEffectsOf(summary: Summary): ApprovalEffects {
  const waiting = new Map(waitingIn(summary).map((item) => [item.key, item]));
  const withheld = new Map(summary.withheld.map(({ key, ...held }) => [key, { ...held, waiting: waiting.get(key) }]));
  return { withheld, standIns: summary.standIns };
}

export function shownStatus(entry: Entry, { withheld, standIns }: ApprovalEffects): ShownStatus {
  const held = withheld.get(entry.key);
  if (!held) return standIns.includes(entry.key) ? 'effective' : entry.status;
  if (held.waiting) return 'waiting';
  return held.isInUse ? entry.status : 'withheld';
}

export const rowKeyOf = ({ kind, id }: Pick<Entry, 'kind' | 'id'>) => `${kind}/${id}`;

/** An entry shares its file when it is one of several in JSON or TOML. */
export function sharesFile({ source }: Entry): boolean {
  return !/\.mdc?$/i.test(source.path);
}

/** An agent with a folder of its own may have more settings in this file. */
export function agentConfigOf({ kind, source: { path } }: Entry): string | null {
  const beside = path.replace(/(?<=[/\\])agent\.md$/i, 'config.json');
  return kind === 'agent' && beside !== path ? beside : null;
}

/** A new entry of this kind can go in these layers, nearest first. */
export function writableLayers(roots: readonly Root[], kind: Kind): WritableLayer[] {
  const layers: WritableLayer[] = KINDS[kind].file === null ? ['workspace'] : ['workspace', 'global'];
  return layers.filter((layer) =>
    roots.some((root) => root.layer === layer && (root.state === 'read' || root.state === 'missing')),
  );
}
