import * as fc from 'fast-check';
import * as toml from 'smol-toml';
import { expect, test } from 'vitest';
import { isConflict, mergedText, mergeEdits } from '../../shared/merge-edits.ts';

const SEEDED = { seed: 1, numRuns: 300 };
const lines = (text) => text.replaceAll(' ', '\n');
const json = (value) => JSON.stringify(value, null, 2);
const merge = (name, base, mine, theirs, choice?) =>
  mergedText(name, mergeEdits(name, base, mine, theirs), () => choice);

test.each([
  ['elsewhere', 'a b c M', 'new a b c d', 'new a b c M'],
  ['the next line, with a section added', 'a M c d', 'a b T d #new text', 'a M T d #new text'],
  ['the line above', 'a M c d', 'T b c d', 'T M c d'],
  ['both neighbours', 'a M c d', 'T b U d', 'T M U d'],
  ['a line added just below', 'a M c d', 'a b new c d', 'a M new c d'],
  ['the same change, and one more', 'a M c d', 'a M T d', 'a M T d'],
  ['the next line removed', 'a M c d', 'a b d', 'a M d'],
])('typed edits merge with a change to %s', (_place, mine, theirs, merged) => {
  expect(merge('a.md', lines('a b c d'), lines(mine), lines(theirs))).toBe(lines(merged));
});

test('a conflict holds only the lines that both changed, and gives no text until it is decided', () => {
  const texts = ['a b c d e', 'a M c d N', 'a T U d e new'].map(lines);
  expect(mergeEdits('a.md', ...texts).filter(isConflict)).toEqual([{ mine: ['M'], theirs: ['T'] }]);
  expect([undefined, 'mine', 'theirs', 'both'].map((choice) => merge('a.md', ...texts, choice))).toEqual([
    null,
    ...['a M U d N new', 'a T U d N new', 'a M T U d N new'].map(lines),
  ]);
});

test.each([
  ['two additions in one place', 'a b M c', 'a b T c'],
  ['an addition to what was removed', 'a b M c', 'c'],
  ['an emptied file', 'a M c', ''],
])('%s is a conflict', (_name, mine, theirs) => {
  expect(merge('a.md', lines('a b c'), lines(mine), lines(theirs))).toBeNull();
});

const server = (command = 'srv', disabled = true) => ({ command, args: ['--port', '80'], cwd: '.', disabled });

test.each([
  ['is unchanged', 'srv'],
  ['has changed too, so that the new one is more like the old text', 'other'],
])('switching staging on leaves a like-shaped production off, when staging %s', (_name, command) => {
  const base = json({ mcpServers: { staging: server() } });
  const theirs = { production: server(), staging: server(command) };
  const merged = merge('mcp.json', base, base.replace('true', 'false'), json({ mcpServers: theirs }));
  expect(JSON.parse(merged).mcpServers).toEqual({ ...theirs, staging: server(command, false) });
});

test('an edit to a server that was replaced by a like-shaped one is a conflict', () => {
  const [base, theirs] = ['staging', 'production'].map((name) => json({ [name]: server() }));
  expect(merge('mcp.json', base, base.replace('true', 'false'), theirs)).toBeNull();
});

test.each([
  ['a server', (names) => Object.fromEntries(names.map((name) => [name, server()]))],
  ['a variable', (names) => ({ docs: { env: Object.fromEntries(names.map((name) => [name, 'on'])) } })],
  ['an argument', (names) => ({ docs: { args: names, cwd: '.' } })],
  ['an object in a list', (names) => names.map((name) => ({ name, on: true }))],
])('when each side adds %s at the end, keeping both is valid JSON with both', (_name, shape) => {
  const text = (...names) => json({ mcpServers: shape(['old', ...names]) });
  expect(['mine', 'theirs', 'both'].map((choice) => merge('mcp.json', text(), text('m'), text('t'), choice))).toEqual([
    text('m'),
    text('t'),
    text('m', 't'),
  ]);
});

const asList = (entries) => Object.entries(entries).map(([name, fields]) => ({ ...fields, name }));
const fromList = (list) => Object.fromEntries(list.map(({ name, ...fields }) => [name, { ...fields }]));
const FORMATS = {
  'keys.json': [json, JSON.parse],
  'flat.json': [(entries) => json(entries).replace(/^ +/gm, ''), JSON.parse],
  'list.json': [(entries) => json(asList(entries)), (text) => fromList(JSON.parse(text))],
  'tables.toml': [toml.stringify, (text) => JSON.parse(JSON.stringify(toml.parse(text)))],
  'list.toml': [(entries) => toml.stringify({ mcp: asList(entries) }), (text) => fromList(toml.parse(text).mcp)],
};
const fields = fc.record({ a: fc.boolean(), b: fc.boolean(), on: fc.constant(false) }, { noNullPrototype: true });

test.each(Object.keys(FORMATS))(
  'in %s, an edit lands in its own entry whatever is added or changed around it',
  async (name) => {
    const [write, read] = FORMATS[name];
    const slot = fc.record({ before: fc.option(fields), after: fields });
    await fc.assert(
      fc.property(
        fc.array(slot, { maxLength: 3 }),
        fields,
        fields,
        fc.array(slot, { maxLength: 3 }),
        (above, old, next, below) => {
          const slots = [...above, { before: old, after: next }, ...below];
          const version = (side) =>
            Object.fromEntries(slots.flatMap((each, at) => (each[side] ? [[`s${at}`, each[side]]] : [])));
          const switchOn = (entries) => ({
            ...entries,
            [`s${above.length}`]: { ...entries[`s${above.length}`], on: true },
          });
          const [base, theirs] = [version('before'), version('after')];
          expect(read(merge(name, write(base), write(switchOn(base)), write(theirs)))).toEqual(switchOn(theirs));
        },
      ),
      SEEDED,
    );
  },
);

test('changes to different lines all survive, however close they are', async () => {
  await fc.assert(
    fc.property(fc.array(fc.constantFrom('base', 'mine', 'theirs'), { minLength: 1, maxLength: 12 }), (owners) => {
      const version = (...sides) =>
        owners.map((owner, at) => (sides.includes(owner) ? `${owner} ${at}` : at)).join('\n');
      expect(merge('a.md', version(), version('mine'), version('theirs'))).toBe(version('mine', 'theirs'));
    }),
    SEEDED,
  );
});

test('no new line of either side is lost unasked, and nothing is made up', async () => {
  const text = (own) => fc.array(fc.constantFrom('a', 'b', '', '# h', ...own), { minLength: 1, maxLength: 10 });
  await fc.assert(
    fc.property(fc.tuple(text([]), text(['M', 'N']), text(['T', 'U'])), (versions) => {
      const [base, mine, theirs] = versions.map((each) => each.join('\n'));
      const merged = merge('a.md', base, mine, theirs, 'both').split('\n');
      const only = (all, pattern) => all.filter((line) => pattern.test(line));
      expect(only(merged, /[MN]/)).toEqual(only(versions[1], /[MN]/));
      expect(only(merged, /[TU]/)).toEqual(only(versions[2], /[TU]/));
      expect(merged.filter((line) => line && !versions.flat().includes(line))).toEqual([]);
      expect([
        merge('a.md', base, mine, base),
        merge('a.md', base, base, theirs),
        merge('a.md', base, mine, mine),
      ]).toEqual([mine, theirs, mine]);
    }),
    SEEDED,
  );
});
