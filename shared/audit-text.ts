// The window and the command line sum up an audit's item in the same words.
import type { AuditItem, GateView } from './audit.ts';
import { ASKS, type Asks, auditedToolName } from './audit-words.ts';
import { listOf } from './count.ts';

export const GATE_PHRASES: Record<Asks | 'off', [one: string, several: string]> = {
  no: ['can act unasked', 'can act unasked'],
  unknown: ['is not known to ask', 'are not known to ask'],
  trust: ['asks only to trust the folder', 'ask only to trust the folder'],
  yes: ['asks first', 'ask first'],
  off: ['has it switched off', 'have it switched off'],
};

/** A tool in which the item waits to be switched on is left out, unless it waits in all of them. */
export function mainGatesOf({ stage, gates }: AuditItem): GateView[] {
  return gates.filter((gate) => stage === 'inactive' || gate.stage !== 'inactive' || gate.isOff);
}

/** There is a phrase for each group of tools that ask alike, and those that ask least come first. */
export function describeGates(item: AuditItem): string[] {
  const byAnswer = Map.groupBy(mainGatesOf(item), ({ asks, isOff }) => (isOff ? 'off' : asks));
  return [...ASKS, 'off' as const].flatMap((answer) => {
    const names = byAnswer.get(answer)?.map(({ tool }) => auditedToolName(tool));
    return names ? `${listOf(names)} ${GATE_PHRASES[answer][names.length > 1 ? 1 : 0]}` : [];
  });
}

/** The name is worth showing where the item's kind, text, time and file do not already give it. */
export function needsName({ kind, name, text, when, path }: AuditItem): boolean {
  if (kind === 'mcp-server') return true;
  const isPlain = ['hook', 'shell-line', 'hidden-text', 'allowed-tools'].includes(kind);
  return !isPlain && !text.startsWith(name) && !when.includes(name) && !path.endsWith(name);
}

/** The rules of such an item read best on one line. */
export const isRuleList = ({ kind }: Pick<AuditItem, 'kind'>) => kind === 'allow-rule' || kind === 'allowed-tools';
