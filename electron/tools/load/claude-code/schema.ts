// One value of the wrong type makes Claude Code skip a whole settings file. These are the keys for which that was seen.
import { isMap } from '../../../formats/values.ts';
import { valueAt } from '../../formats/keys.ts';
import { isBoolean, isMapOf, isText, isTextList } from '../values.ts';

type Check = [expected: string, isValid: (value: unknown) => boolean, keys: string];

export const isPositive = (value: unknown) => typeof value === 'number' && value > 0;

const isOneOf = (words: string) => (value: unknown) => words.split(' ').some((word) => word === value);

const HANDLER_KEYS = new Map<unknown, string>([
  ['command', 'command'],
  ['prompt', 'prompt'],
  ['agent', 'prompt'],
  ['http', 'url'],
  ['mcp_tool', 'tool'],
]);

function isHookGroup(group: unknown): boolean {
  const handlers = valueAt(group, ['hooks']);
  const isHandler = (each: unknown) => isText(valueAt(each, [HANDLER_KEYS.get(valueAt(each, ['type'])) ?? '']));
  return Array.isArray(handlers) && handlers.every(isHandler);
}

const isHookList = (value: unknown) => Array.isArray(value) && value.every(isHookGroup);

/** A faulty hook of another event costs only itself. */
const HOOK_CHECKS: Check[] = [
  [
    'a list of groups, each with a "hooks" list of handlers that have a "type"',
    isHookList,
    'hooks.PreToolUse hooks.PermissionRequest',
  ],
];

const CHECKS: Check[] = [
  [
    'true or false',
    isBoolean,
    `alwaysThinkingEnabled autoMemoryEnabled disableAllHooks disableBundledSkills enableAllProjectMcpServers fastMode
    includeCoAuthoredBy includeGitInstructions respectGitignore sandbox.enabled showTurnDuration spinnerTipsEnabled verbose`,
  ],
  ['text', isText, '$schema agent apiKeyHelper autoMemoryDirectory language model outputStyle plansDirectory'],
  ['a number above 0', isPositive, 'cleanupPeriodDays skillListingBudgetFraction skillListingMaxDescChars'],
  ['an object', isMap, 'env permissions pluginConfigs sandbox worktree'],
  ['an object', (value) => isMap(value) || isBoolean(value), 'attribution'],
  ['a list', Array.isArray, 'permissions.allow permissions.ask permissions.deny'],
  [
    'a list of text',
    isTextList,
    'availableModels claudeMdExcludes companyAnnouncements permissions.additionalDirectories',
  ],
  ['a list of text', (value) => !Array.isArray(value) || isTextList(value), 'disabledMcpjsonServers'],
  [
    'a mode such as "default", "acceptEdits" or "plan"',
    isOneOf('default manual acceptEdits plan auto dontAsk bypassPermissions'),
    'permissions.defaultMode',
  ],
  [
    'an object whose values are "on", "name-only", "user-invocable-only" or "off"',
    isMapOf(isOneOf('on name-only user-invocable-only off')),
    'skillOverrides',
  ],
  [
    'an object whose values are true or false',
    isMapOf((value) => isBoolean(value) || isTextList(value)),
    'enabledPlugins',
  ],
  [
    'an object with "type": "command" and a "command"',
    (value) => valueAt(value, ['type']) === 'command' && isText(valueAt(value, ['command'])),
    'statusLine',
  ],
  ['an object of events', (value) => !Array.isArray(value) || value.length === 0, 'hooks'],
  ...HOOK_CHECKS,
];

export interface KeyFault {
  at: string[];
  /** The message never quotes the value, which may be a secret. */
  message: string;
}

export function firstFault(data: unknown, checks: readonly Check[]): KeyFault | undefined {
  for (const [expected, isValid, keys] of checks) {
    for (const key of keys.split(/\s+/)) {
      const at = key.split('.');
      const value = valueAt(data, at);
      if (value !== undefined && !isValid(value)) return { at, message: `"${key}" must be ${expected}` };
    }
  }
  return undefined;
}

export const settingsFault = (data: unknown) => firstFault(data, CHECKS);

/** A sub-agent's front matter may hold hooks too. */
export function agentHooksFault(keys: Record<string, unknown>): KeyFault | undefined {
  if (keys.hooks === undefined || keys.hooks === null) return undefined;
  return firstFault(keys, [['a set of events', isMap, 'hooks'], ...HOOK_CHECKS]);
}
