// These rows are the keys of Codex's config that run a program, name an address or loosen a session.
import path from 'node:path';
import { isMap } from '../../../formats/values.ts';
import { isInside } from '../../../fs/confinement.ts';
import { expandPath } from '../../../fs/paths.ts';
import { pick, valueAt } from '../../formats/keys.ts';
import { isText, pairsAt } from '../../load/values.ts';
import { AT_START, EACH_CALL, IN_SESSION, type Timing } from '../item.ts';
import type { Document } from '../search.ts';
import type { Row } from '../settings.ts';
import { commandOf, commandText, keyLines, valueText } from '../texts.ts';
import type { Scope } from './gates.ts';

/** The file in which a row is found decides its gate. */
export type Rule = Omit<Row, 'gate'>;

const rowsOf =
  (kind: Row['kind'], timing: Timing) =>
  (keys: string, what: string, more: Partial<Rule> = {}): Rule[] =>
    keys.split(/\s+/).map((at) => ({ at, kind, what, timing, ...more }));

const modes = rowsOf('mode', IN_SESSION);
const endpoints = rowsOf('endpoint', AT_START);
const when = (isItem: (value: unknown) => boolean) => ({ isItem });

/** Codex also takes one of its fixed words as a table's only key, as in `{ never = {} }`. */
const wordOf = (value: unknown) => (isMap(value) ? Object.keys(value)[0] : value);
const is = (...wanted: unknown[]) => when((value) => wanted.includes(wordOf(value)));
const isNot = (...usual: unknown[]) => when((value) => !usual.includes(wordOf(value)));

/** A command is a list of words, or a table with `command` and `args`. */
export function describeProgram(value: unknown) {
  const command = isMap(value) ? commandOf(value.command ?? value.program, value.args, value) : commandOf(value);
  if (!command) return {};
  const rest = isMap(value) ? keyLines(pick(value, ['cwd', 'env'])) : [];
  return { text: [commandText(command), ...rest].join('\n'), commands: [command] };
}

const programs = (keys: string, what: string, timing: Timing) =>
  rowsOf('settings-command', timing)(keys, what, { describe: describeProgram });

/** A table that only denies, or builds on the read-only profile, loosens nothing. */
const grants = (table: unknown) =>
  /[:,[]true|"(allow|read|write|full|mitm|\w+_url|:workspace|:danger-full-access)"/.test(JSON.stringify(table));

/** The rows below, and the readers of hooks, servers and plugins, look for named keys in these tables. */
export const TABLES = `hooks mcp_servers.* sandbox_workspace_write shell_environment_policy permissions.* windows
  plugins.* marketplaces.* apps.* apps.*.tools.* apps.*.links.* features.network_proxy`;

export const ANY_FILE: Rule[] = [
  modes('approval_policy', 'Runs commands without asking you', is('never')),
  modes('approvals_reviewer apps.*.approvals_reviewer', 'Lets a model approve in your place', isNot('user')),
  modes('auto_review features.guardianv2', 'Changes how a model approves in your place'),
  modes('sandbox_mode', 'Runs commands with no sandbox', is('danger-full-access')),
  modes('sandbox_workspace_write.network_access', 'Lets commands reach the network'),
  modes('sandbox_workspace_write.writable_roots', 'Lets commands write in these folders'),
  modes('default_permissions', 'Runs commands with these permissions', isNot(':read-only', ':workspace')),
  modes('permissions.*', 'Sets what commands may reach under this profile', when(grants)),
  modes('features.network_proxy', "Sets what commands may reach through Codex's proxy", when(isMap)),
  modes('features.use_legacy_landlock', 'Uses an older sandbox'),
  modes('windows.sandbox', 'Uses the weaker sandbox on Windows', is('unelevated')),
  modes('shell_environment_policy.experimental_use_profile', 'Loads your shell profile for commands'),
  modes('web_search', 'Lets the model fetch live web pages', is('live')),
  modes('features.web_search_request features.web_search', 'Lets the model fetch live web pages'),
  modes('browser_use computer_use', 'Lets the model use these sites or programs', when(grants)),
  rowsOf('allow-rule', EACH_CALL)(
    'apps.*.default_tools_approval_mode apps.*.tools.*.approval_mode apps.*.links.*.default_tools_approval_mode',
    "Lets an app's tools run without a question",
    { ...is('approve'), describe: (_, at) => ({ text: `${at.join('.')}: approve` }) },
  ),
  rowsOf('endpoint', { stage: 'invoked', when: 'when you sign in to an MCP server' })(
    'mcp_oauth_callback_url mcp_enterprise_managed_auth',
    'Sends the sign-in through this address',
  ),
].flat();

/** Codex drops these from a project's file. */
export const OWN_FILE: Rule[] = [
  programs('notify', 'Runs a command', { stage: 'session', when: 'when the agent finishes a turn' }),
  programs(
    `model_providers.*.auth model_providers.*.aws.auth_refresh model_providers.*.aws.credential_export
    model_providers.*.gateway_oauth.credential_export`,
    'Runs a command for credentials',
    { stage: 'opening', when: 'when this provider is used' },
  ),
  programs('otel.headers_helper', "Runs a command for the telemetry's headers", AT_START),
  programs('desktop.custom_file_handlers.*', 'Runs a command', {
    stage: 'invoked',
    when: 'when you open a file with it',
  }),
  endpoints(
    `openai_base_url chatgpt_base_url experimental_realtime_ws_base_url experimental_realtime_webrtc_call_base_url`,
    "Sends Codex's requests to this address",
  ),
  rowsOf('endpoint', { stage: 'opening', when: 'when this provider is used' })(
    `model_providers.*.base_url model_providers.*.model_catalog_url model_providers.*.gateway_oauth.token_url
    model_providers.*.gateway_oauth.authorization_url model_providers.*.gateway_oauth.device_authorization_url`,
    "Sends Codex's requests to this address",
  ),
  endpoints(
    'otel.exporter.*.endpoint otel.trace_exporter.*.endpoint otel.metrics_exporter.*.endpoint',
    'Sends telemetry to this address',
  ),
  endpoints('features.multi_agent_v2.message_board_remote.url', "Sends sub-agents' messages to this address"),
].flat();

/** A project's file outranks the user's, so even a default loosens where the user has chosen something stricter. */
export function projectRules({ search, config }: Scope, document: Document): Rule[] {
  const own = (...at: string[]) => valueAt(config.user.data, at);
  const isReadOnly = own('sandbox_mode') === 'read-only' || own('default_permissions') === ':read-only';
  const fileOf = (name: unknown) => expandPath(valueText(name), path.dirname(document.path), search.start.home);
  const isOutside = (name: unknown) => isText(name) && !isInside(search.files.realPath(fileOf(name)), search.root);
  const limits = pairsAt(own('shell_environment_policy')).filter(([key]) =>
    ['inherit', 'ignore_default_excludes', 'exclude', 'include_only', 'filters'].includes(key),
  );
  return [
    modes(
      'sandbox_mode default_permissions',
      'Lets commands write, though your own settings do not',
      is(...(isReadOnly ? ['workspace-write', ':workspace'] : [])),
    ),
    ...limits.map(([key, limit]) =>
      modes(
        `shell_environment_policy.${key}`,
        'Replaces your own limit on the variables that commands get',
        when((value) => JSON.stringify(value) !== JSON.stringify(limit)),
      ),
    ),
    modes('features.hooks features.codex_hooks', 'Switches off all hooks, including yours', is(false)),
    modes('log_dir sqlite_home', "Writes Codex's records of your sessions to this folder"),
    modes(
      'model_instructions_file experimental_compact_prompt_file',
      'Sends the model a file from outside the repository',
      when(isOutside),
    ),
    modes('model_catalog_json', "Replaces Codex's own settings for each model", {
      describe: (name) => ({ files: [fileOf(name)] }),
    }),
  ].flat();
}
