import type { Cell } from '../../shared/sync.ts';
import type { CodingTool } from '../tools/tool.ts';
import type { SyncContext } from './context.ts';
import type { EntryRef, NamedEntry } from './entries.ts';
import type { Loading, Verdict } from './loading.ts';
import { findDifference } from './team-settings.ts';

/** A status is a cell of the matrix, together with what an export does about it. */
export interface SyncStatus extends Cell {
  addToPlan?: () => void;
  /** The copy agrees with its entry, and this records it as Dotdeck's. */
  claim?: (keys?: string) => void;
  /** The detail ends with this sentence, which an export repeats. */
  stillOffered?: string;
  /** The function says what the tool makes of its copy, once a plan is complete. */
  verdictIn?: (loading: Loading) => Verdict | undefined;
}

export interface EntryStatus extends NamedEntry {
  status: SyncStatus;
}

export const cellOf = ({ addToPlan: _, claim: __, verdictIn: ___, stillOffered: ____, ...cell }: SyncStatus): Cell =>
  cell;

export const createStatus = (state: Cell['state'], detail: string, more: Partial<SyncStatus> = {}): SyncStatus => ({
  state,
  detail,
  path: null,
  dropped: [],
  needsConfirmation: false,
  ...more,
});

/** A difference that `dotdeck.toml` accepts is left alone. */
export function withAcceptance(status: SyncStatus, context: SyncContext, tool: CodingTool, ref: EntryRef): SyncStatus {
  const { state, path } = status;
  const accepted = ['missing', 'drifted', 'withheld'].includes(state) && findDifference(context.settings, tool.id, ref);
  return accepted ? createStatus('accepted', accepted.reason || 'dotdeck.toml gives no reason.', { path }) : status;
}
