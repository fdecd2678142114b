import type { ApprovalRef, Disclosure } from '../../shared/approvals.ts';
import { approvalName } from '../snapshot/approvals.ts';
import { request } from '../state/bridge.ts';
import { groupByChanges } from './disclosures.ts';

export interface Refusal {
  code: string;
  message: string;
}

/** A step is one page of the dialog. What it shows is fixed once it is loaded. */
export interface Step {
  id: string;
  refs: readonly ApprovalRef[];
  /** The list is empty when the items could not be shown. */
  items: readonly Disclosure[];
  refusal?: Refusal;
}

export const toRef = ({ kind, id, fingerprint, details }: ApprovalRef): ApprovalRef => ({
  kind,
  id,
  fingerprint,
  details,
});

const refused = (ref: ApprovalRef, refusal: Refusal): Step => ({
  id: crypto.randomUUID(),
  refs: [ref],
  items: [],
  refusal,
});

export async function loadSteps(workspaceId: string, refs: readonly ApprovalRef[]): Promise<Step[]> {
  const shown = await Promise.all(
    refs.map(async (ref) => ({ ref, reply: await request('trust.show', { workspaceId, item: toRef(ref) }) })),
  );
  const groups = groupByChanges(shown.flatMap(({ reply }) => (reply.ok ? reply.value : [])));
  return [
    ...groups.map((items) => ({ id: crypto.randomUUID(), refs: items, items })),
    ...shown.flatMap(({ ref, reply }) => (reply.ok ? [] : refused(ref, reply))),
  ];
}

/** The new steps show the same items as they are in the files now. */
export async function reloadSteps(workspaceId: string, refs: readonly ApprovalRef[]): Promise<Step[]> {
  const reply = await request('workspace.snapshot', { workspaceId });
  if (!reply.ok) return refs.map((ref) => refused(ref, reply));
  const approvals = reply.value.summary?.approvals ?? [];
  const steps = await Promise.all(
    refs.map((ref) => {
      const now = approvals.filter(({ kind, id }) => kind === ref.kind && id === ref.id);
      const message = `The ${approvalName(ref)} is gone, disabled or invalid now, so there is nothing to decide.`;
      return now.length > 0 ? loadSteps(workspaceId, now) : [refused(ref, { code: 'not_found', message })];
    }),
  );
  return steps.flat();
}
