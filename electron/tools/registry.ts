// The other coding tools are listed here alone, with the functions that find their files in a scope.
import { existsSync } from 'node:fs';
import path from 'node:path';
import type { WritableLayer } from '../../shared/editing.ts';
import { OTHER_TOOL_IDS, OTHER_TOOL_NAMES, type OtherToolId } from '../../shared/other-tools.ts';
import type { Config } from '../config/config.ts';
import type { Variables } from '../fs/paths.ts';
import { claudeCode } from './claude-code.ts';
import { claudeDesktop } from './claude-desktop.ts';
import { codex } from './codex.ts';
import { cursor } from './cursor.ts';
import { gemini } from './gemini.ts';
import { opencode } from './opencode.ts';
import type { CodingTool, JoinPath, ToolDefinition } from './tool.ts';
import { vscode } from './vscode.ts';

export const TOOLS: Record<OtherToolId, ToolDefinition> = {
  'claude-code': claudeCode,
  codex,
  cursor,
  gemini,
  vscode,
  opencode,
  'claude-desktop': claudeDesktop,
};

/** A scope is where the tools' files are looked for. */
export interface ToolScope {
  /** The workspace is null for the user's own files. */
  workspace: string | null;
  userHome: string;
  /** The tools would be started with these variables, some of which move their folders. */
  lookUp(name: string): string | undefined;
}

export function toolScopeOf(
  { protocol, userHome, workspace }: Config,
  scope: WritableLayer,
  lookUp: ToolScope['lookUp'],
): ToolScope {
  return {
    workspace: scope === 'global' ? null : workspace,
    userHome: protocol.globalHome,
    // The example has a home of its own, and no variable may lead it to the user's real folders.
    lookUp: protocol.globalHome === userHome ? lookUp : () => undefined,
  };
}

const TOOL_VARIABLES = Object.values(TOOLS).flatMap(({ pathVariables = [] }) => pathVariables);
const PLATFORM_VARIABLES = ['XDG_CONFIG_HOME', 'APPDATA', 'LOCALAPPDATA'];

export function pathVariablesOf(lookUp: ToolScope['lookUp']): Variables {
  return Object.fromEntries([...TOOL_VARIABLES, ...PLATFORM_VARIABLES].map((name) => [name, lookUp(name)]));
}

export function toolsIn({ workspace, userHome, lookUp }: ToolScope): Record<OtherToolId, CodingTool> {
  const env: Variables = { ...pathVariablesOf(lookUp), HOME: userHome, USERPROFILE: userHome };
  const inHome: JoinPath = (...names) => path.join(userHome, ...names);
  const tools = OTHER_TOOL_IDS.map((id): [OtherToolId, CodingTool] => {
    const definition = TOOLS[id];
    const paths =
      workspace === null
        ? definition.globalPaths(inHome, env)
        : definition.workspacePaths((...names) => path.join(workspace, ...names), { inHome, env });
    return [id, { ...definition, id, name: OTHER_TOOL_NAMES[id], paths }];
  });
  return Object.fromEntries(tools) as Record<OtherToolId, CodingTool>;
}

/** The result lists every tool with the paths of the user's own files. */
export function toolsInHome(userHome: string, env: Variables): CodingTool[] {
  return Object.values(toolsIn({ workspace: null, userHome, lookUp: (name) => env[name] }));
}

/** The tools keep the user's own files in these places, which a variable may have moved out of the user's home. */
export function globalRootsOf(scope: Omit<ToolScope, 'workspace'>): string[] {
  const folders = Object.values(toolsIn({ ...scope, workspace: null })).flatMap(({ paths: { home, servers = [] } }) => [
    ...(home ? [home] : []),
    ...servers.map((file) => path.dirname(file)),
  ]);
  const moved = TOOL_VARIABLES.flatMap((name) => scope.lookUp(name) || []).map((at) => path.resolve(at));
  return [scope.userHome, ...folders, ...moved];
}

/**
 * A tool is present when it has a file of its own in the scope whose top folder is `base`. A file that several tools
 * read, such as a repository's `AGENTS.md`, shows nothing about any one of them.
 */
export function isPresent({ paths }: CodingTool, base: string): boolean {
  const { home, instructions = [], rules = [], servers = [], skills = [], agents = [] } = paths;
  const own = [home, ...instructions, ...rules, ...servers, skills[0], ...agents];
  own.push(...(paths.commands ?? []), ...(paths.moreInstructions ?? []));
  own.push(paths.hookFolder, ...(paths.hooks ?? []));
  return own.some((at) => at && at !== path.join(base, 'AGENTS.md') && existsSync(at));
}
