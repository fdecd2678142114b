// Every tool's records are brought into this one form, which holds names, times and counts alone.
import type { UsageProgress } from '../../shared/context.ts';
import type { UsageToolId } from '../../shared/context-words.ts';
import type { Variables } from '../fs/paths.ts';
import type { Store } from '../store/store.ts';
import type { RecordedUse } from '../tools/usage/transcript.ts';

export interface RecordedSession {
  /** The session started in this folder. It is null where the record does not say, or for the global layer. */
  cwd: string | null;
  /** The model answered on each of these local days, which read like `2026-12-31`. A session with none has a use. */
  days: string[];
  /** No use is in two sessions. Those of a session's sub-agents are among its own. */
  uses: Omit<RecordedUse, 'id'>[];
}

export interface RecordedSessions {
  /** Only what happened from `since` on is here. */
  sessions: RecordedSession[];
  /** Each sentence names something that could not be read. */
  gaps: string[];
}

export interface ReadOptions {
  tool: UsageToolId;
  home: string;
  env: Variables;
  store: Store;
  since: number | null;
  signal: AbortSignal;
  onProgress?(progress: UsageProgress): void;
}
