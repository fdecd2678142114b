import { expect, test } from 'vitest';
import { actionsFor } from '../../renderer/layers/actions.ts';
import { switchableOfEntries, switchesFor } from '../../renderer/layers/switches.ts';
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
  [[entry('global', 'effective')], 'missing', 'Disable here, Disable everywhere, Override in this workspace, Delete'],
  [[entry('global', 'effective')], 'same-as-global', 'Disable, Delete'],
  [[entry('global', 'shadowed'), entry('workspace', 'disabled')], 'read', 'Enable here, Enable everywhere, Delete'],
  [[entry('workspace', 'disabled')], 'read', 'Enable, Move to global, Delete'],
  [[entry('workspace', 'disabled', 'task')], 'read', 'Enable, Delete'],
  [[entry('global', 'effective', 'task')], 'read', 'Disable everywhere, Override in this workspace, Delete'],
  [[entry('workspace', 'invalid')], 'read', 'Delete'],
  [[entry('workspace', 'effective', 'repo-instructions')], 'read', 'Disable, Delete'],
  [
    [entry('global', 'effective', 'instructions')],
    'read',
    'Disable here, Disable everywhere, Override in this workspace, Delete',
  ],
  [[entry('explicit', 'effective', 'mcp-server')], 'read', 'Disable here, Disable everywhere'],
])('an entry offers only the actions that apply: %j, workspace %s', (candidates, state, labels) => {
  const switchable = switchableOfEntries(candidates);
  const switches = switchable ? switchesFor(switchable, state !== 'same-as-global') : [];
  const actions = [...switches, ...actionsFor(candidates[0], candidates, roots(state))];
  expect(actions.map(({ label }) => label)).toEqual(labels.split(', '));
});

test('an allow list may name built-in tools, their aliases and the tools of known servers', () => {
  const tools = ['read_file', 'Grep', 'Bash(git diff:*)', 'Docs.search', 'docs.*', 'docs', 'WebFetch', 'wiki.get'];
  expect(unknownTools(tools, ['docs'])).toEqual(['docs', 'WebFetch', 'wiki.get']);
});
