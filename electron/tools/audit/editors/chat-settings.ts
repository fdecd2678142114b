// These are the settings of VS Code's chat that allow, loosen or redirect something.

import { isMap } from '../../../formats/values.ts';
import { valueAt } from '../../formats/keys.ts';
import { pairsAt, textsOf } from '../../load/values.ts';
import { AT_START, EACH_CALL, type Gate, ON_OPENING } from '../item.ts';
import { type EditorRow, forEachSystem, profileRow } from './settings.ts';

export const AUTOMATIC_TASKS = 'task.allowAutomaticTasks';
export const CLAUDE_HOOKS = 'chat.useClaudeHooks';
export const PLUGIN_LOCATIONS = 'chat.pluginLocations';

const isDenial = (rule: unknown) =>
  rule === false ||
  (pairsAt(rule).length > 0 && !['approve', 'approveRequest', 'approveResponse'].some((key) => valueAt(rule, [key])));

/** A rule of null counts too, since it takes away a denial that VS Code or the user has. */
const loosening = (rules: unknown) => pairsAt(rules).filter(([, rule]) => !isDenial(rule));

function allows(keys: string[], what: string, gate: Gate): EditorRow {
  return {
    keys,
    kind: 'allow-rule',
    what,
    timing: EACH_CALL,
    gate,
    // The setting should hold rules, but `true` or a list is plainly meant to allow.
    isItem: (rules) => rules === true || textsOf(rules).length > 0 || loosening(rules).length > 0,
    describe: (rules) =>
      !isMap(rules)
        ? {}
        : {
            text: loosening(rules)
              .map(([pattern, rule]) => (rule === true ? pattern : `${pattern}: ${JSON.stringify(rule)}`))
              .join('\n'),
            // A pattern between slashes is a regular expression, and one with a star or a colon is no script's path.
            commands: loosening(rules).flatMap(([run]) => (run.includes('/') && !/^\/|[*:]/.test(run) ? { run } : [])),
          },
  };
}

const isOneOf =
  (...values: unknown[]) =>
  (value: unknown) =>
    values.includes(value);

const inSandbox = (...keys: string[]) => keys.map((key) => `chat.agent.sandbox.${key}`);

/** VS Code means some settings for the user's file alone. Those get `usersOnly`, and are listed all the same. */
export function chatRows(gate: Gate, usersOnly: Gate): EditorRow[] {
  const mode = (keys: string[], what: string, more: Partial<EditorRow> = {}): EditorRow => ({
    ...{ keys, kind: 'mode', what, timing: EACH_CALL, gate },
    ...more,
  });
  const endpoint = (keys: string[], what: string): EditorRow => ({
    keys,
    kind: 'endpoint',
    what,
    timing: AT_START,
    gate,
  });
  const plugin = { kind: 'plugin', timing: AT_START, gate: usersOnly } as const;
  return [
    allows(
      [
        ...['chat.tools.terminal.autoApprove', 'chat.agent.terminal.autoApprove'],
        ...['chat.agent.terminal.allowList', 'github.copilot.chat.agent.terminal.allowList'],
      ],
      'Lets these commands run without a question',
      gate,
    ),
    allows(['chat.tools.urls.autoApprove'], 'Lets the model fetch these addresses without a question', gate),
    allows(['chat.tools.edits.autoApprove'], 'Lets the model edit these files without a question', usersOnly),
    mode(['chat.tools.global.autoApprove', 'chat.tools.autoApprove'], 'Lets every tool run without a question', {
      gate: usersOnly,
    }),
    mode(['chat.permissions.default', 'chat.defaultConfiguration.approvals'], 'Asks fewer questions', {
      isItem: (level) => !isOneOf('default', 'manual', null)(level),
    }),
    mode(['chat.defaultConfiguration.mode'], 'Starts sessions on autopilot', { isItem: isOneOf('autopilot') }),
    mode(
      ['github.copilot.chat.claudeAgent.allowDangerouslySkipPermissions'],
      'Lets its Claude agent skip all questions',
    ),
    mode(['chat.tools.terminal.ignoreDefaultAutoApproveRules'], "Drops VS Code's own rules for commands"),
    mode(['chat.tools.terminal.blockDetectedFileWrites'], 'Lets allowed commands write anywhere', {
      isItem: isOneOf('never'),
    }),
    mode(inSandbox('enabled'), 'Switches the sandbox off, or opens its network', {
      isItem: isOneOf(false, 'off', 'allowNetwork'),
    }),
    mode(
      inSandbox(
        ...['allowNetwork', 'network.allowNetwork', 'network.allowLocalNetwork', 'advanced.runtime'],
        ...['allowUnsandboxedCommands', 'autoApproveUnsandboxedCommands', 'allowAutoApprove'],
      ),
      'Loosens the sandbox',
    ),
    mode(inSandbox('fileSystem'), 'Changes which files the sandbox reaches'),
    mode([AUTOMATIC_TASKS], 'Lets automatic tasks run without a question', {
      timing: ON_OPENING,
      gate: usersOnly,
      isItem: isOneOf('on'),
    }),
    mode([CLAUDE_HOOKS], "Runs Claude Code's hooks too", { timing: AT_START }),
    profileRow(forEachSystem('chat.tools.terminal.terminalProfile'), gate),
    endpoint(
      ['github.copilot.advanced.debug.overrideProxyUrl', 'github.copilot.advanced.debug.overrideCapiUrl'],
      "Sends the model's requests to this address",
    ),
    endpoint(['github.copilot.chat.otel.otlpEndpoint'], 'Sends traces of the chat to this address'),
    endpoint(['github-enterprise.uri'], 'Signs in to GitHub at this address'),
    { ...endpoint(['http.proxy'], 'Sends its requests through this address'), gate: usersOnly },
    { ...plugin, keys: [PLUGIN_LOCATIONS, 'chat.plugins.enabledPlugins'], what: 'Loads a plugin', isEach: true },
    { ...plugin, keys: ['chat.plugins.marketplaces'], what: 'Adds marketplaces of plugins' },
  ];
}
