// These sentences say what the counts of use rest on, and why an unused row may still be needed.
import type { Doubt, SessionsExamined, ToolUse } from '../../shared/context.ts';
import { ENOUGH, isEnough } from '../../shared/context-words.ts';
import { TOOL_NAMES } from '../../shared/loading.ts';
import { countOf, formatNumber } from '../text/format.ts';

type Counted = Pick<SessionsExamined, 'sessions' | 'days'>;

export const describeSessions = ({ sessions, days }: Counted) =>
  `${countOf(sessions, 'session')} on ${countOf(days, 'day')}`;

export const inWorkspace = (examined: SessionsExamined): Counted => ({
  sessions: examined.workspaceSessions,
  days: examined.workspaceDays,
});

/** The rows are given as "it", "them" or, for example, "2 of them". */
export function describeDoubt({ reason, tool }: Doubt, uses: readonly ToolUse[], rows = 'it'): string {
  const name = TOOL_NAMES[tool];
  if (reason === 'unknown-use') return `${name}, whose use is unknown, also loads ${rows}.`;
  if (reason === 'used-by-name') return `${name} used ${rows}, or something of the same name.`;
  if (reason === 'new') {
    const subject = { it: 'It is', them: 'They are', '1 of them': '1 of them is' }[rows] ?? `${rows} are`;
    return `${subject} less than a week old.`;
  }
  const examined = uses.find((each) => each.tool === tool)?.examined;
  const has = !examined
    ? 'fewer'
    : isEnough(examined)
      ? `${describeSessions(inWorkspace(examined))} in this workspace`
      : describeSessions(examined);
  return `Judging ${rows} takes ${describeSessions(ENOUGH)}, and ${name} has ${has}.`;
}

/** Rows with the same doubt share a sentence, and the commonest comes first. */
export function describeDoubts(doubts: readonly Doubt[], uses: readonly ToolUse[]): string {
  const alike = [...Map.groupBy(doubts, ({ reason, tool }) => (reason === 'new' ? reason : `${reason} ${tool}`))];
  const all = doubts.length === 1 ? 'it' : 'them';
  return alike
    .sort(([, a], [, b]) => b.length - a.length)
    .flatMap(([, { 0: doubt, length }]) =>
      doubt ? describeDoubt(doubt, uses, alike.length === 1 ? all : `${formatNumber(length)} of them`) : [],
    )
    .join(' ');
}
