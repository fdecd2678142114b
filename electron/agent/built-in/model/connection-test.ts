// Settings lists a provider's models and tests the connection through these functions.
import type { ConnectionTest } from '../../../../shared/settings.ts';
import { callModel } from './call.ts';
import { discoverCapabilities } from './capabilities.ts';
import type { Endpoint } from './endpoint.ts';
import { toFailure } from './failures.ts';
import { fetchJson } from './http.ts';
import { traitsOf } from './providers.ts';

/** The limit is enough for a local server to load a large model. */
const TEST_LIMIT_MS = 120_000;

export async function listProviderModels(endpoint: Endpoint): Promise<string[]> {
  const names = await fetchJson(endpoint, traitsOf(endpoint).list(endpoint), new AbortController().signal);
  return [...new Set(names)].sort(new Intl.Collator('en', { numeric: true }).compare);
}

/** The test sends one short message, since many providers list their models for any key, and with no credit. */
export async function testConnection(endpoint: Endpoint): Promise<ConnectionTest> {
  const signal = AbortSignal.timeout(TEST_LIMIT_MS);
  try {
    const { endpoint: ready, capabilities: before } = await discoverCapabilities(endpoint, signal);
    await callModel({
      endpoint: ready,
      signal,
      contextWindow: before.contextWindow,
      tools: [],
      instructions: 'This is a test of the connection.',
      messages: [{ role: 'user', content: 'Answer with the one word OK.' }],
    });
    const { contextWindow, notices } = before.isProvisional
      ? (await discoverCapabilities(endpoint, signal)).capabilities
      : before;
    return { model: endpoint.model.model, host: new URL(endpoint.baseUrl).host, contextWindow, notices };
  } catch (error) {
    throw toFailure(error, endpoint);
  }
}
