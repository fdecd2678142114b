import * as fc from 'fast-check';
import { parse } from 'smol-toml';
import { expect, test } from 'vitest';
import { setTomlValue } from '../../electron/formats/toml-edit.ts';

test.each([
  ['a value, keeping its comment', '[a]\nk  = "x"  # why\n', 'a.k', 'y', '[a]\nk  = "y"  # why\n'],
  ['a key after the last one', '[a]\nk = 1 # c\n\n# b\n[b]\n', 'a.n', true, '[a]\nk = 1 # c\nn = true\n\n# b\n[b]\n'],
  ['a new table', '# top', 'a.k', 1, '# top\n\n[a]\nk = 1\n'],
  ['an inline table', '[a]\np = { t = 1 }\n', 'a.p.u', 'x', '[a]\np = { t = 1, u = "x" }\n'],
  ['dotted keys', 'a.k = 1\n[b]\n', 'a.n', 2, 'a.k = 1\na.n = 2\n[b]\n'],
  ['a Windows file', '\ufeff[a]\r\nk = 1\r\n', 'a.n', 2, '\ufeff[a]\r\nk = 1\r\nn = 2\r\n'],
  ['a removal', '[a]\n# about k\nk = 1\nn = 2\n', 'a.k', null, '[a]\n# about k\nn = 2\n'],
  ['a removal that leaves its comment', '[a]\nk = 1 # why\n', 'a.k', null, '[a]\n# why\n'],
  ['an inline removal', '[a]\np = { t = 1, u = 2 }\n', 'a.p.u', null, '[a]\np = { t = 1 }\n'],
  ['a longer list', '[a]\nk = [\n  "x" # mine\n]\n', 'a.k', ['x', 'y'], '[a]\nk = [\n  "x", # mine\n  "y"\n]\n'],
  ['a shorter list', '[a]\nk = [\n  "x",\n  "y", # mine\n]\n', 'a.k', ['y'], '[a]\nk = [\n  "y", # mine\n]\n'],
])('writes %s', (_name, before, key, value, after) => {
  expect(setTomlValue(before, key.split('.'), value)).toBe(after);
});

const LAYOUTS = [
  '',
  '# one\n[agent] # two\nmodel = "m" # three\n\n[agent.parameters]\ntop_p = 1\n# four',
  'agent = { model = "m", parameters = {} } # one\n[dotagents]\ntrusted_roots = [\n  "a", # two\n  "b"\n]\n',
  "agent.model = '''m''' # one\r\n[[mcp]]\r\nname = 'x' # two\r\n[workspaces]\r\n",
  '[agent.parameters] # one\nbase_url = "u"\n[workspaces."/a b"]\ntrusted_roots = []',
];
const KEYS = [
  ['agent', 'model'],
  ['agent', 'parameters', 'base_url'],
  ['dotagents', 'trusted_roots'],
  ['workspaces', '/a b', 'trusted_roots'],
  ['workspaces', 'C:\\"x".y', 'selected_model_preset'],
];

const flatten = (value, at = []) =>
  typeof value === 'object' && !Array.isArray(value)
    ? Object.entries(value).flatMap(([key, item]) => flatten(item, [...at, key]))
    : [[JSON.stringify(at), JSON.stringify(value)]];

test('any run of edits sets exactly those keys and keeps the comments around them', async () => {
  const text = fc.string({ unit: fc.constantFrom('a', 'é', '"', "'", '\\', '\n', ' ', ']', ',', '\x7f', '😀') });
  const edit = fc.tuple(fc.constantFrom(...KEYS), fc.oneof(text, fc.boolean(), fc.constant(null), fc.array(text)));
  const property = fc.property(fc.constantFrom(...LAYOUTS), fc.array(edit, { maxLength: 6 }), (layout, edits) => {
    const expected = new Map(flatten(parse(layout)));
    let edited = layout;
    for (const [key, value] of edits) {
      edited = setTomlValue(edited, key, value);
      if (value === null) expected.delete(JSON.stringify(key));
      else expected.set(JSON.stringify(key), JSON.stringify(value));
    }
    expect(new Map(flatten(parse(edited)))).toEqual(expected);
    const commentsOf = (text) => text.match(/# (one|three|four)/g);
    expect(commentsOf(edited)).toEqual(commentsOf(layout));
  });
  await fc.assert(property, { seed: 2, numRuns: 400 });
});

const listOf = (...lines) => `[a]\r\nk = [\r\n${lines.map((line) => `\t${line}\r\n`).join('')}]\r\n`;
const [X, Y, Z] = ['"x", # Ex.', "'y',  # Why.", '"z", # Zed.'];

test.each([
  ['a change', 'xnz', [X, '"n",  # Why.', Z]],
  ['a change of the first', 'nyz', ['"n", # Ex.', Y, Z]],
  ['an insertion', 'xnyz', [X, '"n",', Y, Z]],
  ['a removal', 'xz', [X, Z]],
  ['another order', 'zxy', [Z, X, Y]],
  ['all at once', 'zny', [Z, '"n",', Y]],
])('in a list with comments, %s leaves each comment with its item', (_name, items, lines) => {
  expect(setTomlValue(listOf(X, Y, Z), ['a', 'k'], [...items])).toBe(listOf(...lines));
});

test('a comment above an item moves with it, and the last item still has no comma', () => {
  expect(setTomlValue(listOf('# Ex.', '"x",', '"y" # Why.'), ['a', 'k'], ['y', 'x'])).toBe(
    listOf('"y", # Why.', '# Ex.', '"x"'),
  );
});

test('any list becomes any other, however it is laid out', () => {
  const items = fc.array(fc.constantFrom(...'abcde'), { maxLength: 5 });
  const gaps = fc.array(fc.constantFrom(',', ', ', ',\n', ', # c\n  ', ' # c\n, ', '\n,\n', ',\n# c\n'), {
    minLength: 5,
  });
  const property = fc.property(items, gaps, fc.constantFrom(']', '\n]', ' # c\n]'), items, (old, gaps, end, wanted) => {
    const text = `k = [\n${old.map((item, index) => `${index ? gaps[index] : ''}"${item}"`).join('')}${end}\n`;
    expect(parse(setTomlValue(text, ['k'], wanted)).k).toEqual(wanted);
  });
  return fc.assert(property, { seed: 3, numRuns: 500 });
});

test('an item that stays in a list keeps its line, comment and all', () => {
  const lineOf = (item) => `"${item}", # About ${item}.`;
  const items = fc.shuffledSubarray([...'abcdef']);
  const property = fc.property(items, items, (old, wanted) => {
    const edited = setTomlValue(listOf(...old.map(lineOf)), ['a', 'k'], wanted);
    for (const item of old.filter((each) => wanted.includes(each))) expect(edited).toContain(`\t${lineOf(item)}\r\n`);
  });
  return fc.assert(property, { seed: 4, numRuns: 300 });
});
