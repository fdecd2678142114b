// These types say what a tool's module must tell about its tool. Such a module imports no parser, because the guards
// of the editor and of the agent load the whole table of tools.
import type { OtherToolId } from '../../shared/other-tools.ts';
import type { Variables } from '../fs/paths.ts';
import type { LimitFormat } from './formats/agent-limits.ts';
import type { ServerFormat } from './formats/servers.ts';

export interface ToolDefinition {
  workspacePaths(inWorkspace: JoinPath, user: { inHome: JoinPath; env: Variables }): ToolPaths;
  globalPaths(inHome: JoinPath, env: Variables): ToolPaths;
  /** Each of these environment variables moves a file or a folder that is the tool's own. */
  pathVariables?: string[];
  guarded: GuardedNames;
  servers: ServerFormat;
  agents?: AgentFormat;
  /** A tool that is never exported to has a sentence here that says why. */
  importOnly?: string;
}

/** A coding tool is a definition together with its paths in one scope, which is a workspace or the user's home. */
export interface CodingTool extends ToolDefinition {
  id: OtherToolId;
  name: string;
  paths: ToolPaths;
}

/** The function joins names onto the workspace, or onto the user's home. */
export type JoinPath = (...names: string[]) => string;

/** Every path is absolute. A key is left out where the tool has no such file in that scope. */
export interface ToolPaths {
  /** This folder's presence shows that the tool is in use, even with no file of the kinds below. */
  home?: string;
  /** An export writes the first of these files that exists, or else the first of all. */
  instructions?: string[];
  /** This setting names other files in the folder of `instructions`, which the tool then reads as well. */
  instructionsSetting?: SettingPath;
  /** The tool reads this file, if it exists, in place of `instructions`. */
  overridingInstructions?: string;
  /** A new file of instructions must start with this text. */
  instructionsFrontMatter?: Record<string, string>;
  /** The tool also takes instructions from these files. They are only imported. */
  moreInstructions?: string[];
  /** The tool reads these files of another tool as well as its own, and follows no import in them. */
  sharedInstructions?: string[];
  /** The tool reads one of these files only while it has none of `instructions`. */
  fallbackInstructions?: string[];
  /** The tool keeps a file for each rule in the first of these folders. */
  rules?: string[];
  /** An export puts new commands into the first of these folders. */
  commands?: string[];
  /** An export adds servers to the first of these files that exists, or else to the first of all. */
  servers?: string[];
  /** An export updates a server that is in one of these files, but adds none to them. */
  moreServers?: string[];
  /** These JSON files, the user's among them, can limit a server or an agent. They are only read. */
  settings?: string[];
  /** The tool keeps servers for this workspace here, in one of the user's own files. They are only imported. */
  privateServers?: SettingPath;
  /** The tool's own folder comes first, and is where an export puts its links. */
  skills?: string[];
  /** These further folders of skills are the tool's own too. They are only imported. */
  moreSkills?: string[];
  /** An export puts new sub-agents into the first folder. */
  agents?: string[];
  /** These JSON files may hold sub-agents too, under the key `agent`, and commands under `command`. */
  inlineAgents?: string[];
  /** An export adds hooks to the first of these files. */
  hooks?: string[];
  /** Every JSON file in this folder holds hooks too. */
  hookFolder?: string;
  /** The hooks in these files are one person's. They are only imported. */
  privateHooks?: string[];
}

interface SettingPath {
  file: string;
  at: string[];
}

/** A name is one or more whole parts of a path. It matches wherever it lies and in any letter case, unless noted. */
export interface GuardedNames {
  /** The agent asks before it writes to one of these files, or into one of these folders. */
  configuration: string[];
  /** These folders lie inside `configuration` but hold whole checkouts, which are not configuration. */
  checkouts?: string[];
  /** These files hold servers' keys among other settings, so the agent asks before it reads one. */
  serverSettings: string[];
  /** These files are all secret, so no plan copies or shows one. A `*` stands for any part of a name. */
  credentials?: string[];
  /** An export edits these credential files, so their diff is masked rather than hidden. They match in this case only. */
  editedCredentials?: string[];
  /** The values in these files, which are named from the user's home, are masked in every result of the agent's tools. */
  userCredentials?: string[];
}

export interface AgentFormat {
  /** Each file's name ends with this. `.toml` is Codex's form, and any other is Markdown. */
  suffix: string;
  /** Every sub-agent needs these keys in its front matter. */
  requiredKeys?: Record<string, string>;
  /** The file's name is the agent's, and no `name` is written. */
  isNamedByFile?: boolean;
  /** The tool takes only lower-case letters, digits, `-` and `_` in a name. */
  needsSlug?: boolean;
  limits: LimitFormat;
  /** The result holds the keys that one of the tool's settings files lays over the agent with this name. */
  overridesIn?(settings: unknown, name: string): unknown;
}
