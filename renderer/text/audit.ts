// These functions count and describe the audit's items for the sidebar, Overview and Approvals.
import type { AuditItem, AuditReport } from '../../shared/audit.ts';
import { isUnread, sectionOf } from '../../shared/audit-words.ts';
import { countOf, formatNumber } from './format.ts';

export const isChanged = ({ state }: AuditItem) => state === 'changed';

/** The user made their own set-up, so of its items only a change to an accepted one calls for attention. */
export function needingAttention(report: AuditReport | undefined): AuditItem[] {
  return report?.items.filter(report.examined.scope === 'global' ? isChanged : isUnread) ?? [];
}

/** Each sentence counts items that deserve a second look, as in "2 have cautions." */
export function describeNotable(items: readonly AuditItem[]): string[] {
  function sentence(test: (item: AuditItem) => boolean, one: string, several: string) {
    const { length } = items.filter(test);
    return length === 0 ? [] : [`${items.length === 1 ? 'It' : formatNumber(length)} ${length === 1 ? one : several}.`];
  }
  return [
    ...sentence(isChanged, 'has changed since you accepted it', 'have changed since you accepted them'),
    ...sentence(({ cautions }) => cautions.length > 0, 'has a caution', 'have cautions'),
  ];
}

/** The result starts like "13 unread items, 2 of them on opening with no question." */
export function describeUnread(items: readonly AuditItem[]): string {
  const unasked = items.filter((item) => sectionOf(item) === 'unasked').length;
  const share = items.length === 1 ? '' : ` ${formatNumber(unasked)} of them`;
  const opening = unasked > 0 ? `,${share} on opening with no question` : '';
  return [`${countOf(items.length, 'unread item')}${opening}.`, ...describeNotable(items)].join(' ');
}
