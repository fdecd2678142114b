// The window shows and tests the built-in runner's provider through this file, since no other runner has one.
import { DotdeckError } from '../../../shared/errors.ts';
import type { Model } from '../../../shared/manifest.ts';
import type { ConnectionTest } from '../../../shared/settings.ts';
import { toModel } from '../../protocol/model-selection.ts';
import type { Environment } from '../../secrets/environment.ts';
import type { Activation } from '../../trust/activation.ts';
import { configuredModel } from './model/choice.ts';
import { endpointOf, prepareEndpoint, problemWith } from './model/endpoint.ts';

export { providerOffers } from './model/endpoint.ts';

const loadConnectionTest = () => import('./model/connection-test.ts');

/** The model is the one that a new session gets, and is not masked. The problem is null when it can answer. */
export function modelStatus(
  activation: Activation,
  environment: Environment,
): { model: Model | null; problem: string | null } {
  const model = configuredModel(activation);
  return { model, problem: problemWith(model, activation, environment) };
}

/** The list is for choosing a model, so only the provider need be set yet. */
export async function listOfferedModels(
  { resolution: { config } }: Activation,
  environment: Environment,
): Promise<string[]> {
  const model = toModel({ ...config.lead.model, model: 'any' });
  return (await loadConnectionTest()).listProviderModels(prepareEndpoint(model, environment, config));
}

export async function testConfiguredModel(activation: Activation, environment: Environment): Promise<ConnectionTest> {
  const { model, problem } = modelStatus(activation, environment);
  if (problem) throw new DotdeckError('model_unusable', problem);
  return (await loadConnectionTest()).testConnection(endpointOf(model, activation, environment));
}
