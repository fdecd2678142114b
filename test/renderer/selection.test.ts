import { expect, test } from 'vitest';
import { nearestRow } from '../../renderer/components/useSelectedRow.ts';
import { searchCommands } from '../../renderer/shell/palette-search.ts';
import { problemsOfKinds } from '../../renderer/snapshot/problems.ts';

test.each([
  ['c', 'abcd', 'c'],
  ['c', 'abde', 'd'],
  ['c', 'ae', 'e'],
  ['e', 'abcd', 'd'],
  ['c', 'xy', undefined],
])('when %s of abcde was selected and %s are left, the selection is %s', (key, left, next) => {
  expect(nearestRow([...'abcde'], [...left], (row) => row, key)).toBe(next);
});

const COMMANDS = {
  Views: [{ label: 'Chat' }],
  Actions: [
    { label: 'Install the dotdeck command', question: 'Links it.' },
    { label: 'Close workspace', question: 'Closes it.' },
  ],
  Workspaces: [{ label: 'workshop' }, { label: 'Work' }, { label: 'dotdeck' }, { label: 'site', hint: '~/work/site' }],
  Entries: [{ label: 'instructions' }, { label: 'homework' }],
};

test.each([
  ['work', 'Work'],
  [' DOTDECK ', 'dotdeck'],
  ['dotd', 'dotdeck'],
  ['inst', 'instructions'],
  ['ork', 'Work'],
  ['close workspace', 'Close workspace'],
  ['', 'Chat'],
])('the first row of the palette for "%s" is %s', (query, label) => {
  expect(searchCommands(COMMANDS, query)[0].found[0].label).toBe(label);
});

test.each([
  ['/ws/.agents/mcp.json', ['mcp-server']],
  ['/ws/.agents/Models.json', ['model-preset']],
  ['/ws/.agents/tasks/skills/task.md', ['task']],
  ['/ws/.agents/memories', ['memory']],
  ['/ws/.claude/skills/a/SKILL.md', ['skill']],
  ['/ws/.agents', ['mcp-server', 'model-preset', 'task', 'memory', 'skill']],
  ['/ws/AGENTS.md', []],
])('an error in %s explains the lack of %j', (path, kinds) => {
  const snapshot = {
    entries: [],
    diagnostics: [{ severity: 'error', source: { path } }],
    accepted: [],
    summary: { roots: [{ layer: 'workspace', path: '/ws/.agents' }] },
  };
  const all = ['mcp-server', 'model-preset', 'task', 'memory', 'skill'];
  expect(all.filter((kind) => problemsOfKinds([kind], snapshot).length > 0)).toEqual(kinds);
});

test('a warning explains an empty list only if its file gave no entry', () => {
  const source = { path: '/ws/.agents/mcp.json' };
  const summary = { roots: [{ layer: 'workspace', path: '/ws/.agents' }] };
  const found = (entries) =>
    problemsOfKinds(['mcp-server'], { accepted: [], entries, summary, diagnostics: [{ severity: 'warning', source }] });
  expect([found([]).length, found([{ source }]).length]).toEqual([1, 0]);
});
