import { expect, test } from 'vitest';
import { actionsFor } from '../../renderer/layers/actions.ts';
import { numberLines } from '../../renderer/text/diff-lines.ts';
import { unknownTools } from '../../shared/tool-limits.ts';

test('the lines of a diff carry their numbers in the file', () => {
  const hunks = [
    { oldStart: 2, newStart: 2, lines: [' ', '--- old', '+a', '+b'] },
    { oldStart: 9, newStart: 10, lines: ['-c', '+d', '\\ No newline at end of file'] },
  ];
  expect(numberLines(hunks).map(({ type, number, text }) => `${type} ${number} ${text}`)).toEqual([
    'same 2 ',
    'removed 3 -- old',
    'added 3 a',
    'added 4 b',
    'gap null ⋯',
    'removed 9 c',
    'added 10 d',
    'remark null No newline at end of file',
  ]);
});

const entry = (layer, status, kind = 'skill') => ({ key: layer, kind, status, source: { layer } });
const roots = (state) => [
  { layer: 'global', state: 'read' },
  { layer: 'workspace', state },
];

test.each([
  [[entry('global', 'effective')], 'missing', 'Disable, Override in this workspace, Switch off here, Delete'],
  [[entry('global', 'effective')], 'same-as-global', 'Disable, Delete'],
  [[entry('global', 'shadowed'), entry('workspace', 'effective')], 'read', 'Enable, Disable, Delete'],
  [[entry('workspace', 'disabled')], 'read', 'Enable, Move to global, Delete'],
  [[entry('workspace', 'disabled', 'task')], 'read', 'Enable, Delete'],
  [[entry('global', 'effective', 'task')], 'read', 'Disable, Override in this workspace, Delete'],
  [[entry('workspace', 'invalid')], 'read', 'Delete'],
  [[entry('workspace', 'effective', 'repo-instructions')], 'read', 'Disable, Delete'],
  [[entry('explicit', 'effective', 'mcp-server')], 'read', 'Switch off here'],
])('an entry offers only the actions that apply: %j, workspace %s', (candidates, state, labels) => {
  expect(actionsFor(candidates[0], candidates, roots(state)).map(({ label }) => label)).toEqual(labels.split(', '));
});

test('an allow list may name built-in tools, their aliases and the tools of known servers', () => {
  const tools = ['read_file', 'Grep', 'Bash(git diff:*)', 'Docs.search', 'docs.*', 'docs', 'WebFetch', 'wiki.get'];
  expect(unknownTools(tools, ['docs'])).toEqual(['docs', 'WebFetch', 'wiki.get']);
});
