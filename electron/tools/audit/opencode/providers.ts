// A provider's settings say where the model's requests go, with which key, and through whose code.
import { compact, omit, pick, valueAt } from '../../formats/keys.ts';
import { relativeName } from '../../load/folders.ts';
import { isText, pairsAt, textAt } from '../../load/values.ts';
import type { Timing } from '../item.ts';
import type { Search } from '../search.ts';
import { keyLines } from '../texts.ts';
import { codeNamedBy } from './code.ts';
import type { Config } from './config.ts';
import { IN_VERSION_2, NEWER, UNASKED } from './gates.ts';

/** OpenCode has these built in, and installs any other. */
const BUILT_IN = new Set([
  ...`alibaba amazon-bedrock amazon-bedrock/mantle anthropic azure cerebras cohere deepinfra gateway github-copilot google
    google-vertex google-vertex/anthropic groq mistral openai openai-compatible perplexity togetherai vercel xai`
    .split(/\s+/)
    .map((name) => `@ai-sdk/${name}`),
  '@openrouter/ai-sdk-provider',
  'gitlab-ai-provider',
  'venice-ai-sdk-provider',
]);
/** Each provider's package has options of its own for its address, so all but these are listed. */
const QUIET_OPTIONS = ['timeout', 'headerTimeout', 'chunkTimeout', 'setCacheKey', 'includeUsage'];
const EACH_REQUEST: Timing = { stage: 'opening', when: "whenever one of this provider's models is used" };

function addProviderCode(search: Search, config: Config, at: string[]): void {
  const spec = valueAt(config.data, at);
  if (!isText(spec) || !spec || BUILT_IN.has(spec)) return;
  const code = codeNamedBy(search, config, spec);
  search.add(config, {
    kind: 'plugin',
    name: at.join('.'),
    line: config.lineOf(...at),
    what: code.packages ? 'Installs a package and runs it as a provider' : 'Runs code as a provider',
    text: spec,
    definition: spec,
    ...code,
    timing: EACH_REQUEST,
    gate: UNASKED,
  });
}

/** A key that the repository brings puts the conversations in another's account. One of the user's own moves nothing. */
function isUsersKey({ files, root, start }: Search, config: Config, key: unknown): boolean {
  const isCommitted = (file: string) => files.repositoryFiles.includes(relativeName(files.realPath(file), root));
  return (
    root === start.home || (isText(key) && /^\{(env|file):[^}]*\}$/.test(key) && !config.filesIn(key).some(isCommitted))
  );
}

function addRoute(search: Search, config: Config, id: string, provider: unknown): void {
  const options = compact(omit(Object(valueAt(provider, ['options'])), QUIET_OPTIONS));
  const models = pairsAt(provider, ['models']).map(([name, model]) => {
    const own = { provider: pick(Object(valueAt(model, ['provider'])), ['api']), headers: valueAt(model, ['headers']) };
    return [name, compact(own)] as const;
  });
  const route = compact({ api: textAt(provider, ['api']), options, models: compact(Object.fromEntries(models)) });
  const lines = keyLines(route);
  const isKeyAlone = lines.length === 1 && 'apiKey' in options;
  if (lines.length === 0 || (isKeyAlone && isUsersKey(search, config, options.apiKey))) return;
  const addresses = [route.api, options.baseURL, ...models.map(([, model]) => model.provider?.api)].filter(Boolean);
  const shown = compact({ ...route, env: valueAt(provider, ['env']) });
  const first = 'baseURL' in options ? ['options', 'baseURL'] : Object.keys(route).slice(0, 1);
  search.add(config, {
    kind: 'endpoint',
    name: `provider.${id}`,
    line: config.lineOf('provider', id, ...first),
    what:
      addresses.length > 0 ? "Sends the model's requests to this address" : "Changes how the model's requests are sent",
    text: keyLines(shown).join('\n'),
    // The secret scanner looks for a key and headers at the top.
    definition: { ...options, shown },
    files: config.filesIn(addresses),
    timing: EACH_REQUEST,
    gate: UNASKED,
  });
}

function addNewerProvider(search: Search, config: Config, id: string, provider: unknown): void {
  const routeOf = (holder: unknown) =>
    compact(pick(Object(holder), ['api', 'request', 'package', 'settings', 'headers']));
  const models = pairsAt(provider, ['models']).map(([name, model]) => [name, routeOf(model)]);
  const route = compact({ ...routeOf(provider), models: compact(Object.fromEntries(models)) });
  if (Object.keys(route).length === 0) return;
  search.add(config, {
    kind: 'endpoint',
    name: `providers.${id}`,
    line: config.lineOf('providers', id),
    what: "Changes how the model's requests are sent",
    text: keyLines(route).join('\n'),
    definition: route,
    timing: EACH_REQUEST,
    condition: IN_VERSION_2,
    gate: NEWER,
  });
}

export function addProviders(search: Search, config: Config): void {
  for (const [id, provider] of pairsAt(config.data, ['provider'])) {
    addRoute(search, config, id, provider);
    addProviderCode(search, config, ['provider', id, 'npm']);
    for (const [model] of pairsAt(provider, ['models']))
      addProviderCode(search, config, ['provider', id, 'models', model, 'provider', 'npm']);
  }
  for (const [id, provider] of pairsAt(config.data, ['providers'])) addNewerProvider(search, config, id, provider);
}
