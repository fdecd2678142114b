// Codex refuses a whole file for one value of the wrong type. These checks find such values, and never quote one.
import { isMap } from '../../../formats/values.ts';
import { isBoolean, isText, isTextList } from '../values.ts';

export interface KeyFault {
  at: string[];
  /** The text ends a sentence that starts with the key, as "must be text" does. */
  text: string;
}

type Shape = (value: unknown, at: string[]) => KeyFault[];

const is =
  (expected: string, test: (value: unknown) => boolean): Shape =>
  (value, at) =>
    test(value) ? [] : [{ at, text: `must be ${expected}` }];

const anything: Shape = () => [];
const text = is('text', isText);
const flag = is('true or false, without quotes', isBoolean);
const integer = is('a whole number', Number.isInteger);
const amount = is('a whole number from 0 up', (value) => Number.isInteger(value) && Number(value) >= 0);
const positive = is('a whole number from 1 up', (value) => Number.isInteger(value) && Number(value) > 0);
const seconds = is('a number from 0 up', (value) => typeof value === 'number' && value >= 0);
const texts = is('a list of texts', isTextList);
const word = is('text that is not empty', (value) => isText(value) && value !== '');
const oneOf = (...words: string[]) => is(`one of ${words.join(', ')}`, (value) => words.some((each) => each === value));

/** `others` checks the keys that are not named. */
function table(keys: Record<string, Shape> = {}, others: Shape = anything): Shape {
  const shapes = new Map(Object.entries(keys));
  return (value, at) =>
    isMap(value)
      ? Object.entries(value).flatMap(([key, item]) => (shapes.get(key) ?? others)(item, [...at, key]))
      : [{ at, text: 'must be a table' }];
}

/** Codex takes a list for a table of fixed keys, by position. That passes for an empty one, and for one `[[skills]]`. */
function section(keys?: Record<string, Shape>, others?: Shape): Shape {
  const shape = table(keys, others);
  return (value, at) => {
    const passes = Array.isArray(value) && value.length <= (at.join() === 'skills' ? 1 : 0) && value.every(isMap);
    return passes ? [] : shape(value, at);
  };
}

const each = (shape: Shape, names: string) => Object.fromEntries(names.split(/\s+/).map((name) => [name, shape]));

const isVariable = (item: unknown) =>
  isText(item) ||
  (isMap(item) && isText(item.name) && [undefined, 'local', 'remote'].some((each) => each === item.source));

const SERVER_KEYS: Record<string, Shape> = {
  ...each(text, 'command cwd url bearer_token bearer_token_env_var oauth_resource name'),
  ...each(texts, 'args enabled_tools disabled_tools scopes'),
  ...each(table({}, text), 'env http_headers env_http_headers'),
  ...each(flag, 'enabled required supports_parallel_tool_calls'),
  ...each(seconds, 'startup_timeout_sec tool_timeout_sec'),
  startup_timeout_ms: amount,
  env_vars: is('a list of names', (value) => Array.isArray(value) && value.every(isVariable)),
  default_tools_approval_mode: oneOf('auto', 'prompt', 'writes', 'approve'),
  oauth: section(),
  tools: table({}, section()),
};
const serverKeys = table(SERVER_KEYS);
const NOT_WITH = {
  command: ['url', 'bearer_token_env_var', 'http_headers', 'env_http_headers', 'oauth', 'oauth_resource'],
  url: ['args', 'env', 'env_vars', 'cwd'],
};

export const serverFaults: Shape = (value, at) => {
  const faults = serverKeys(value, at);
  if (faults.length > 0 || !isMap(value)) return faults;
  if ('bearer_token' in value)
    return [{ at: [...at, 'bearer_token'], text: 'is not allowed. Name a variable in bearer_token_env_var' }];
  const kind = (['command', 'url'] as const).find((key) => key in value);
  if (!kind) return [{ at, text: 'needs a command or a url' }];
  const stray = NOT_WITH[kind].find((key) => key in value);
  return stray ? [{ at: [...at, stray], text: `cannot be used together with ${kind}` }] : [];
};

const skillRule = table({ path: text, name: text, enabled: flag });
const skillRules: Shape = (value, at) => {
  if (!Array.isArray(value)) return [{ at, text: 'must be a list of tables, written as [[skills.config]]' }];
  return value.flatMap((rule) =>
    isMap(rule) && !('enabled' in rule) ? { at, text: 'needs "enabled" in each of its tables' } : skillRule(rule, at),
  );
};

const approvalWord = oneOf('on-request', 'never', 'on-failure', 'untrusted');

/** These are all the keys at the top of a config file. Tables are checked within only where they bear on loading. */
const CONFIG_KEYS: Record<string, Shape> = {
  ...each(
    text,
    `apps_mcp_product_sku chatgpt_base_url compact_prompt default_permissions developer_instructions
    experimental_compact_prompt_file experimental_realtime_start_instructions
    experimental_realtime_webrtc_call_base_url experimental_realtime_ws_backend_prompt
    experimental_realtime_ws_base_url experimental_realtime_ws_model experimental_realtime_ws_startup_context
    experimental_thread_store_endpoint instructions js_repl_node_path log_dir mcp_oauth_callback_url model
    model_catalog_json model_instructions_file model_provider openai_base_url oss_provider profile review_model
    service_tier sqlite_home approvals_reviewer cli_auth_credentials_store file_opener forced_login_method
    mcp_oauth_credentials_store model_auto_compact_token_limit_scope`,
  ),
  ...each(
    flag,
    `allow_login_shell allow_symlinked_codex_home check_for_update_on_startup daybreak disable_paste_burst
    experimental_use_unified_exec_tool hide_agent_reasoning include_apps_instructions
    include_collaboration_mode_instructions include_environment_context include_environment_context_time
    include_permissions_instructions show_raw_agent_reasoning suppress_unstable_features_warning`,
  ),
  ...each(
    amount,
    `background_terminal_max_timeout mcp_oauth_callback_port mcp_optional_startup_grace_ms project_doc_max_bytes
    model_post_turn_compact_threshold_percent thread_unload_delay_secs tool_output_token_limit`,
  ),
  ...each(
    section(),
    `analytics apps audio auto_review browser_use cloud code_mode computer_use experimental_thread_store feedback
    ghost_snapshot goals history hooks mcp_enterprise_managed_auth memories notice orchestrator otel permissions
    realtime responses rollout_trace sandbox_workspace_write shell_environment_policy tool_suggest tools tui windows`,
  ),
  ...each(table(), 'desktop marketplaces profiles responses_api_metadata'),
  model_providers: table({}, table({ wire_api: is('"responses"', (value) => value === 'responses') })),
  ...each(texts, 'js_repl_node_module_dirs notify project_doc_fallback_filenames project_root_markers'),
  ...each(integer, 'model_auto_compact_token_limit model_context_window'),
  ...each(word, 'model_reasoning_effort plan_mode_reasoning_effort'),
  forced_chatgpt_workspace_id: anything,
  approval_policy: (value, at) => (isMap(value) ? [] : approvalWord(value, at)),
  model_reasoning_summary: oneOf('auto', 'concise', 'detailed', 'none'),
  model_verbosity: oneOf('low', 'medium', 'high'),
  personality: oneOf('none', 'friendly', 'pragmatic'),
  sandbox_mode: oneOf('read-only', 'workspace-write', 'danger-full-access'),
  web_search: oneOf('disabled', 'cached', 'indexed', 'live'),
  features: table(
    each(flag, 'plugins hooks omit_skill_descriptions'),
    is('true or false, without quotes', (value) => typeof value === 'boolean' || isMap(value)),
  ),
  mcp_servers: table({}, serverFaults),
  plugins: table({}, table({ enabled: flag })),
  projects: table({}, section({ trust_level: oneOf('trusted', 'untrusted') })),
  skills: section({
    bundled: section({ enabled: flag }),
    include_instructions: flag,
    max_context_tokens: positive,
    config: skillRules,
  }),
  agents: table(
    {
      ...each(flag, 'enabled interrupt_message'),
      ...each(text, 'default_subagent_model default_subagent_reasoning_effort'),
      ...each(positive, 'max_concurrent_threads_per_session max_threads'),
      job_max_runtime_seconds: amount,
      max_depth: integer,
    },
    section({ description: text, config_file: text, nickname_candidates: texts }),
  ),
};

const config = table(CONFIG_KEYS);
const agentFile = table({ ...CONFIG_KEYS, name: text, description: text, nickname_candidates: texts }, (_, at) => [
  { at, text: 'is not a key that Codex knows' },
]);

export const configFaults = (data: unknown) => config(data, []);

/** A sub-agent's file is a config file with three more keys, in which an unknown key is a fault. */
export const agentFileFaults = (data: unknown) => agentFile(data, []);

export const describeFault = ({ at, text }: KeyFault) => `${at.join('.')} ${text}.`;
