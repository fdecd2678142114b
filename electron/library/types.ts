import type { ApprovalItem, ApprovalRef, AuditRecord, Disclosure, OnApproval } from '../../shared/approvals.ts';
import type {
  ChatEvent,
  GrantList,
  Item,
  ItemOf,
  ModelContext,
  OpenSession,
  Reason,
  Session,
  Usage,
  Verdict,
} from '../../shared/chat.ts';
import type { Manifest } from '../../shared/manifest.ts';
import type { Elicitation, ElicitationAnswer } from '../../shared/servers.ts';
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

export type ToolCall = ItemOf<'tool'>;
/** True allows the call once, and false denies it. */
export type OnToolCall = (call: ToolCall, signal: AbortSignal) => boolean | Verdict | Promise<boolean | Verdict>;

/** `signal` aborts when the answer is no longer wanted. */
export type OnElicitation = (
  request: Elicitation,
  signal: AbortSignal,
) => ElicitationAnswer | Promise<ElicitationAnswer>;

export interface BuildOptions {
  /** Where the database lives, and the profiles. It is created when there is something to store. */
  home: string;
}

/** Plain data, which survives `structuredClone` and JSON. `settings` is Dotdeck's own: store it, and leave it alone. */
export type ReadyManifest = Manifest & { settings?: unknown };

/** Each method gives a new builder, and leaves this one as it was. */
export interface Builder {
  /** The current folder, unless set. */
  workspace(folder: string): Builder;
  protocol(options: ProtocolOptions): Builder;
  /** Loads a configuration file: by default, the home's `config.toml`. This builder's own settings go over it. */
  config(file?: string): Builder;
  /** Lays the home's `profiles/<id>.toml` over the configuration file, which it loads too. */
  profile(id: string): Builder;
  /**
   * Uses what an earlier `preview()` found, or a stored copy of that, and adds no entry from the folders. This builder's
   * own settings go over it. Entries that were removed from it or given the status `disabled` stay out.
   */
  manifest(ready: ReadyManifest): Builder;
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
  /** Without it, an MCP server's request for input is declined. */
  onElicitation(callback: OnElicitation): Builder;
  /** The manifest that `build()` would use. It starts nothing and writes nothing. `home` is the app's, unless set. */
  preview(options?: Partial<BuildOptions>): Promise<ReadyManifest>;
  build(options: BuildOptions): Promise<Dotdeck>;
}

export interface RunOptions {
  /** Goes on with an earlier run's session. */
  sessionId?: string;
  /** Lets that session go on with this builder's model. Without it, another provider or address is refused. */
  switchModel?: boolean;
  /** The model preset for a new session, or the one that an earlier session switches to. */
  preset?: string;
  /** Text that goes with the prompt, such as a diff. It is never taken for a skill's arguments. */
  attachment?: string;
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
  /** What `allow` would need for the calls that nobody was there to allow. */
  missingGrants: string[];
}

/** One of the workspace's sessions. Each method rejects if there is no such session. */
export interface SessionHandle {
  /** The session with its transcript and its prompt. */
  show(): Promise<OpenSession>;
  /** What the model last received, each part with its source. */
  context(): Promise<ModelContext>;
  /** Answers the last message again, or goes on from where a turn failed. */
  retry(options?: Omit<RunOptions, 'sessionId' | 'agent' | 'attachment'>): Promise<RunResult>;
  rename(title: string): Promise<Session>;
  /** Gives it the prompt that the files compose now. */
  refresh(): Promise<void>;
  /** As JSON, for `importSession()`, the command line or the app. */
  export(): Promise<string>;
  delete(): Promise<void>;
}

/** One task. Each method rejects if there is no such task. */
export interface TaskHandle {
  /** Runs it now, with its grants, and gives the run however it ended. */
  run(options?: { signal?: AbortSignal }): Promise<TaskRun>;
  pause(): Promise<void>;
  /** Lets it go on, also after failures. */
  resume(): Promise<void>;
  /** Replaces the tools that it may use unattended. */
  grant(tools: string[]): Promise<void>;
  /** Latest first. */
  history(): Promise<TaskRun[]>;
}

/** With a fingerprint it names that version of the item, and without one the item as it is now. */
export type ApprovalName = Pick<ApprovalRef, 'kind' | 'id'> & { fingerprint?: string };

export interface Dotdeck {
  /** As of the build, or of the latest run. */
  readonly manifest: ReadyManifest;
  /** Rejects with a `DotdeckError` if the run fails or is stopped. The session keeps what happened. */
  run(prompt: string, options?: RunOptions): Promise<RunResult>;

  /** The workspace's sessions, or those that hold a text. Latest first. */
  sessions(search?: string): Promise<Session[]>;
  session(id: string): SessionHandle;
  importSession(json: string): Promise<Session>;
  /** The tools that are always allowed in the workspace, and in a session. */
  grants(sessionId?: string): Promise<GrantList>;
  /** Takes a grant back in one session, or else everywhere in the workspace. */
  revokeGrant(grant: string, sessionId?: string): Promise<void>;

  /** The items that need approval, and how each stands. */
  approvals(): Promise<ApprovalItem[]>;
  /** What `onApproval` would get. */
  showApproval(item: ApprovalName): Promise<Disclosure>;
  /** Rejects if the item has changed since it was shown. `grants` are the tools that a task may use unattended. */
  approve(item: ApprovalRef, options?: { grants?: string[] }): Promise<void>;
  /** Until the item changes. */
  deny(item: ApprovalName): Promise<void>;
  /** Forgets one decision, or all of the workspace's and its grants, and stops what they let run. Gives their number. */
  revoke(item?: ApprovalName): Promise<number>;
  /** Past decisions, latest first. */
  approvalLog(): Promise<AuditRecord[]>;

  /** Runs the trusted tasks of the workspace and the global layer until `close()`. Until this is called, none runs. */
  startScheduler(options?: { onRunEnd?(run: TaskRun): void }): Promise<void>;
  /** The tasks, and how each stands. */
  tasks(): Promise<Task[]>;
  /** `global` means the global task, where the workspace has one with the same ID. */
  task(id: string, options?: { global?: boolean }): TaskHandle;
  /** Runs what is due, and with `startup` the tasks that have `runOnStartup`. Gives the runs once all have ended. */
  runDueTasks(options?: { startup?: boolean }): Promise<TaskRun[]>;
  /** The latest runs of every task, latest first. */
  taskHistory(): Promise<TaskRun[]>;
  taskTranscript(runId: number): Promise<Item[]>;
  /** Holds every schedule in the home, the app's too; false lets them go on. */
  pauseAllTasks(paused?: boolean): Promise<void>;

  /** Ends every run and server, and closes the database. */
  close(): Promise<void>;
}
