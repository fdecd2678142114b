// These are the fixed words of cost, use and switching off. The file loads no zod, so that commands start quickly.
import { LOADED_KIND_IDS, LOADED_KINDS, type LoadedKind, type ViewedToolId } from './loading.ts';

/** `built-in` is what a tool adds itself: Dotdeck's own tools, or the text that another tool puts around a list. */
export const COST_KIND_IDS = [...LOADED_KIND_IDS, 'built-in'] as const;
export type CostKind = (typeof COST_KIND_IDS)[number];

export const headingOf = (kind: CostKind) => (kind === 'built-in' ? 'Built in' : LOADED_KINDS[kind].heading);

/** Dotdeck reads the records of these tools. */
export const USAGE_TOOL_IDS = [
  'claude-code',
  'codex',
  'gemini',
  'opencode',
  'dotdeck',
] as const satisfies readonly ViewedToolId[];
export type UsageToolId = (typeof USAGE_TOOL_IDS)[number];

/** A transcript shows when an entry of these kinds is used. */
export const COUNTED_KINDS = ['skill', 'command', 'agent', 'mcp-server'] as const satisfies readonly LoadedKind[];
export type CountedKind = (typeof COUNTED_KINDS)[number];

export const DEFAULT_SINCE_DAYS = 30;

/** With fewer sessions, or on fewer days, an entry that was not used may just not have been needed yet. */
export const ENOUGH = { sessions: 10, days: 5 };

export const isEnough = ({ sessions, days }: typeof ENOUGH) => sessions >= ENOUGH.sessions && days >= ENOUGH.days;

export const SWITCH_KIND_IDS = [
  'skill',
  'command',
  'rule',
  'agent',
  'mcp-server',
  'mcp-tool',
  'plugin',
  'hook',
  'task',
  'memory',
  'model-preset',
] as const;
export type SwitchKind = (typeof SWITCH_KIND_IDS)[number];

/** The editors keep their switches in databases of their own, which Dotdeck does not write. */
export const TOOLS_WITHOUT_SWITCHES: readonly ViewedToolId[] = ['cursor', 'vscode'];

/** The key joins a tool's entry to its cost and its use. */
export function entryKeyOf({ kind, id, path }: { kind: CostKind; id: string; path: string | null }): string {
  return `${kind}\n${id}\n${path}`;
}
