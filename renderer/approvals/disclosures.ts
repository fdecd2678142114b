import type { Disclosure } from '../../shared/approvals.ts';

export type Change = Disclosure['changes'][number];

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
