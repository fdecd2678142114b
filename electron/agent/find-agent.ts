import { labelOf } from '../../shared/agent-names.ts';
import { DotdeckError } from '../../shared/errors.ts';
import { normalizeId } from '../formats/names.ts';
import type { ResolvedEntryOf } from '../protocol/entry.ts';

type Agent = ResolvedEntryOf<'agent'>;

/** The agents with this ID, else with this name, else with this display name. */
function agentsCalled(agents: readonly Agent[], written: string): Agent[] {
  const wanted = normalizeId(written);
  const names = [({ id }: Agent) => id, ({ fields }: Agent) => fields.name, ({ fields }: Agent) => fields.displayName];
  for (const nameOf of names) {
    const found = agents.filter((agent) => normalizeId(nameOf(agent) ?? agent.id) === wanted);
    if (found.length > 0) return found;
  }
  return [];
}

/** Undefined where none is called so. Throws where several are. */
export function findAgent(agents: readonly Agent[], written: string): Agent | undefined {
  const found = agentsCalled(agents, written);
  if (found.length < 2) return found[0];
  const ids = found.map(({ id }) => id).join(', ');
  throw new DotdeckError('not_found', `Several agents are called "${written}". Use one of their IDs: ${ids}.`);
}

/** What finds this agent among the others: the name that it is shown by, where no other has it, else its ID. */
export function nameAmong(agents: readonly Agent[], agent: Agent): string {
  const label = labelOf(agent);
  if (label === agent.spelling) return agent.id;
  const [first, second] = agentsCalled(agents, label);
  return first === agent && !second ? label : agent.id;
}
