import type { Disclosure } from '../../../shared/approvals.ts';
import { type ApprovalKind, KINDS } from '../../../shared/kinds.ts';
import type { TaskPolicy } from '../../config/config.ts';
import type { ResolvedEntry, ResolvedEntryOf } from '../../protocol/entry.ts';
import type { Resolution } from '../../protocol/resolve.ts';
import type { Environment } from '../../secrets/environment.ts';
import type { Script } from '../found-scripts.ts';

/** Such an entry may be used only as far as the user, or the task policy, allows. */
export interface ApprovableEntry<Entry = Extract<ResolvedEntry, { kind: ApprovalKind }>> {
  entry: Entry;
  /** An approval holds for this real path: the workspace or, for a global task, the global root. */
  scope: string;
  fingerprint: string;
  /** Only tasks have any policy but `prompt`. */
  policy: TaskPolicy;
  /** The entry's command lines name these scripts and programs of the workspace. */
  scripts?: Script[];
  /** Only this part of the entry needs the approval, as in "shell lines". The rest is used whatever is decided. */
  part?: string;
  /** A task's fingerprint leaves out its time zone and its agents' limits, so they have this hash of their own. */
  settings?: string;
}
export type ApprovableOf<K extends ApprovalKind> = ApprovableEntry<ResolvedEntryOf<K>>;

/** A fact is one line of what an approval covers, which a person can read and a later version is compared with. */
export type Fact = Disclosure['facts'][number];

export const fact = (label: string, text: string | null, prose = false): Fact[] =>
  text === null ? [] : [{ label, text, prose }];

/** The user is told this beside the facts. */
export interface Consequences extends Pick<Disclosure, 'effect' | 'notes'> {
  /** The entry will receive the variables in these texts. */
  texts: (string | null)[];
  /** The summary is made from this text, or else from the masked facts. */
  summary?: string;
  /** The kind adds these keys to the disclosure, as a task adds its schedule. */
  ownKeys?: Partial<Disclosure>;
}

/** Each kind whose trust policy is `own-approval` has these rules. */
export interface ApprovalRules<Item = ApprovableEntry> {
  /** An entry of the kind that is not in the result is used without a question. */
  findApprovable(resolution: Resolution): Item[];
  /** The facts must show all that the fingerprint covers. Masked ones are stored, so they may hold no secret. */
  facts(item: Item, resolution: Resolution, masked: boolean): Fact[];
  consequences(item: Item, resolution: Resolution, environment: Environment): Consequences;
}

/** The result is the entry of a lower layer that would be in this one's place, in use or disabled. */
export function displacedBy(entry: { key: string }, { entries }: Resolution): ResolvedEntry | undefined {
  return entries.findLast(({ shadowedBy }) => shadowedBy === entry.key);
}

/** The note tells which of the user's own entries this one replaces, if any. */
export function noteOnReplaced(entry: { key: string }, resolution: Resolution): string[] {
  const lower = displacedBy(entry, resolution);
  if (!lower) return [];
  const disabled = lower.state === 'disabled' ? 'disabled ' : '';
  return [`It replaces your ${disabled}${lower.source.layer} ${KINDS[lower.kind].noun} with the same ID.`];
}
