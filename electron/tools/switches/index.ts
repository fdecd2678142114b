// This is the one list of the switches with which other tools leave something out.
import { OTHER_TOOL_NAMES, type OtherToolId } from '../../../shared/other-tools.ts';
import { pathVariablesOf, TOOLS, type ToolScope, toolsIn } from '../registry.ts';
import { claudeCodeSwitches } from './claude-code.ts';
import { codexSwitches } from './codex.ts';
import { geminiSwitches } from './gemini.ts';
import { opencodeSwitches } from './opencode.ts';
import type { OffSwitch, Switched, SwitchedKind, SwitchPlace, SwitchTable } from './switch.ts';

/** The editors keep such choices in databases of their own. */
const TABLES: Partial<Record<OtherToolId, SwitchTable>> = {
  'claude-code': claudeCodeSwitches,
  codex: codexSwitches,
  gemini: geminiSwitches,
  opencode: opencodeSwitches,
};

const NOUNS: Record<SwitchedKind, string> = {
  skill: 'a skill',
  command: 'a command',
  rule: 'a rule',
  agent: 'a sub-agent',
  'mcp-server': 'a server',
  'mcp-tool': "one of a server's tools",
  plugin: 'a plugin',
};

const PLACES: Record<SwitchPlace, string> = {
  team: " in a project's files",
  personal: ' that is yours alone in one project',
  global: " in the user's files",
};

/**
 * `write` is the switch to set, and `all` adds the others of that place that do the same, which a user may have set. A
 * personal switch may lie in one of the user's own files.
 */
export type Switches = { write: OffSwitch; all: OffSwitch[]; whyNone?: undefined } | NoSwitch;
type NoSwitch = { write?: undefined; all: OffSwitch[]; whyNone: string };

export type SwitchFinder = (tool: OtherToolId, place: SwitchPlace, thing: Switched) => Switches;

/** `exists` says which of several names a tool's file has. Only the global place needs no workspace. */
export function switchFinder(scope: ToolScope, exists: (file: string) => boolean): SwitchFinder {
  const { workspace, userHome, lookUp } = scope;
  const [tools, usersTools] = [toolsIn(scope), toolsIn({ ...scope, workspace: null })];
  const env = pathVariablesOf(lookUp);
  return (tool, place, thing) => {
    const base = place === 'global' ? userHome : workspace;
    if (base === null) return { all: [], whyNone: 'No workspace is open.' };
    if (thing.tool?.includes('*') && TOOLS[tool].servers.toolKeys)
      return { all: [], whyNone: `${OTHER_TOOL_NAMES[tool]} has no switch for a pattern of tools.` };
    const rule = TABLES[tool]?.[thing.kind];
    const [paths, userPaths] = [(place === 'global' ? usersTools : tools)[tool].paths, usersTools[tool].paths];
    const found = rule?.(thing, { place, base, userHome, env, paths, userPaths, exists }) ?? [];
    if (typeof found === 'string') return { all: [], whyNone: found };
    const [write] = found;
    const whyNone = `${OTHER_TOOL_NAMES[tool]} has no switch for ${NOUNS[thing.kind]}${rule ? PLACES[place] : ''}.`;
    return write ? { write, all: found } : { all: [], whyNone };
  };
}
