import type { Summary } from '../../shared/workspace.ts';
import { modelStatus, providerOffers } from '../agent/built-in/settings.ts';
import { maskModel } from '../protocol/kinds/model-preset.ts';
import { toRoots } from '../protocol/manifest.ts';
import type { Environment } from '../secrets/environment.ts';
import { type Activation, needingApproval, toApprovalItem } from '../trust/activation.ts';

export function standInsOf({ resolution, entries, withheld }: Activation): string[] {
  if (withheld.length === 0) return [];
  const keys = new Set(withheld.map(({ key }) => key));
  const displaced = new Set(
    resolution.entries.filter(({ shadowedBy }) => keys.has(shadowedBy ?? '')).map(({ key }) => key),
  );
  return entries.filter(({ key, status }) => status === 'effective' && displaced.has(key)).map(({ key }) => key);
}

export function summarize(activation: Activation, environment: Environment): Summary {
  const { resolution, promptParts, delegates, withheld } = activation;
  const { model, problem } = modelStatus(activation, environment);
  return {
    protocolEnabled: resolution.config.protocol.enabled,
    strictFailure: resolution.strictFailure,
    roots: toRoots(resolution),
    promptParts,
    model: model && maskModel(model),
    modelProblem: problem,
    providerOffers: providerOffers(environment),
    delegation: resolution.config.delegation,
    delegates,
    approvals: needingApproval(activation).map(toApprovalItem),
    storeProblem: activation.storeProblem,
    withheld,
    standIns: standInsOf(activation),
  };
}
