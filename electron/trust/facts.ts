// An approval stores its facts, so that a later version can be shown as a change to them.

import type { Disclosure } from '../../shared/approvals.ts';
import { fingerprintOf } from '../protocol/fingerprint.ts';
import type { Resolution } from '../protocol/resolve.ts';
import type { ApprovableEntry, Fact } from './kinds/approval-rules.ts';
import { rulesFor } from './kinds/index.ts';

/** `text` has its literal secrets masked; `digest` is of the real text, so that a change under a mask still shows. */
export interface StoredFact {
  label: string;
  text: string;
  digest: string;
}

export const digestOf = (label: string, text: string | undefined) => fingerprintOf([label, text]);

export function factsOf(item: ApprovableEntry, resolution: Resolution, masked = false): Fact[] {
  return rulesFor(item.entry.kind).facts(item, resolution, masked);
}

export function factsToStore(item: ApprovableEntry, resolution: Resolution): StoredFact[] {
  const real = new Map(factsOf(item, resolution).map(({ label, text }) => [label, text]));
  return factsOf(item, resolution, true).map(({ label, text }) => ({
    label,
    text,
    digest: digestOf(label, real.get(label)),
  }));
}

export function compareFacts(approved: readonly StoredFact[], current: readonly Fact[]): Disclosure['changes'] {
  const [was, is] = [
    new Map(approved.map((each) => [each.label, each])),
    new Map(current.map((each) => [each.label, each])),
  ];
  return [...new Set([...is.keys(), ...was.keys()])].flatMap((label) => {
    const [before, after] = [was.get(label), is.get(label)];
    return before?.digest === digestOf(label, after?.text)
      ? []
      : [{ label, before: before?.text ?? null, after: after?.text ?? null }];
  });
}
