// These are the fixed words for what a tool loads. The file loads no zod, so that `dotdeck check` starts quickly.
import { OTHER_TOOL_NAMES, type OtherToolId } from './other-tools.ts';

/** Dotdeck knows the loading rules of these tools. Claude Desktop starts in no folder, and so has none. */
export const LOADING_TOOL_IDS = [
  'claude-code',
  'codex',
  'gemini',
  'opencode',
  'cursor',
  'vscode',
] as const satisfies readonly OtherToolId[];
export type LoadingToolId = (typeof LOADING_TOOL_IDS)[number];

/** A folder can be viewed as any of those tools, or as Dotdeck's own agent. */
export const VIEWED_TOOL_IDS = [...LOADING_TOOL_IDS, 'dotdeck'] as const;
export type ViewedToolId = (typeof VIEWED_TOOL_IDS)[number];

export const TOOL_NAMES: Record<OtherToolId | ViewedToolId, string> = { ...OTHER_TOOL_NAMES, dotdeck: 'Dotdeck' };

/** This stands in `checkedAgainst` for a tool whose rules were never compared with the real program. */
export const FROM_DOCUMENTATION = 'documentation';

export function describeCheckedAgainst(checkedAgainst: string): string {
  return checkedAgainst === FROM_DOCUMENTATION
    ? 'rules from documentation alone'
    : `rules checked against version ${checkedAgainst}`;
}

/** The states run from the one that reaches the model most to the one that reaches it least. */
export const LOAD_STATES = [
  'loaded',
  'cut',
  'on-demand',
  'conflict',
  'shadowed',
  'disabled',
  'untrusted',
  'rejected',
  'ignored',
] as const;
export type LoadState = (typeof LOAD_STATES)[number];

export const LOAD_STATE_LABELS: Record<LoadState, string> = {
  loaded: 'Loaded',
  cut: 'Cut',
  'on-demand': 'On demand',
  conflict: 'Conflict',
  shadowed: 'Shadowed',
  disabled: 'Disabled',
  untrusted: 'Untrusted',
  rejected: 'Rejected',
  ignored: 'Ignored',
};

/** An entry in one of these states can reach the model. */
export function isInUse(state: LoadState): boolean {
  return state === 'loaded' || state === 'cut' || state === 'on-demand' || state === 'conflict';
}

/** The last three kinds are read by Dotdeck alone. */
export const LOADED_KINDS = {
  instructions: { noun: 'instruction file', heading: 'Instructions' },
  rule: { noun: 'rule', heading: 'Rules' },
  skill: { noun: 'skill', heading: 'Skills' },
  command: { noun: 'command', heading: 'Commands' },
  agent: { noun: 'sub-agent', heading: 'Sub-agents' },
  'mcp-server': { noun: 'MCP server', heading: 'MCP servers' },
  plugin: { noun: 'plugin', heading: 'Plugins' },
  settings: { noun: 'settings file', heading: 'Settings and hooks' },
  'model-preset': { noun: 'model preset', heading: 'Model presets' },
  task: { noun: 'task', heading: 'Tasks' },
  memory: { noun: 'memory', heading: 'Memories' },
} as const;
export type LoadedKind = keyof typeof LOADED_KINDS;
export const LOADED_KIND_IDS = Object.keys(LOADED_KINDS) as LoadedKind[];
