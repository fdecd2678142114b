import type { Disclosure } from '../../shared/approvals.ts';
import { variablesIn } from '../formats/variables.ts';
import type { Resolution } from '../protocol/resolve.ts';
import type { Environment } from '../secrets/environment.ts';
import { type EntryApproval, toApprovalItem } from './activation.ts';
import { compareFacts, factsOf, type StoredFact } from './facts.ts';
import { rulesFor } from './kinds/index.ts';

const SUMMARY_LENGTH = 280;

function toSummary(text: string): string {
  // White space goes first, or it could push the words out of the summary.
  const line = text.replace(/\s+/g, ' ').trim();
  if (line.length <= SUMMARY_LENGTH) return line;
  return `${line.slice(0, SUMMARY_LENGTH - 1).replace(/\p{Surrogate}$/u, '')}…`;
}

/** `approved` holds the facts of the item's last approval. */
export function disclose(
  item: EntryApproval,
  resolution: Resolution,
  approved: StoredFact[],
  environment: Environment,
): Omit<Disclosure, 'skills'> {
  const facts = factsOf(item, resolution);
  const { effect, texts, notes, summary, ownKeys } = rulesFor(item.entry.kind).consequences(
    item,
    resolution,
    environment,
  );
  const maskedLines = () => factsOf(item, resolution, true).map(({ label, text }) => `${label}: ${text}`);
  return {
    ...toApprovalItem(item),
    scope: item.scope,
    effect,
    summary: toSummary(summary ?? maskedLines().join('; ')),
    ...ownKeys,
    facts,
    changes: approved.length > 0 && item.state !== 'approved' ? compareFacts(approved, facts) : [],
    variables: variablesIn(texts).map((name) => ({ name, isSet: environment.get(name) !== undefined })),
    notes,
    grants: item.entry.kind === 'task' ? (item.decision?.grants ?? []) : null,
  };
}
