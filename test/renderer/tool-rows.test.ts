import { expect, test } from 'vitest';
import { filterToolRows, groupOfRow, rowsAs } from '../../renderer/layers/tool-filters.ts';
import { filesOf, problemsAt, problemsOfRow, toLines, verdictsOn } from '../../renderer/layers/verdicts.ts';
import { findDifferences } from '../../renderer/overview/find-differences.ts';
import { leadingProblems } from '../../renderer/overview/leading.ts';
import { comparedTools, rowAt, toolRowsOf } from '../../renderer/snapshot/tool-rows.ts';
import { countedEntry } from '../../shared/tool-rows.ts';

const entry = (kind, id, path, state, more = {}) => ({
  kind,
  id,
  path,
  state,
  reason: '',
  layer: 'workspace',
  ...more,
});
const skill = (id, folder, state, more = {}) => entry('skill', id, `/r/${folder}/SKILL.md`, state, more);
const inspect = (byTool) => ({
  tools: Object.entries(byTool).map(([tool, entries]) => ({ tool, entries, isPresent: true })),
});
const rowsOf = (byTool) => toolRowsOf(inspect(byTool));
const names = (rows) => rows.map(({ name }) => name);

test('a file is one row, through a link and under another name, and the best state counts', () => {
  const link = { realPath: '/r/.agents/skills/ship/SKILL.md' };
  const rows = rowsOf({
    'claude-code': [skill('ship', '.agents/skills/ship', 'ignored'), skill('go', '.claude/skills/go', 'loaded', link)],
    codex: [skill('release', '.agents/skills/ship', 'loaded'), skill('go', '.claude/skills/go', 'ignored', link)],
  });
  expect(names(rows)).toEqual(['ship']);
  expect(['claude-code', 'codex'].map((tool) => countedEntry(rows[0], tool).id)).toEqual(['go', 'release']);
});

test('skills that share only the name in their front matter stay apart', () => {
  const rows = rowsOf({
    codex: [skill('template', 'skills/one', 'conflict'), skill('template', 'skills/two', 'conflict')],
    'claude-code': [skill('one', 'skills/one', 'loaded'), skill('two', 'skills/two', 'loaded')],
  });
  expect(names(rows)).toEqual(['one', 'two']);
});

test("rules of one name are one row in one folder only, and the repository's rows come first", () => {
  const rule = (id, path, more = {}) => entry('rule', id, path, 'loaded', more);
  const rows = rowsOf({
    'claude-code': [rule('a', '/h/.claude/rules/a.md', { layer: 'global' }), rule('b', '/r/.claude/rules/b.md')],
    cursor: [rule('b', '/r/.cursor/rules/b.mdc'), rule('b', '/r/web/.cursor/rules/b.mdc')],
  });
  expect(rows.map(({ name, verdicts }) => [name, verdicts.length])).toEqual([
    ['b', 2],
    ['b', 1],
    ['a', 1],
  ]);
});

test('a file of servers has a row for each, and one for itself, each with its own problems', () => {
  const path = '/r/.codex/config.toml';
  const rows = rowsOf({
    codex: [
      entry('settings', '.codex/config.toml', path, 'loaded'),
      entry('mcp-server', 'docs', path, 'loaded', { line: 3 }),
      entry('mcp-server', 'mail', path, 'loaded', { line: 7 }),
    ],
  });
  expect([rowAt(rows, { path }).kind, rowAt(rows, { path, ids: ['mail'] }).name]).toEqual(['settings', 'mail']);
  const problems = [1, 4, 9].map((line) => ({ source: { path, line } }));
  const lines = rows.map(({ verdicts }) => problemsAt(verdicts[0], rows, problems).map(({ source }) => source.line));
  expect(lines).toEqual([[4], [9], [1, 4, 9]]);
});

test('one tool has a row for each entry that it looks at, and none for a copy that it ignores', () => {
  const rows = rowsOf({
    codex: [
      skill('a', '.claude/skills/a', 'ignored'),
      skill('b', '.cursor/skills/b', 'ignored'),
      skill('b', '.codex/skills/b', 'rejected'),
      skill('b', '.agents/skills/b', 'loaded'),
    ],
  });
  expect(rowsAs(rows, 'codex').map(({ name, own }) => `${name} ${own.entry.state}`)).toEqual([
    'b loaded',
    'b rejected',
    'a ignored',
  ]);
});

test('tools differ where one gets less, and not over Dotdeck or their own settings', () => {
  const files = (agents, same, settings) => [
    entry('instructions', 'AGENTS.md', '/r/AGENTS.md', agents),
    skill('same', '.agents/skills/same', same),
    entry('settings', 'opencode.json', '/r/opencode.json', settings),
  ];
  const inspection = inspect({
    codex: files('cut', 'loaded', 'ignored'),
    opencode: files('loaded', 'on-demand', 'loaded'),
    dotdeck: files('loaded', 'ignored', 'ignored'),
  });
  const [rows, compared] = [toolRowsOf(inspection), comparedTools(inspection)];
  const filter = (filters) =>
    names(filterToolRows(rows, { query: '', kind: '', state: '', ...filters }, { compared, shorten: (path) => path }));
  expect(filter({ state: 'differs' })).toEqual(['AGENTS.md']);
  expect(filter({ query: '.agents/skills', state: 'on-demand' })).toEqual(['same']);
  expect(findDifferences(rows, compared)).toMatchObject([{ tools: { part: ['codex'], whole: ['opencode'] } }]);
});

test('tools with one reason share a line, after what needs attention', () => {
  const said = (state, reason) => [skill('a', 'x/a', state, { reason })];
  const byTool = {
    codex: said('ignored', 'Codex does not read x.'),
    gemini: said('ignored', 'Gemini CLI does not read x.'),
    cursor: said('rejected', 'Cursor needs a name.'),
  };
  const lines = toLines(verdictsOn(rowsOf(byTool)[0], Object.keys(byTool), '/r/x/a/SKILL.md'));
  expect(lines.map(({ verdicts, text }) => [verdicts.map(({ tool }) => tool), text])).toEqual([
    [['cursor'], ' needs a name.'],
    [['codex', 'gemini'], ' do not read x.'],
  ]);
});

test('a reason that several tools share still has a subject', () => {
  const said = (tool) => [skill('a', 'x/a', 'loaded', { reason: `${tool} lists it.` })];
  const [row] = rowsOf({ codex: said('Codex'), cursor: said('Cursor') });
  expect(toLines(row.verdicts).map(({ text }) => text)).toEqual([': Each lists it.']);
});

test('what no tool reads has a group of its own, unless it was meant to load', () => {
  const rows = rowsOf({
    codex: [
      entry('instructions', 'web/AGENTS.md', '/r/web/AGENTS.md', 'ignored'),
      skill('fixable', 'skills/fixable', 'ignored', { fix: 'Link it' }),
      skill('off', 'skills/off', 'disabled'),
      skill('shipped', 'skills/shipped', 'ignored'),
      skill('warned', 'skills/warned', 'ignored'),
    ],
  });
  const problems = new Map([['/r/skills/warned/SKILL.md', []]]);
  expect(names(rows.filter((row) => groupOfRow(row, problems) === 'unread'))).toEqual(['shipped']);
});

test("a row's unread copies come after the file that is read, and after the link to it", () => {
  const link = skill('a', '.claude/skills/a', 'loaded', { realPath: '/r/skills/a/SKILL.md' });
  const [row] = rowsOf({ 'claude-code': [skill('a', 'docs/a', 'ignored'), skill('a', 'skills/a', 'ignored'), link] });
  expect(filesOf(row).map(({ path }) => path.split('/')[2])).toEqual(['skills', '.claude', 'docs']);
});

test('Overview tells of hidden instructions before lesser warnings that sort above them', () => {
  const codes = ['ignored_key', 'ignored_file', 'server_differs', 'broken_import', 'instructions_hidden'];
  const groups = codes.map((code) => ({ severity: 'warning', places: [{ code, source: { layer: 'workspace' } }] }));
  expect(leadingProblems(groups)[0]).toBe(groups[4]);
});

test("a row's details have the warning of its other file, which its icon stands for", () => {
  const rows = rowsOf({ codex: [skill('a', 'x/a', 'loaded')], cursor: [skill('a', 'y/a', 'loaded')] });
  const warning = { severity: 'warning', code: 'ignored_key', source: { path: '/r/y/a/SKILL.md' } };
  const of = (row) => problemsOfRow(row, row.verdicts[0], rows, [warning]);
  expect([of(rows[0]), of(rowsAs(rows, 'codex')[0])]).toEqual([[warning], []]);
});
