// These functions count and describe the audit's items for the sidebar, Overview and Approvals.
import type { AuditItem, AuditReport, GateView } from '../../shared/audit.ts';
import { ASKS, type Asks, auditedToolName, isUnread, sectionOf } from '../../shared/audit-words.ts';
import { countOf, formatList, formatNumber } from './format.ts';

export const isChanged = ({ state }: AuditItem) => state === 'changed';

/** The user made their own set-up, so of its items only a change to an accepted one calls for attention. */
export function needingAttention(report: AuditReport | undefined): AuditItem[] {
  return report?.items.filter(report.examined.scope === 'global' ? isChanged : isUnread) ?? [];
}

/** The result reads like "13 unread items, 2 of them on opening with no question. 1 has changed since you accepted it." */
export function describeUnread(items: readonly AuditItem[]): string {
  const unread = items.length;
  const unasked = items.filter((item) => sectionOf(item) === 'unasked').length;
  const changed = items.filter(isChanged).length;
  const cautioned = items.filter(({ cautions }) => cautions.length > 0).length;
  const share = unread === 1 ? '' : ` ${formatNumber(unasked)} of them`;
  const some = (count: number, one: string, several: string) =>
    count === 0 ? [] : `${unread === 1 ? 'It' : formatNumber(count)} ${count === 1 ? one : several}.`;
  return [
    `${countOf(unread, 'unread item')}${unasked > 0 ? `,${share} on opening with no question` : ''}.`,
    some(changed, 'has changed since you accepted it', 'have changed since you accepted them'),
    some(cautioned, 'has a caution', 'have cautions'),
  ]
    .flat()
    .join(' ');
}

const GATE_PHRASES: Record<Asks | 'off', [one: string, several: string]> = {
  no: ['can act unasked', 'can act unasked'],
  unknown: ['is not known to ask', 'are not known to ask'],
  trust: ['asks only to trust the folder', 'ask only to trust the folder'],
  yes: ['asks first', 'ask first'],
  off: ['has it switched off', 'have it switched off'],
};

/** There is a phrase for each group of tools that ask alike, and those that ask least come first. */
export function describeGates(gates: readonly GateView[]): string[] {
  const byAnswer = Map.groupBy(gates, ({ asks, isOff }) => (isOff ? 'off' : asks));
  return [...ASKS, 'off' as const].flatMap((answer) => {
    const names = byAnswer.get(answer)?.map(({ tool }) => auditedToolName(tool));
    return names ? `${formatList(names)} ${GATE_PHRASES[answer][names.length > 1 ? 1 : 0]}` : [];
  });
}
