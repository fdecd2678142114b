import type { OtherToolId } from '../../shared/other-tools.ts';
import type { ServerLimits } from '../../shared/tool-limits.ts';
import type { Variables } from '../fs/paths.ts';
import type { LimitFormat } from './agent-limits.ts';
import type { Keys } from './keys.ts';
import type { SkillRule } from './skill-rules.ts';
import type { Syntax } from './syntax.ts';
import type { VariableStyle } from './variable-styles.ts';

/** Why something has no form on the other side, as a sentence. */
export class Untranslatable extends Error {}

/** The tool would let it do more than it may here, so a copy that is there should not stay either. */
export class TooWide extends Untranslatable {}

export function unlessUntranslatable<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof Untranslatable) return undefined;
    throw error;
  }
}

/** An MCP server as `mcp.json` writes it, with nothing empty but an allow list. */
export interface Server extends ServerLimits {
  command?: string;
  args?: string[];
  env?: Record<string, string>;
  cwd?: string;
  url?: string;
  headers?: Record<string, string>;
  /** Only an import sets it. */
  oauth?: Record<string, unknown>;
  timeout?: number;
  startupTimeout?: number;
  description?: string;
  enabled?: false;
}

export interface Switches extends ServerLimits {
  isOff: boolean;
}

/** `read` and `write` only move keys; the texts in them pass through `variables`. Both may throw `Untranslatable`. */
export interface ServerFormat {
  syntax: Syntax;
  /** The key that holds the servers. */
  root: string;
  variables: VariableStyle;
  /** Takes the keys that it understands, which are also those that an export may change. */
  read(keys: Keys): Server;
  write(server: Server, name: string): Record<string, unknown>;
  /** Its keys for the tools that a server may offer, and for those that it may not. */
  toolKeys?: Record<keyof ServerLimits, string>;
  /** Spells out what the tool does unasked and Dotdeck does not, so that an imported server starts as it did. */
  withDefaults?(server: Server, value: unknown): Server;
  /** What the tool's other settings say of the server with this name. */
  switches?(settings: unknown[], name: string, workspace: string | null): Switches;
  /** A key that Dotdeck can do without, and the tool cannot. */
  neededKey?(server: Server): string | undefined;
}

export interface AgentFormat {
  /** Ends each file's name. `.toml` is Codex's form, and any other is Markdown. */
  suffix: string;
  /** Front matter that every sub-agent needs. */
  fixed?: Record<string, string>;
  /** The file's name is the agent's, and no `name` is written. */
  isNamedByFile?: boolean;
  needsSlug?: boolean;
  limits: LimitFormat;
  /** The keys that one of its settings files lays over the agent with this name. */
  adjustment?(settings: unknown, name: string): unknown;
}

/** A tool's absolute paths in one scope. What it lacks there is left out. */
export interface Places {
  /** Its presence shows that the tool is in use, even with no file of the kinds below. */
  home?: string;
  /** The first that exists is written; if none does, the first. */
  instructions?: string[];
  /** A setting that names other files in their folder, to be read in their place. */
  instructionsSetting?: { file: string; at: string[] };
  /** Read in their place, if it exists. */
  overridingInstructions?: string;
  /** What a new file of instructions must start with. */
  instructionsHead?: string;
  /** Files, and folders of Markdown files, that it also takes instructions from. They are only imported. */
  rules?: string[];
  /** The first that exists is written; if none does, the first. */
  servers?: string[];
  /** Further files of servers. One that is there is updated there, and no new one is added. */
  moreServers?: string[];
  /** JSON files, the user's among them, that can limit a server or an agent. They are only read. */
  settings?: string[];
  /** Servers that it keeps for this workspace in one of the user's own files. They are only imported. */
  privateServers?: { file: string; at: string[] };
  /** Its own folder first, which is where links go. */
  skills?: string[];
  /** New ones go into the first. */
  agents?: string[];
  /** JSON files that may hold agents too, under `agent`. */
  inlineAgents?: string[];
}

/** Joins names onto the workspace, or onto the user's home. */
type At = (...names: string[]) => string;

export interface Adapter {
  id: OtherToolId;
  /** Why nothing is exported to it. */
  importOnly?: string;
  workspace(at: At, user: { home: At; env: Variables }): Places;
  global(at: At, env: Variables): Places;
  servers: ServerFormat;
  agents?: AgentFormat;
  /** A line such as `@AGENTS.md` in its instructions brings that file in. */
  followsImports?: boolean;
  /** What a skill must meet for it to load. */
  skillRules?: SkillRule[];
}
