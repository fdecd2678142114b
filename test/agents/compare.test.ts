// A comparison that let a wrong answer pass would make every recording worthless, so each kind is tried here.
import { expect, onTestFinished, test } from 'vitest';
import { compare, disagreements } from './compare.ts';
import { instructions, marker, repository, skill } from './files.ts';
import { build } from './layout.ts';
import { observe, textOf } from './observe.ts';
import { answerOf } from './run.ts';

const [TOP, OWN, BELOW, BESIDE] = ['ws', 'ws/a', 'ws/a/b', 'ws/a/c'].map((folder) => `${folder}/AGENTS.md`);
const [ONE, TWO] = ['ws', 'home'].map((folder) => `${folder}/.agents/skills/s/SKILL.md`);
const SERVER = 'ws/.mcp.json#m';

const layout = {
  cwd: 'ws/a',
  reads: ['ws/a/b/x.ts'],
  files: Object.assign(
    repository('ws'),
    ...[TOP, OWN, BELOW, BESIDE].map((name) => instructions(name, { bytes: 500 })),
    ...[ONE, TWO].map((name) => skill(name)),
  ),
};

/** The tool cut the second file after 100 bytes, listed one of two skills, and started a server. */
const first = [textOf(layout, TOP), Buffer.from(textOf(layout, OWN)).subarray(0, 100), marker(TWO)].join('\n');
const run = {
  first,
  last: first + textOf(layout, BELOW),
  servers: [SERVER],
  requests: [{}, {}],
  stdout: '',
  stderr: '',
};

const RIGHT = {
  [TOP]: { kind: 'instructions', state: 'loaded' },
  [OWN]: { kind: 'instructions', state: 'cut', cut: { keptBytes: 100 } },
  [BELOW]: { kind: 'instructions', state: 'on-demand' },
  [BESIDE]: { kind: 'instructions', state: 'on-demand' },
  [ONE]: { kind: 'skill', state: 'conflict' },
  [TWO]: { kind: 'skill', state: 'conflict' },
  [SERVER]: { kind: 'mcp-server', state: 'loaded' },
};

function viewWith(changes, names = Object.keys(RIGHT)) {
  const world = build(layout);
  onTestFinished(world.dispose);
  const entries = names.map((name) => ({ name, id: 's', path: world.path(name), ...RIGHT[name], ...changes[name] }));
  return { entries, layout, world, root: world.ws };
}

const namesIn = (view, rules?) => compare(view, observe(run, layout), rules).map(({ name }) => name);

test('the right answer passes', () => {
  expect(namesIn(viewWith({}))).toEqual([]);
});

test.each([
  ['a file that was sent is called ignored', TOP, { state: 'ignored' }],
  ['a file that was not sent is called loaded', BESIDE, { state: 'loaded' }],
  ['a cut is missed', OWN, { state: 'loaded' }],
  ['a cut is a byte out', OWN, { cut: { keptBytes: 99 } }],
  ['a whole file is called cut', TOP, { state: 'cut', cut: { keptBytes: 100 } }],
  ['a file that a read brought is called ignored', BELOW, { state: 'ignored' }],
  ['a pattern misses the read', BELOW, { globs: ['*.py'] }],
  ['a pattern wrongly takes in the read', BESIDE, { globs: ['**/*.ts'], globsFrom: '/' }],
  ['a server that started is called untrusted', SERVER, { state: 'untrusted' }],
])('it fails when %s', (_, name, change) => {
  expect(namesIn(viewWith({ [name]: change }))).toEqual([name]);
});

test('it fails on the wrong order, a missing entry, and the wrong number of winners', () => {
  const names = Object.keys(RIGHT);
  expect(namesIn(viewWith({}, names.toReversed()))).toEqual([TOP]);
  expect(namesIn(viewWith({}, names.toSpliced(names.indexOf(BESIDE), 1)))).toEqual([BESIDE]);
  expect(namesIn(viewWith({}), { winners: () => 'all' })).toEqual([ONE]);
  expect(namesIn(viewWith({}), { winners: () => 'none' })).toEqual([TWO]);
  expect(compare(viewWith({}), { ...observe(run, layout), listed: [ONE, TWO] })).toHaveLength(1);
});

test('a disagreement gives both sides', () => {
  const view = viewWith({ [TOP]: { state: 'ignored', reason: 'It is not read.' } });
  expect(disagreements({}, view, observe(run, layout))).toEqual([
    `  ${TOP}\n    The tool: sent it in the first request.\n    Dotdeck:  ignored. It is not read.`,
  ]);
});

test('a run that broke off is no answer, unless the tool refused to start', () => {
  const silent = { ...run, first: '', last: '', servers: [], requests: [], exit: 55 };
  expect(() => answerOf({}, silent, layout)).toThrow('0 of 2 requests');
  expect(() => answerOf({}, { ...run, requests: [{}] }, layout)).toThrow('1 of 2 requests');
  expect(answerOf({ refuses: ({ exit }) => exit === 55 }, silent, layout).isRefused).toBe(true);
});
