import { createAnthropic } from '@ai-sdk/anthropic';
import { createGoogle } from '@ai-sdk/google';
import { createOpenAI } from '@ai-sdk/openai';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import type { JSONValue, LanguageModel, LanguageModelCallOptions } from 'ai';
import { PROVIDERS } from '../../../shared/providers.ts';
import { readParameters } from '../../config/model-parameters.ts';
import { DotdeckError } from '../../errors.ts';
import type { Endpoint } from './endpoint.ts';

// The SDK prints its warnings to the console, which is the command's own output.
globalThis.AI_SDK_LOG_WARNINGS = false;

/** The providers' clients would carry the key along to wherever a redirect leads. */
const fetchWithoutRedirects: typeof fetch = async (input, init) => {
  const response = await fetch(input, { ...init, redirect: 'manual' });
  if (response.status < 300 || response.status >= 400) return response;
  await response.body?.cancel();
  throw new DotdeckError(
    'model_failed',
    "The model's address answered with a redirect, which is never followed. Set the base URL to the final address.",
  );
};

function createModel({ providerId, model, baseUrl, apiKey }: Endpoint): LanguageModel {
  // The key is passed even when empty, or a client would look up its usual variable by itself.
  const options = { baseURL: baseUrl, apiKey, fetch: fetchWithoutRedirects };
  switch (PROVIDERS[providerId].api) {
    case 'anthropic':
      return createAnthropic(options)(model.model);
    case 'google':
      return createGoogle(options)(model.model);
    case 'openai': {
      // Proxies mostly speak only Chat Completions.
      const api =
        readParameters(model.parameters).known.api ?? (baseUrl === PROVIDERS.openai.baseUrl ? 'responses' : 'chat');
      return api === 'responses'
        ? createOpenAI(options).responses(model.model)
        : createOpenAI(options).chat(model.model);
    }
    case 'openai-compatible':
      return createOpenAICompatible({ ...options, name: 'compatible', includeUsage: true })(model.model);
  }
}

/** For the providers' own addresses; a proxy may not know them. */
const DEFAULT_OPTIONS: Record<string, Record<string, JSONValue>> = {
  // Sessions are kept here, so OpenAI need not keep them too.
  openai: { store: false },
  // Each step of a tool loop repeats all that came before it.
  anthropic: { cacheControl: { type: 'ephemeral' } },
};

interface CallOptions extends LanguageModelCallOptions {
  model: LanguageModel;
  providerOptions: Record<string, Record<string, JSONValue>>;
}

/** The model and its parameters, as the AI SDK takes them. */
export function callOptions(endpoint: Endpoint): CallOptions {
  const { api } = PROVIDERS[endpoint.providerId];
  const { known, other, problems } = readParameters(endpoint.model.parameters);
  if (problems[0]) throw new DotdeckError('model_unusable', problems[0].message);
  const { api: _api, contextWindow: _contextWindow, ...common } = known;
  const isOwnAddress = endpoint.baseUrl === PROVIDERS[endpoint.providerId].baseUrl;
  const particular: Record<string, JSONValue> = { ...(isOwnAddress && DEFAULT_OPTIONS[api]) };

  for (const [name, value] of Object.entries(other)) {
    // Never a workspace's: a provider's own options can name remote servers and tools.
    if (endpoint.model.origins[`parameters.${name}`]?.layer === 'workspace') continue;
    const spelling =
      api === 'openai-compatible' ? name : name.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase());
    particular[spelling] = value as JSONValue;
  }
  const providerOptions = { [api === 'openai-compatible' ? 'compatible' : api]: particular };
  return { model: createModel(endpoint), ...common, providerOptions };
}
