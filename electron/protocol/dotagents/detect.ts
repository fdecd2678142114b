import { isUuid } from '../../../shared/agent-names.ts';
import type { Fields } from '../../formats/fields.ts';

/** DotAgents stamps each agent, skill and note that it saves, and gives an agent a UUID. A person does neither. */
export function isSavedByDotAgents(fields: Fields): boolean {
  const isStamped = fields.all('updatedAt').some(({ value }) => /^\d+$/.test(String(value)));
  return isStamped || fields.all('id').some(({ value }) => isUuid(String(value)));
}
