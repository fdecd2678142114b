import type { ItemOf, Reason, Verdict } from '../../shared/chat.ts';
import type { Elicit } from '../../shared/servers.ts';
import type { Knowledge } from '../knowledge/knowledge.ts';
import type { ServerPool } from '../mcp/pool.ts';
import type { ResolvedEntryOf } from '../protocol/entry.ts';
import type { Environment } from '../secrets/environment.ts';
import type { Store } from '../store/store.ts';
import type { Activation } from '../trust/activation.ts';
import type { Transcript } from './sessions/transcript.ts';

/** An agent needs these of the services that a process shares. */
export interface AgentServices {
  /** The home is Dotdeck's own folder. */
  home: string;
  store: Store;
  environment: Environment;
  knowledge: Knowledge;
}

/** Puts a tool item's `question` to whoever is there. */
export type Ask = (call: ItemOf<'tool'>, signal: AbortSignal) => Promise<Verdict>;

/** Who decides a run's tool calls. */
export interface Permissions {
  /** Read at each call, so that a grant that is revoked stops counting at once. */
  grants(): string[];
  /** Without it, what no grant covers is refused. */
  ask?: Ask;
  /** Without it, a server's request for input is declined. */
  elicit?: Elicit;
  remember?(grant: string, scope: 'session' | 'workspace'): void;
}

/** What a run needs of its workspace. */
export interface RunWorkspace {
  servers: ServerPool;
  refresh(): Promise<Activation>;
  readonly state: { activation?: Activation };
  on(event: 'change', listener: () => void): unknown;
  off(event: 'change', listener: () => void): unknown;
}

/** What the lead and its delegates share, from a run's start to its end. */
export interface Run {
  services: AgentServices;
  servers: ServerPool;
  /** As it was at the start. */
  activation: Activation;
  transcript: Transcript;
  /** The real folder that its tools work in. */
  folder: string;
  /** Lines for the note that follows the prompt. */
  notes: string[];
  signal: AbortSignal;
  permissions: Permissions;
  /** Null when a skill may be loaded; else why not. Without it, every skill may. */
  checkSkill?(skill: ResolvedEntryOf<'skill'>): Promise<string | null>;
  /** What went wrong that only a person can mend. The run goes on, and then needs attention. */
  reasons: Reason[];
  /** Lets one question be open at a time. */
  oneQuestionAtATime<T>(work: () => Promise<T>): Promise<T>;
  /** The narrowest grant for each call that nobody was there to allow. */
  refused: Set<string>;
  /** The presets that it has used, so that revoking one can end it. */
  presetIds: Set<string>;
}
