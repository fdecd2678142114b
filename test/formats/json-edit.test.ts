import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { readJson } from '../../electron/formats/json.ts';
import { editJson, setJsonValue } from '../../electron/formats/json-edit.ts';
import { errorWithCode } from '../support/errors.ts';

test.each([
  ['', '{\n  "a": {\n    "b": 1\n  }\n}\n'],
  ['{}', '{\n  "a": {\n    "b": 1\n  }\n}'],
  ['{"a": {"b":  0 /* old */}}', '{"a": {"b":  1 /* old */}}'],
  ['{ "a": { "x": 0 } }', '{ "a": { "x": 0, "b": 1 } }'],
  ['{\n\t"a": {\n\t\t"x": 0 // why\n\t}\n}', '{\n\t"a": {\n\t\t"x": 0, // why\n\t\t"b": 1\n\t}\n}'],
  ['\ufeff{\r\n "a": {\r\n  "x": 0,\r\n }\r\n}', '\ufeff{\r\n "a": {\r\n  "x": 0,\r\n  "b": 1,\r\n }\r\n}'],
  ['{\n  "a": {\n    // none yet\n  }\n}', '{\n  "a": {\n    // none yet\n    "b": 1\n  }\n}'],
  ['{\n  "a": null\n}', '{\n  "a": {\n    "b": 1\n  }\n}'],
])('sets a value in %j', (before, after) => {
  expect(setJsonValue(before, ['a', 'b'], 1)).toBe(after);
});

test.each([
  ['{\n  // about x\n  "x": 0, // kept\n  "a": [1]\n}', '{\n  // about x\n  "x": 0 // kept\n}'],
  ['{\r\n  "a": 1,\r\n  // about x\r\n  "x": 0\r\n}', '{\r\n  // about x\r\n  "x": 0\r\n}'],
  ['{ "a": 1, "x": 0, "a": 2 }', '{ "x": 0 }'],
])('removes a key from %j', (before, after) => {
  expect(editJson(before, [{ at: ['a'] }])).toBe(after);
});

test('refuses a text that does not parse, or has another shape', () => {
  expect(() => setJsonValue('{\n"a": 1', ['b'], 1)).toThrow(errorWithCode('parse_error', /^Line 2: .*a closing \}/));
  expect(() => readJson('['.repeat(100_000))).toThrow(errorWithCode('parse_error', '64 deep'));
  expect(() => setJsonValue('{"a": []}', ['a', 'b'], 1)).toThrow(errorWithCode('invalid_value', '"a" must'));
});

test('adding a key and removing it gives back the bytes', async () => {
  const object = fc.dictionary(fc.stringMatching(/^[a-z]{1,4}$/), fc.oneof(fc.string(), fc.array(fc.nat())), {
    minKeys: 1,
    noNullPrototype: true,
  });
  const layout = [
    fc.constantFrom('', '  ', '\t'),
    fc.constantFrom('\n', '\r\n'),
    fc.constantFrom('', '\ufeff'),
  ] as const;
  await fc.assert(
    fc.property(object, object, ...layout, (old, added, indent, eol, mark) => {
      const text = `${mark}// note\n${JSON.stringify(old, null, indent)}\n`.replaceAll('\n', eol);
      const changed = setJsonValue(text, ['NEW'], added);
      expect(readJson(changed)).toEqual({ ...old, NEW: added });
      expect(editJson(changed, [{ at: ['NEW'] }])).toBe(text);
    }),
    { seed: 6 },
  );
});

test('a batch of edits gives the value that they give one by one, and keeps every comment', async () => {
  const key = fc.constantFrom('a', 'b', 'c', 'd');
  const object = fc.dictionary(key, fc.dictionary(key, fc.nat(9)));
  const edit = fc.oneof(
    fc.record({ at: fc.tuple(key), value: fc.option(fc.dictionary(key, fc.nat(9)), { nil: undefined }) }),
    fc.record({ at: fc.tuple(key, key), value: fc.option(fc.string(), { nil: undefined }) }),
  );
  const layout = fc.tuple(fc.constantFrom('', '  '), fc.constantFrom(',', ', /* c */', ', // c\n'), fc.boolean());
  await fc.assert(
    fc.property(object, fc.array(edit), layout, (data, edits, [indent, comma, hasLastComma]) => {
      const written = JSON.stringify(data, null, indent).replaceAll(',', comma);
      const text = `// top\n${hasLastComma ? written.replace(/(?<=\d)(?=\s*})/g, ',') : written}`;
      const expected = JSON.parse(JSON.stringify(data));
      for (const { at, value } of edits) {
        if (at.length === 2 && value !== undefined) expected[at[0]] ??= {};
        const holder = at.length === 2 ? (expected[at[0]] ?? {}) : expected;
        if (value === undefined) delete holder[at.at(-1)];
        else holder[at.at(-1)] = structuredClone(value);
      }
      const edited = editJson(text, edits);
      expect(readJson(edited)).toEqual(expected);
      if (edits.every(({ at }) => at.length === 2))
        expect(edited.split(/[/*] c/).length).toBe(text.split(/[/*] c/).length);
    }),
    { seed: 7, numRuns: 1000 },
  );
});

test('a batch removes from a list by the indexes that it had, and appends in order', () => {
  const edits = [{ at: [0] }, { at: [2] }, { at: [3], value: 'x' }, { at: [4], value: 'y' }];
  expect(editJson('[\n  "a",\n  "b",\n  "c"\n]', edits)).toBe('[\n  "b",\n  "x",\n  "y"\n]');
});
