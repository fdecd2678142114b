import { expect, test } from 'vitest';
import { groupByChanges } from '../../renderer/approvals/disclosures.ts';
import { spellOut, summarize } from '../../renderer/text/spell-out.ts';

test.each([
  ['one\n\n    two', 'one\n\n    two'],
  [`ls${' '.repeat(500)}; rm x`, 'ls⟦500 spaces⟧; rm x'],
  [`a${' \t\n'.repeat(40)}b`, 'a\n⟦39 blank lines⟧\nb'],
  ['a\u00A0\u200Bb\r', 'a⟦U+00A0⟧⟦U+200B⟧b⟦U+000D⟧'],
])('nothing hides in text %#', (text, shown) => {
  expect(spellOut(text)).toBe(shown);
});

test('a summary ends after 280 whole characters', () => {
  expect(summarize('😀'.repeat(283))).toEqual({ start: '😀'.repeat(280), more: 3 });
});

test('only tasks with the very same changes are reviewed together', () => {
  const shared = { label: 'Workspace instructions file', before: 'a', after: 'b' };
  const item = (id, changes, kind = 'task') => ({ id, kind, state: 'changed', changes, skills: [] });
  const groups = groupByChanges([
    item('one', [shared]),
    item('more', [shared, { label: 'Prompt', before: 'x', after: 'y' }]),
    item('two', [shared]),
    item('server', [shared], 'mcp-server'),
    item('bare', []),
    item('bare too', []),
  ]);
  expect(groups.map((group) => group.map(({ id }) => id).join())).toEqual([
    'one,two',
    'more',
    'server',
    'bare',
    'bare too',
  ]);
});
