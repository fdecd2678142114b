import type { Diagnostic, Source } from '../../shared/diagnostics.ts';
import { DotdeckError } from '../../shared/errors.ts';
import type { Model } from '../../shared/manifest.ts';
import type { TASK_POLICIES } from '../../shared/vocabulary.ts';
import type { KeyedItem } from '../formats/values.ts';

export type TaskPolicy = (typeof TASK_POLICIES)[number];

/** A model that may be only partly set. */
export interface ModelSettings extends Pick<Model, 'parameters' | 'baseUrl' | 'credential' | 'origins'> {
  provider: string | null;
  model: string | null;
}

/** What `[agent]`, `[planner]` and each of `[[delegates]]` have in common. */
export interface AgentSettings {
  model: ModelSettings;
  /** `realPath` is set for a part that comes from a file. */
  system: { text: string; source: Source; realPath: string | null }[];
  /** Null when not restricted. */
  tools: string[] | null;
  /** Where `tools` is set. */
  toolsAt?: Source;
  skillPaths: string[];
  repoInstructions: boolean;
}

export interface DelegateSettings {
  spelling: string;
  source: Source;
  description: string;
  capabilities: string[];
  agent: AgentSettings;
}

/** The explicit configuration, with its profile, its defaults and the command's options applied. Paths are absolute. */
export interface Config {
  /** The main file, whether or not it exists; "the builder" for a library caller that loads none. */
  file: string;
  fileExists: boolean;
  /** Every file that was read to make this. */
  files: string[];
  /** Dotdeck's own folder. */
  home: string;
  userHome: string;
  /** A real path; null for the global layer alone. */
  workspace: string | null;
  profileId: string | null;
  profileIds: string[];
  lockedProvider: string | null;
  /** The agent, or a quorum's planner. */
  lead: AgentSettings;
  isQuorum: boolean;
  delegation: boolean;
  maxParallelDelegations: number;
  delegates: DelegateSettings[];
  servers: { path: string; item: KeyedItem }[];
  knowledgeEnabled: boolean;
  protocol: {
    enabled: boolean;
    /** No file says whether the protocol is on, so it is off, though nobody chose that. */
    isOffByDefault: boolean;
    globalEnabled: boolean;
    workspaceEnabled: boolean;
    globalRoot: string;
    /** Holds the other tools' global folders, such as `.claude`: the user's home, unless the global layer has a stand-in. */
    globalHome: string;
    /** Null for the workspace's own `.agents`. */
    workspaceRoot: string | null;
    trustedRoots: string[];
    selectedPreset: { id: string; source: Source } | null;
    strict: boolean;
    workspaceTaskTrust: TaskPolicy;
    globalTaskTrust: TaskPolicy;
  };
  diagnostics: Diagnostic[];
}

/** The configuration or the call is wrong, so nothing can be resolved. */
export class ConfigError extends DotdeckError {
  readonly source: Source | undefined;

  constructor(problem: string, source?: Source) {
    const place = source && [source.path, source.line, source.column].filter(Boolean).join(':');
    super('config', place ? `${place}: ${problem}` : problem);
    this.source = source;
  }
}
