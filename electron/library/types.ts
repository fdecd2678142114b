import type { ApprovalItem, Disclosure } from '../../shared/approvals.ts';
import type { ChatEvent, ItemOf, Reason, Usage, Verdict } from '../../shared/chat.ts';
import type { Manifest } from '../../shared/manifest.ts';
import type { Task, TaskRun } from '../../shared/tasks.ts';

/** The keys of `[agent]` in the configuration file. Texts may hold `${NAME}` where the file's may. */
export interface AgentOptions {
  provider?: string;
  model?: string;
  apiKey?: string;
  baseUrl?: string;
  parameters?: Record<string, unknown>;
  system?: string | (string | { file: string })[];
  /** An allow list; without one, every tool is offered. */
  tools?: string[];
  /** Off for an agent and on for a quorum, unless set. */
  delegation?: boolean;
  skillPaths?: string[];
  /** Whether the workspace's `AGENTS.md` joins the prompt. It does unless this is false. */
  repoInstructions?: boolean;
}

export interface QuorumOptions extends AgentOptions {
  maxParallelDelegations?: number;
}

export interface DelegateOptions extends AgentOptions {
  id: string;
  description?: string;
  capabilities?: string[];
}

export type McpServerOptions = { name: string } & (
  | { command: string; args?: string[]; env?: Record<string, string> }
  | { url: string; headers?: Record<string, string> }
);

/** The keys of `[dotagents]`. Relative paths start at the current folder. */
export interface ProtocolOptions {
  /** No `.agents` folder is read unless this is true. */
  enabled?: boolean;
  globalEnabled?: boolean;
  workspaceEnabled?: boolean;
  globalRoot?: string;
  workspaceRoot?: string;
  trustedRoots?: string[];
  selectedModelPreset?: string;
  strictness?: 'compatibility' | 'strict';
  workspaceTaskTrust?: 'prompt' | 'deny' | 'allow';
  globalTaskTrust?: 'prompt' | 'deny' | 'allow';
}

/** True approves, false denies until the item changes, and nothing leaves it pending. `grants` approves a task with tools. */
export type ApprovalAnswer = boolean | { grants: string[] } | undefined;
export type OnApproval = (request: Disclosure) => ApprovalAnswer | Promise<ApprovalAnswer>;

export type ToolCall = ItemOf<'tool'>;
/** True allows the call once, and false denies it. */
export type OnToolCall = (call: ToolCall, signal: AbortSignal) => boolean | Verdict | Promise<boolean | Verdict>;

export interface BuildOptions {
  /** Where the database lives. It is created when there is something to store. */
  home: string;
}

/** Each method gives a new builder, and leaves this one as it was. */
export interface Builder {
  /** The current folder, unless set. */
  workspace(folder: string): Builder;
  protocol(options: ProtocolOptions): Builder;
  /**
   * Uses what an earlier `preview()` found, and discovers nothing. This builder's own settings go over it. Entries that
   * were removed from it or given the status `disabled` stay out; any other change to it is refused.
   */
  manifest(ready: Manifest): Builder;
  delegate(options: DelegateOptions): Builder;
  mcpServer(options: McpServerOptions): Builder;
  /** The knowledge store is on, unless this switches it off. */
  knowledge(enabled: boolean): Builder;
  /** Stands in for `process.env`. */
  environment(variables: Record<string, string | undefined>): Builder;
  /** Without it, what needs approval stays pending. */
  onApproval(callback: OnApproval): Builder;
  /** Without it, a call that is neither free nor allowed is refused. */
  onToolCall(callback: OnToolCall): Builder;
  /** The manifest that `build()` would use. It starts nothing and writes nothing. */
  preview(): Promise<Manifest>;
  build(options: BuildOptions): Promise<Dotdeck>;
}

export interface RunOptions {
  /** Goes on with an earlier run's session. */
  sessionId?: string;
  /** Lets that session go on with this builder's model. Without it, another provider or address is refused. */
  switchModel?: boolean;
  /** Talks to this agent directly, in a new session. */
  agent?: string;
  /** Tools that need no question in this run, as in `shell(git diff *)`. */
  allow?: string[];
  signal?: AbortSignal;
  /** Gets the answer as it streams, each tool call, and a running command's output. */
  onEvent?(event: ChatEvent): void;
}

export interface RunResult {
  sessionId: string;
  /** `needs-attention`: the answer is cut or empty, or the agent had to go without something. */
  status: 'finished' | 'needs-attention';
  text: string;
  /** Why it needs attention. */
  reasons: Reason[];
  usage: Usage;
}

export interface Dotdeck {
  /** As of the build, or of the latest run. */
  readonly manifest: Manifest;
  /** Rejects with a `DotdeckError` if the run fails or is stopped. The session keeps what happened. */
  run(prompt: string, options?: RunOptions): Promise<RunResult>;
  /** The items that need approval, and how each stands. */
  approvals(): Promise<ApprovalItem[]>;
  /** Runs the trusted tasks of the workspace and the global layer until `close()`. Until this is called, none runs. */
  startScheduler(options?: { onRunEnd?(run: TaskRun): void }): Promise<void>;
  /** The tasks, and how each stands. */
  tasks(): Promise<Task[]>;
  /** Ends every run and server, and closes the database. */
  close(): Promise<void>;
}
