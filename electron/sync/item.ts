import { KINDS } from '../../shared/kinds.ts';
import { quote } from '../base/diagnostics.ts';
import type { SharedKind, SyncedEntry } from './context.ts';

/** Names one thing, whether Dotdeck has it, another tool, or both. */
export type Item = { kind: SharedKind; id: string };

export const keyOf = ({ kind, id }: Item) => `${kind}:${id}`;

export const labelOf = ({ kind, spelling }: SyncedEntry) => (kind === 'instructions' ? 'agents.md' : spelling);

export function nameOf({ kind, spelling }: Item & { spelling: string }): string {
  return `${KINDS[kind].noun} ${quote(spelling)}`;
}
