import { expect, test } from 'vitest';
import { describeDoubts } from '../../renderer/layers/doubts.ts';
import { describeSaving } from '../../renderer/layers/saving.ts';
import { requestFor, switchableOfRow } from '../../renderer/layers/switches.ts';
import { figuresAt, rankRows, toolPlaceOfVerdict, unmeasuredIn } from '../../renderer/snapshot/figures.ts';

const SKILL = { kind: 'skill', id: 'pdf', path: '/skills/pdf/SKILL.md' } as const;
const TOOLS = ['claude-code', 'codex', 'cursor'] as const;
const places = TOOLS.map((tool) => ({ tool, ...SKILL }));
const costs = (...figures) => figures.map((tokens, at) => ({ tool: TOOLS[at], entries: [{ ...SKILL, tokens }] }));
const uses = (isRemovable, ...counts) =>
  counts.map((count, at) => ({ tool: TOOLS[at], entries: [{ ...SKILL, uses: count, isRemovable }] }));

test.each([
  [[40, 190, 0], 190],
  [[40, null], 40],
  [[0, null], null],
  [[0, 0], 0],
  [[], undefined],
])('the tokens %j give a row the figure %s', (figures, expected) => {
  expect(figuresAt(places, costs(...figures), undefined).tokens).toBe(expected);
});

test.each([
  [false, [3, 4, null], 7, false],
  [true, [0, 0, null], 0, true],
  [false, [0, 0], 0, false],
  [false, [null, null], null, false],
])('removable %s with the uses %j gives %s, and suggested %s', (isRemovable, counts, sum, isSuggested) => {
  expect(figuresAt(places, undefined, uses(isRemovable, ...counts))).toMatchObject({
    uses: sum,
    isRemovable: isSuggested,
  });
});

test('an unused row has the doubt of the tool that knows most, and like doubts share a sentence', () => {
  const examined = (sessions, workspaceSessions) => ({ sessions, days: sessions, workspaceSessions, workspaceDays: 1 });
  const reading = (tool, sessions, reason, by = tool) => ({
    tool,
    examined: examined(sessions, 1),
    entries: [{ ...SKILL, uses: 0, isRemovable: false, doubt: { reason, tool: by } }],
  });
  const all = [reading('claude-code', 2, 'few-sessions'), reading('codex', 12, 'few-sessions')];
  const doubtWith = (codex) => figuresAt(places, undefined, [all[0], codex]).doubt;
  const [few, unknown] = [doubtWith(all[1]), doubtWith(reading('codex', 12, 'unknown-use', 'cursor'))];
  expect(describeDoubts([few], all)).toBe(
    'Judging it takes 10 sessions on 5 days, and Codex has 1 session on 1 day in this workspace.',
  );
  expect(describeDoubts([doubtWith(reading('codex', 12, 'new')), unknown, unknown], all)).toBe(
    'Cursor, whose use is unknown, also loads 2 of them. 1 of them is less than a week old.',
  );
  expect(figuresAt(places, costs(0, 0, 40), uses(false, 0, 0, null)).doubt).toEqual(unknown);
});

test('a file that a tool gets by two paths is counted once, and a server is told from its neighbours', () => {
  const verdicts = [SKILL, { ...SKILL, path: '/link/SKILL.md', sameAs: SKILL.path }];
  const twice = verdicts.map((entry) => toolPlaceOfVerdict({ tool: 'claude-code', entry }));
  expect(figuresAt(twice, costs(40), undefined).tokens).toBe(40);

  const server = (id, tokens) => ({ kind: 'mcp-server', id, path: '/.mcp.json', tokens, onDemandTokens: 0 });
  const entries = [server('docs', 900), server('tickets', null)];
  const docs = toolPlaceOfVerdict({ tool: 'codex', entry: entries[0] });
  expect(figuresAt([docs], [{ tool: 'codex', entries }], undefined).byTool[0].costs).toEqual([entries[0]]);
  expect(unmeasuredIn(entries)).toEqual(['tickets']);
});

test('what is unknown ranks last in both directions, and equal uses rank by cost', () => {
  const rows = [{ tokens: undefined }, { tokens: null }, { tokens: 0 }, { tokens: 70 }, { tokens: 9 }];
  const ranked = (by, isAscending) =>
    rankRows(rows, (row) => ({ ...row, uses: 0 }), { by, isAscending }).map(({ tokens }) => tokens);
  expect(ranked('tokens', false)).toEqual([70, 9, 0, null, undefined]);
  expect(ranked('tokens', true)).toEqual([0, 9, 70, null, undefined]);
  expect(ranked('uses', true).slice(0, 2)).toEqual([70, 9]);
});

test('no saving is promised in a tool that has no switch', () => {
  const changes = [
    { tool: 'cursor', before: 900, after: 300 },
    { tool: 'dotdeck', before: 100, after: 110 },
    { tool: 'codex', before: 500, after: 460 },
  ] as const;
  expect(describeSaving(changes)).toBe(
    'Disabling can save about 40 tokens a request in Codex. It adds 10 in Dotdeck. Dotdeck has no switch for Cursor.',
  );
});

test('a switch takes only the rows that it changes, and everywhere only those of the user', () => {
  const row = (name, layer, ...states) =>
    switchableOfRow({ kind: 'skill', name, verdicts: states.map((state) => ({ entry: { state, layer } })) });
  const rows = [
    row('ours', 'workspace', 'loaded'),
    row('mine', 'global', 'loaded', 'disabled'),
    row('off', 'global', 'disabled'),
    row('shipped', 'workspace', 'ignored'),
  ];
  const ids = (enabled, isGlobal) => requestFor(rows, enabled, isGlobal).targets.map(({ id }) => id);
  expect(ids(false, false)).toEqual(['ours', 'mine']);
  expect(ids(false, true)).toEqual(['mine']);
  expect(ids(true, false)).toEqual(['mine', 'off']);
});
