// DotAgents gives an agent a UUID, so that people, and the model, know it by its name.
import type { Entry, FieldsOf } from './manifest.ts';

type Named = Pick<Entry, 'kind' | 'spelling' | 'fields'>;

export const isUuid = (id: string) => /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(id);

/** An entry is shown by its ID as it was written, unless that is an agent's UUID. */
export function labelOf({ kind, spelling, fields }: Named): string {
  if (kind !== 'agent' || !isUuid(spelling)) return spelling;
  const { name, displayName } = fields as FieldsOf<'agent'>;
  return displayName ?? name;
}

/** An ID that is no agent's UUID is shown as it is. */
export function agentLabel(entries: readonly Entry[] | undefined, id: string): string {
  const agent = isUuid(id) && entries?.findLast((entry) => entry.kind === 'agent' && entry.id === id);
  return agent ? labelOf(agent) : id;
}
