import { expect, test } from 'vitest';
import { describeUnread } from '../../renderer/text/audit.ts';
import { describeGates } from '../../shared/audit-text.ts';

const item = (more = {}) => ({ stage: 'opening', asks: 'no', state: 'new', cautions: [], ...more });

test.each([
  [[item()], '1 unread item, on opening with no question.'],
  [[item({ asks: 'yes', state: 'changed' })], '1 unread item. It has changed since you accepted it.'],
  [
    [item({ asks: 'trust' }), item({ stage: 'session', cautions: [{}] }), item({ stage: 'invoked', cautions: [{}] })],
    '3 unread items, 1 of them on opening with no question. 2 have cautions.',
  ],
])('unread items are summed up: %#', (items, text) => {
  expect(describeUnread(items)).toBe(text);
});

test('tools that ask alike share a phrase, and those that ask least lead', () => {
  const gates = [
    { tool: 'claude-code', asks: 'no', isOff: true },
    { tool: 'codex', asks: 'yes' },
    { tool: 'cursor', asks: 'unknown' },
    { tool: 'copilot', asks: 'yes' },
  ];
  expect(
    describeGates({ stage: 'opening', gates: [...gates, { tool: 'gemini', stage: 'inactive', asks: 'yes' }] }),
  ).toEqual(['Cursor is not known to ask', 'Codex and Copilot CLI ask first', 'Claude Code has it switched off']);
});
