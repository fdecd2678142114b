// OpenCode does not start if a key that it knows has a value of the wrong kind. This file says what it accepts. It does
// without zod, which takes longer to load than the whole inspection takes to run.
import { isMap } from '../../../formats/values.ts';
import { isBoolean, isText } from '../values.ts';

export interface Mismatch {
  at: string[];
  /** The words follow "must be". */
  expected: string;
}

export type Shape = (value: unknown) => Mismatch | undefined;

const when =
  (expected: string, test: (value: unknown) => boolean): Shape =>
  (value) =>
    test(value) ? undefined : { at: [], expected };

const isWhole = (value: unknown, least: number) => Number.isSafeInteger(value) && Number(value) >= least;
const anything: Shape = () => undefined;
const text = when('text', isText);
const flag = when('true or false', isBoolean);
const number = when('a number', Number.isFinite);
const count = when('a whole number', (value) => isWhole(value, 0));
const positive = when('a whole number above 0', (value) => isWhole(value, 1));
const port = when('a port', (value) => isWhole(value, 1) && Number(value) < 65_536);
const like = (expected: string, pattern: RegExp) =>
  when(expected, (value) => typeof value === 'string' && pattern.test(value));
const oneOf = (...words: unknown[]) => when(words.join(', ').replace(/, (?!.*, )/, ' or '), (v) => words.includes(v));

function firstMismatch(value: object, shapeOf: (key: string) => Shape): Mismatch | undefined {
  for (const [key, item] of Object.entries(value)) {
    const found = shapeOf(key)(item);
    if (found) return { ...found, at: [key, ...found.at] };
  }
  return undefined;
}

const list =
  (item: Shape): Shape =>
  (value) =>
    Array.isArray(value) ? firstMismatch(value, () => item) : { at: [], expected: 'a list' };

/** A key that is not named is held to `others`, and so is passed over unless that says otherwise. */
function keys(shapes: Record<string, Shape>, required: string[] = [], others = anything): Shape {
  const known = new Map(Object.entries(shapes));
  return (value) => {
    if (!isMap(value)) return { at: [], expected: 'a set of keys and values' };
    const missing = required.find((key) => !Object.hasOwn(value, key));
    return missing ? { at: [missing], expected: 'given' } : firstMismatch(value, (key) => known.get(key) ?? others);
  };
}

/** The mismatch that lies deepest is that of the form which was most likely meant. */
const either =
  (...shapes: Shape[]): Shape =>
  (value) => {
    const found = shapes.flatMap((shape) => shape(value) ?? []);
    if (found.length < shapes.length) return undefined;
    const [deepest] = found.filter(({ at }) => at.length > 0).sort((a, b) => b.at.length - a.at.length);
    return deepest ?? { at: [], expected: found.map(({ expected }) => expected).join(', or ') };
  };

const mapOf = (item: Shape) => keys({}, [], item);
const all = (shape: Shape, names: string) => Object.fromEntries(names.split(' ').map((name) => [name, shape]));
const [texts, textMap, anyMap] = [list(text), mapOf(text), mapOf(anything)];

const action = oneOf('ask', 'allow', 'deny');
const permission = either(
  action,
  keys(all(action, 'todowrite question webfetch websearch doom_loop'), [], either(action, mapOf(action))),
);
const mode = oneOf('subagent', 'primary', 'all');

export const AGENT = keys({
  ...all(text, 'model variant prompt description'),
  ...all(number, 'temperature top_p'),
  ...all(flag, 'disable hidden'),
  ...all(positive, 'steps maxSteps'),
  tools: mapOf(flag),
  mode,
  options: anyMap,
  color: like(
    'a colour such as "#3366ff", or primary, secondary, accent, success, warning, error or info',
    /^(#[\da-fA-F]{6}|primary|secondary|accent|success|warning|error|info)$/,
  ),
  permission,
});

export const COMMAND = keys({ ...all(text, 'template description agent model variant'), subtask: flag }, ['template']);

function server(common: Record<string, Shape>, signIn: Record<string, Shape>): Shape {
  const local = keys({ ...common, command: texts, cwd: text, environment: textMap }, ['command']);
  const remote = keys({ ...common, url: text, headers: textMap, oauth: either(keys(signIn), oneOf(false)) }, ['url']);
  const typed = keys({ type: oneOf('local', 'remote') }, ['type']);
  return (value) => typed(value) ?? (isMap(value) && value.type === 'local' ? local : remote)(value);
}

export const SERVER = server(
  { enabled: flag, timeout: positive },
  { ...all(text, 'clientId clientSecret scope redirectUri'), callbackPort: port },
);

/** Anything that has `enabled` passes, as a switch for a server that another file defines. */
export const SERVERS = mapOf((value) =>
  isMap(value) && typeof value.enabled === 'boolean' ? undefined : SERVER(value),
);

const prices = { ...all(number, 'input output cache_read cache_write') };
const media = list(oneOf('text', 'audio', 'image', 'video', 'pdf'));
const model = keys({
  ...all(text, 'id name family release_date'),
  ...all(flag, 'attachment reasoning temperature tool_call experimental'),
  reasoning_options: list(keys({ type: oneOf('effort', 'toggle', 'budget_tokens') }, ['type'])),
  interleaved: either(flag, text, keys({ field: text }, ['field'])),
  cost: keys({ ...prices, context_over_200k: keys(prices, ['input', 'output']) }, ['input', 'output']),
  limit: keys(all(number, 'context input output'), ['context', 'output']),
  modalities: keys(all(media, 'input output')),
  status: oneOf('alpha', 'beta', 'deprecated', 'active'),
  provider: keys(all(text, 'npm api')),
  options: anyMap,
  headers: textMap,
  variants: mapOf(keys({ disabled: flag })),
});

const provider = keys({
  ...all(text, 'api name id npm'),
  ...all(texts, 'env whitelist blacklist'),
  options: keys({
    ...all(text, 'apiKey baseURL enterpriseUrl'),
    ...all(either(positive, oneOf(false)), 'timeout headerTimeout chunkTimeout'),
    setCacheKey: flag,
  }),
  models: mapOf(model),
});

const about = { description: text, hidden: flag };
const reference = either(
  text,
  keys({ ...about, repository: text, branch: text }, ['repository']),
  keys({ ...about, path: text }, ['path']),
);

const languageServer = either(
  keys({ disabled: oneOf(true) }, ['disabled']),
  keys({ ...all(texts, 'command extensions'), disabled: flag, env: textMap, initialization: anyMap }, ['command']),
);

export const PLUGINS = list(
  when(
    'a name, or a list of a name and its options',
    (value) => !text(value) || (Array.isArray(value) && value.length === 2 && !text(value[0]) && isMap(value[1])),
  ),
);

export const CONFIG = keys({
  ...all(text, '$schema shell model small_model default_agent username'),
  ...all(flag, 'snapshot autoshare'),
  ...all(texts, 'instructions disabled_providers enabled_providers'),
  ...all(mapOf(AGENT), 'agent mode'),
  ...all(mapOf(reference), 'reference references'),
  command: mapOf(COMMAND),
  mcp: SERVERS,
  plugin: PLUGINS,
  skills: keys(all(texts, 'paths urls')),
  permission,
  tools: mapOf(flag),
  provider: mapOf(provider),
  logLevel: oneOf('DEBUG', 'INFO', 'WARN', 'ERROR'),
  share: oneOf('manual', 'auto', 'disabled'),
  autoupdate: oneOf(true, false, 'notify'),
  layout: oneOf('auto', 'stretch'),
  subagent_depth: count,
  server: keys({ ...all(text, 'hostname mdnsDomain'), port: positive, mdns: flag, cors: texts }),
  watcher: keys({ ignore: texts }),
  formatter: either(flag, mapOf(keys({ ...all(texts, 'command extensions'), disabled: flag, environment: textMap }))),
  lsp: either(flag, mapOf(languageServer)),
  attachment: keys({ image: keys({ ...all(positive, 'max_width max_height max_base64_bytes'), auto_resize: flag }) }),
  enterprise: keys({ url: text }),
  tool_output: keys(all(positive, 'max_lines max_bytes')),
  compaction: keys({ ...all(flag, 'auto prune'), ...all(count, 'tail_turns preserve_recent_tokens reserved') }),
  experimental: keys({
    ...all(flag, 'disable_paste_summary batch_tool openTelemetry continue_loop_on_deny'),
    primary_tools: texts,
    mcp_timeout: positive,
    policies: list(keys({ effect: oneOf('allow', 'deny'), resource: text }, ['action', 'effect', 'resource'])),
  }),
});

const newerModel = either(
  like('a provider and a model', /^[^/#]+\/[^#]+(#[^#]+)?$/),
  keys({ providerID: like('a provider', /^[^/#]+$/), ...all(like('a name', /^[^#]+$/), 'model variant') }, [
    'providerID',
    'model',
  ]),
);
const newerTimeout = keys(all(positive, 'startup catalog execution'));

/** OpenCode also takes these forms, which are those of its version 2. It passes over one that does not fit. */
export const NEWER = {
  model: newerModel,
  skills: texts,
  timeout: newerTimeout,
  agent: keys({
    ...all(text, 'system description'),
    ...all(flag, 'hidden disabled'),
    model: newerModel,
    request: keys({ headers: textMap, body: anyMap }),
    mode,
    color: like('a colour such as "#3366ff"', /^#[\da-fA-F]{6}$/),
    steps: positive,
  }),
  command: keys({ ...all(text, 'template description agent'), model: newerModel, subtask: flag }, ['template']),
  server: server(
    { ...all(flag, 'disabled codemode'), timeout: newerTimeout },
    { ...all(text, 'client_id client_secret scope redirect_uri'), callback_port: port },
  ),
};

/** The sentence names the key, and never its value, which may be a secret. */
export function describeMismatch({ at, expected }: Mismatch): string {
  return `${at.length > 0 ? `"${at.join('.')}"` : 'The whole'} must be ${expected}.`;
}
