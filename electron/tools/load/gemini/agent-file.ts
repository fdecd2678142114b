// Gemini CLI holds a sub-agent's front matter to a strict schema: one key that it does not know costs the whole file.
import { createHash } from 'node:crypto';
import { GEMINI_NAMES } from '../../../../shared/tool-names.ts';
import { quote } from '../../../base/diagnostics.ts';
import { isMap } from '../../../formats/values.ts';
import { valueAt } from '../../formats/keys.ts';
import { refusal } from '../documents.ts';
import { lineOfKey } from '../front-matter.ts';
import { isBoolean, isText, isTextList } from '../values.ts';
import { FIRST_LINE, frontMatterOf, parseYaml } from './front-matter.ts';

export interface AgentDefinition {
  name: string;
  description?: string;
  isRemote: boolean;
  /** Gemini CLI records this when the user acknowledges a project's sub-agent. */
  fingerprint: string;
}

type Test = (value: unknown) => boolean;
/** Each key has a test, and the words that end "It must be …". */
type Schema = Record<string, [Test, string]>;

const isFilled: Test = (value) => isText(value) && value !== '';
const isNumber: Test = (value) => typeof value === 'number' && !Number.isNaN(value);
const isCount: Test = (value) => Number.isInteger(value) && Number(value) > 0;
const isUrl: Test = (value) => isText(value) && URL.canParse(value);
const isTable = (value: unknown): value is object => isMap(value) && !(value instanceof Date);
const isListOf = (test: Test) => (value: unknown) => Array.isArray(value) && value.every(test);
const isTableOf = (test: Test) => (value: unknown) => isTable(value) && Object.values(value).every(test);

/** Each of the keys may be absent, and other keys may be there. */
const withKeys = (tests: Record<string, Test>) => (value: unknown) =>
  isTable(value) && Object.entries(value).every(([key, item]) => !Object.hasOwn(tests, key) || tests[key]?.(item));

function isJson(value: unknown): boolean {
  try {
    return isText(value) && JSON.parse(value) !== undefined;
  } catch {
    return false;
  }
}

const TOOLS = new Set([
  ...Object.keys(GEMINI_NAMES),
  ...`* mcp_* ask_user complete_task enter_plan_mode exit_plan_mode get_internal_docs invoke_agent list_mcp_resources
    read_mcp_resource update_topic tracker_add_dependency tracker_create_task tracker_get_task tracker_list_tasks
    tracker_update_task tracker_visualize`.split(/\s+/),
]);
const OTHER_TOOL = /^discovered_tool_|^mcp_[A-Za-z\d.:-]+_(?:\*|(?!_+$)[\w.:-]+)$/;
const isTool: Test = (value) => isText(value) && (TOOLS.has(value) || OTHER_TOOL.test(value));

const isOAuth = withKeys({
  ...{ client_id: isText, client_secret: isText, token_param_name: isText, scopes: isTextList, audiences: isTextList },
  ...{ authorization_url: isUrl, token_url: isUrl, issuer: isUrl, redirect_uri: isUrl, registration_url: isUrl },
});

function isServerAuth(auth: unknown): boolean {
  const type = valueAt(auth, ['type']);
  return type === 'oauth' ? isOAuth(auth) : type === 'google-credentials' && withKeys({ scopes: isTextList })(auth);
}

function isRemoteAuth(auth: unknown): boolean {
  const has = (key: string) => isFilled(valueAt(auth, [key]));
  const [type, scheme] = [valueAt(auth, ['type']), valueAt(auth, ['scheme'])];
  if (type === 'apiKey') return has('key') && withKeys({ name: isText })(auth);
  if (type !== 'http') return isServerAuth(auth);
  const hasSecret =
    has('value') || (scheme === 'Bearer' && has('token')) || (scheme === 'Basic' && has('username') && has('password'));
  const isTyped = withKeys({ token: isFilled, username: isFilled, password: isFilled, value: isFilled });
  return has('scheme') && hasSecret && isTyped(auth);
}

const isServer = withKeys({
  ...{ command: isText, args: isTextList, env: isTableOf(isText), cwd: isText, description: isText, timeout: isNumber },
  ...{ url: isText, http_url: isText, tcp: isText, headers: isTableOf(isText), auth: isServerAuth },
  ...{ include_tools: isTextList, exclude_tools: isTextList },
  type: (value) => value === 'sse' || value === 'http',
  trust: isBoolean,
});

const COMMON: Schema = {
  name: [(value) => isText(value) && /^[a-z\d_-]+$/.test(value), 'made of small letters, digits, - and _'],
  display_name: [isText, 'a text'],
};

const LOCAL: Schema = {
  ...COMMON,
  kind: [(value) => value === 'local', 'local or remote'],
  description: [isFilled, 'a text'],
  tools: [isListOf(isTool), "a list of Gemini CLI's own names for tools, such as read_file"],
  mcp_servers: [isTableOf(isServer), 'a map of names to valid servers'],
  model: [isText, 'a text'],
  temperature: [isNumber, 'a number'],
  max_turns: [isCount, 'a whole number above 0'],
  timeout_mins: [isCount, 'a whole number above 0'],
};

const REMOTE: Schema = {
  ...COMMON,
  kind: [(value) => value === 'remote', 'remote in an agent that has a card'],
  description: [isText, 'a text'],
  auth: [isRemoteAuth, 'a complete way to sign in'],
  agent_card_url: [isUrl, 'a URL'],
  agent_card_json: [isJson, 'a text of JSON'],
};

const sha256 = (text: string) => createHash('sha256').update(text).digest('hex');

/** A file has one sub-agent, or a list of remote ones. A faulty file throws a `ReadError`. */
export function asAgents(saved: string): AgentDefinition[] {
  const block = frontMatterOf(saved);
  const parsed = parseYaml(block);
  const fault = (message: string, key = '') => refusal(message, lineOfKey(block, key, FIRST_LINE));

  return (Array.isArray(parsed) ? parsed : [parsed]).map((data: unknown) => {
    if (!isTable(data)) throw fault('The front matter is not a set of keys.');
    const [name, description, url, json] = ['name', 'description', 'agent_card_url', 'agent_card_json'].map((key) =>
      valueAt(data, [key]),
    );
    const cards = [url, json].filter((card) => card !== undefined).length;
    const isRemote = Array.isArray(parsed) || cards > 0 || valueAt(data, ['kind']) === 'remote';
    const schema = isRemote ? REMOTE : LOCAL;
    for (const [key, value] of Object.entries(data)) {
      const [test, expected] = (Object.hasOwn(schema, key) && schema[key]) || [];
      if (!test) throw fault(`A sub-agent may not have the key ${quote(key)}.`, key);
      if (!test(value)) throw fault(`Its ${quote(key)} must be ${expected}.`, key);
    }
    if (!isText(name)) throw fault('The front matter has no name.');
    if (isRemote && cards !== 1) throw fault('A remote sub-agent needs either agent_card_url or agent_card_json.');
    if (!isRemote && description === undefined) throw fault('The front matter has no description.');
    const fingerprint = isText(url) ? url : sha256(isText(json) ? json : saved);
    return { name, description: isText(description) ? description : undefined, isRemote, fingerprint };
  });
}
