import { DotdeckError } from '../../../shared/errors.ts';
import { normalizeId } from '../../formats/names.ts';
import { effective } from '../../protocol/entry.ts';
import type { Environment } from '../../secrets/environment.ts';
import type { Activation } from '../../trust/activation.ts';
import { endpointOf } from '../built-in/model/endpoint.ts';
import { findAgent } from '../find-agent.ts';
import { setupFor } from '../setup.ts';
import type { Chats } from './chats.ts';

export interface SessionRequest {
  sessionId?: string;
  agent?: string;
  preset?: string;
  switchModel?: boolean;
}

/** The session that a run of the command line or the library goes to: a new one, or an earlier one on the model asked for. */
export async function chooseSession(
  chats: Chats,
  activation: Activation,
  environment: Environment,
  { sessionId, agent, preset, switchModel }: SessionRequest,
): Promise<string> {
  if (!sessionId) {
    // Checked first, so that a missing key leaves no empty session behind.
    endpointOf(setupFor(activation, agent ?? null, preset).model, activation, environment);
    return (await chats.create({ agentId: agent, presetId: preset })).id;
  }
  const idOf = (name: string) => findAgent(effective(activation.entries, 'agent'), name)?.id ?? normalizeId(name);
  if (agent && idOf(agent) !== normalizeId(chats.sessions.get(sessionId).agentId ?? ''))
    throw new DotdeckError('config', `A session keeps its agent, so this one cannot go on with "${agent}".`);
  return preset !== undefined || switchModel ? (await chats.switchModel(sessionId, preset ?? null)).id : sessionId;
}
