import type { ApprovalItem, ApprovalRef, Disclosure } from '../../shared/approvals.ts';
import { revealInvisible } from '../../shared/invisible.ts';
import { KINDS } from '../../shared/kinds.ts';
import type { Summary } from '../../shared/workspace.ts';

export type Change = Disclosure['changes'][number];

/** Why each withheld entry is not used, by key, and its item if that waits for the user. */
export type Withheld = ReadonlyMap<string, { reason: string; waiting?: ApprovalItem }>;

export function isWaiting({ state }: ApprovalItem): boolean {
  return state === 'pending' || state === 'changed';
}

export function waitingIn(summary: Summary | null | undefined): ApprovalItem[] {
  return summary?.approvals.filter(isWaiting) ?? [];
}

export function withheldIn(summary: Summary): Withheld {
  const waiting = new Map(waitingIn(summary).map((item) => [item.key, item]));
  return new Map(summary.withheld.map(({ key, reason }) => [key, { reason, waiting: waiting.get(key) }]));
}

export function nameOf({ kind, id }: Pick<ApprovalRef, 'kind' | 'id'>): string {
  return `${KINDS[kind].noun} ${revealInvisible(id)}`;
}

/** With no earlier approval there is nothing to compare with. */
export function changedSkills({ state, skills }: Disclosure): Disclosure['skills'] {
  return state === 'approved' || state === 'changed' ? skills.filter((skill) => skill.state !== 'approved') : [];
}

export function keyOfChange({ label, before, after }: Change): string {
  return JSON.stringify([label, before, after]);
}

/** Tasks that changed in just the same way, as when the workspace's instructions did, are reviewed as one. */
export function groupByChanges(items: readonly Disclosure[]): Disclosure[][] {
  const groups = Map.groupBy(items, (item) =>
    item.kind === 'task' && item.state === 'changed' && item.changes.length > 0
      ? [...item.changes.map(keyOfChange).sort(), ...changedSkills(item).map(({ id, state }) => id + state)].join()
      : item,
  );
  return [...groups.values()];
}
