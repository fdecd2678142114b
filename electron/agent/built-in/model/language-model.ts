import type { JSONValue, LanguageModel, LanguageModelCallOptions } from 'ai';
import { DotdeckError } from '../../../../shared/errors.ts';
import { type KnownParameters, readParameters } from '../../../config/model-parameters.ts';
import type { Endpoint } from './endpoint.ts';
import { HttpExchange } from './http.ts';
import { traitsOf } from './providers.ts';

// The SDK prints its warnings to the console, which is the command's own output.
globalThis.AI_SDK_LOG_WARNINGS = false;

interface CallOptions extends LanguageModelCallOptions {
  model: LanguageModel;
  providerOptions: Record<string, Record<string, JSONValue>>;
}

/** A parameter with a wrong value is an error. */
export function knownParameters({ model }: Endpoint): KnownParameters {
  const { known, problems } = readParameters(model.parameters);
  if (problems[0]) throw new DotdeckError('model_unusable', problems[0].message);
  return known;
}

const toCamelCase = (name: string) => name.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase());

/** The options hold the model and its parameters as the AI SDK takes them, and serve one request. */
export async function prepareCall(
  endpoint: Endpoint,
  contextWindow: number | null,
): Promise<{ options: CallOptions; exchange: HttpExchange }> {
  const { model, baseUrl, apiKey } = endpoint;
  const { load, optionsKey, defaultOptions, passesParameters } = traitsOf(endpoint);
  const { api: _api, contextWindow: _contextWindow, idleTimeout: _idleTimeout, ...common } = knownParameters(endpoint);
  const options: Record<string, JSONValue> = { ...defaultOptions };
  const asWritten: Record<string, unknown> = {};
  for (const [name, value] of Object.entries(readParameters(model.parameters).other)) {
    // A workspace's options are never sent, since a provider's own options can name remote servers and tools.
    if (model.origins[`parameters.${name}`]?.layer === 'workspace') continue;
    // Only the AI SDK spells names with capitals.
    if (passesParameters && !/[A-Z]/.test(name)) asWritten[name] = value;
    else options[toCamelCase(name)] = value as JSONValue;
  }
  const exchange = new HttpExchange(endpoint, asWritten);
  const client = await load({ baseURL: baseUrl, apiKey, fetch: exchange.fetch }, model.model, {
    ...common,
    contextWindow: contextWindow ?? undefined,
  });
  return { options: { model: client, ...common, providerOptions: { [optionsKey]: options } }, exchange };
}
