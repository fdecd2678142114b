import { labelOf } from '../../shared/agent-names.ts';
import { DotdeckError } from '../../shared/errors.ts';
import { normalizeId } from '../formats/names.ts';
import type { ResolvedEntryOf } from '../protocol/entry.ts';

type Agent = ResolvedEntryOf<'agent'>;

/** An ID outranks a name, and a name outranks a display name. */
function agentsCalled(agents: readonly Agent[], written: string): Agent[] {
  const wanted = normalizeId(written);
  const names = [({ id }: Agent) => id, ({ fields }: Agent) => fields.name, ({ fields }: Agent) => fields.displayName];
  for (const nameOf of names) {
    const found = agents.filter((agent) => normalizeId(nameOf(agent) ?? agent.id) === wanted);
    if (found.length > 0) return found;
  }
  return [];
}

/** A name that several agents share is an error, and one that none has gives undefined. */
export function findAgent(agents: readonly Agent[], written: string): Agent | undefined {
  const found = agentsCalled(agents, written);
  if (found.length < 2) return found[0];
  const ids = found.map(({ id }) => id).join(', ');
  throw new DotdeckError('not_found', `Several agents are called "${written}". Use one of their IDs: ${ids}.`);
}

/** An agent goes by the name that it is shown by where no other has that name, and otherwise by its ID. */
export function nameAmong(agents: readonly Agent[], agent: Agent): string {
  const label = labelOf(agent);
  if (label === agent.spelling) return agent.id;
  const [first, second] = agentsCalled(agents, label);
  return first === agent && !second ? label : agent.id;
}
