import { expect, test } from 'vitest';
import { filterRows, groupById, withGroups } from '../../renderer/layers/rows.ts';
import { problemsOf } from '../../renderer/snapshot/problems.ts';

function entry(kind, id, layer, status) {
  return {
    kind,
    id,
    spelling: id,
    key: `${kind}:${layer}:${id}`,
    status,
    source: { layer },
    fields: { description: '' },
  };
}

const rows = groupById([
  entry('agent', 'review', 'global', 'effective'),
  entry('skill', 'deploy', 'global', 'effective'),
  entry('skill', 'deploy', 'workspace', 'invalid'),
  entry('skill', 'review', 'global', 'shadowed'),
  entry('skill', 'review', 'workspace', 'disabled'),
]);
const filter = (filters, withheld = new Map()) =>
  filterRows(rows, { query: '', kind: '', status: '', ...filters }, { withheld, standIns: [] });

test('a row is led by its winner, not by its last layer', () => {
  expect(rows.map(({ primary }) => primary.key)).toEqual([
    'agent:global:review',
    'skill:global:deploy',
    'skill:workspace:review',
  ]);
});

test('a filter keeps the winner beside what it shadows', () => {
  expect(filter({ status: 'shadowed', query: 'REV' }).map(({ entries }) => entries.length)).toEqual([2]);
});

test('an entry of which only a part is denied is in effect', () => {
  const withheld = new Map([['agent:global:review', { reason: 'You denied it.', isInUse: true }]]);
  expect(filter({ status: 'withheld' }, withheld)).toEqual([]);
  expect(filter({ status: 'effective' }, withheld).map(({ key }) => key)).toContain('agent/review');
});

test('a withheld entry is not in effect', () => {
  const withheld = new Map([['agent:global:review', { reason: 'You denied it.' }]]);
  expect(filter({ status: 'withheld' }, withheld).map(({ key }) => key)).toEqual(['agent/review']);
  expect(filter({ status: 'effective' }, withheld).map(({ key }) => key)).toEqual(['skill/deploy']);
});

test('a collapsed group keeps its heading alone', () => {
  expect(withGroups(rows, ['skill', 'agent'], new Set(['skill']), ({ kind }) => kind).map(({ key }) => key)).toEqual([
    'skill',
    'agent',
    'agent/review',
  ]);
});

test('entries that share a file each get their own problems', () => {
  const at = (line) => ({ source: { path: '/mcp.json', line }, related: [] });
  const servers = [at(3), at(8)];
  const problems = [at(1), at(5), at(8), at(12)];
  expect(servers.map((server) => problemsOf(server, servers, problems))).toEqual([[at(5)], [at(8), at(12)]]);
});
