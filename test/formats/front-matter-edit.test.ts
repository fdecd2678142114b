import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { editFrontMatter, readDocument } from '../../electron/formats/front-matter-edit.ts';
import { errorWithCode } from '../support/errors.ts';

const RUNS = { seed: 20_261_229, numRuns: 400 };

test.each([
  [
    'a new file',
    '',
    { name: 'a', tools: ['x', 'y'], id: undefined },
    'Hi',
    '---\nname: a\ntools: ["x", "y"]\n---\n\nHi\n',
  ],
  ['a new file with no keys', '', {}, 'Hi', 'Hi\n'],
  ['a body that opens with a rule', '', {}, '---\nHi', '---\n---\n\n---\nHi\n'],
  ['a file with no front matter', 'Hi\r\n', { enabled: false }, undefined, '---\r\nenabled: false\r\n---\r\nHi\r\n'],
  ['another spelling', '---\nDescription: a\n---\nHi', { description: 'b' }, 'Ho', '---\nDescription: b\n---\nHo'],
  [
    'indented keys',
    '---\n  name: a\n  description: b\n---\n',
    { description: 'c', permission: { edit: 'deny', bash: { 'git *': 'allow' } } },
    undefined,
    '---\n  name: a\n  description: c\n  permission:\n    edit: deny\n    bash:\n      git *: allow\n---\n',
  ],
  [
    'a list in lines',
    '---\ntools: # Why.\n- a\n# Next.\nb: c\n---',
    { tools: ['x', 'y'] },
    'Hi',
    "---\ntools: # Why.\n  - x\n  - 'y'\n# Next.\nb: c\n---\n\nHi\n",
  ],
  ['a value that is already so', '---\na: >-\n  b\n  c\n---\n', { a: 'b c' }, '', '---\na: >-\n  b\n  c\n---\n'],
  ['a flag in quotes', '---\nreadonly: "true"\n---\n', { readonly: true }, undefined, '---\nreadonly: true\n---\n'],
  [
    'text that was cut at #',
    '---\ntitle: Fix #7\n---\n',
    { title: 'Fix #7' },
    undefined,
    "---\ntitle: 'Fix #7'\n---\n",
  ],
  ['such text, down to its start', '---\ntitle: Fix #7\n---\n', { title: 'Fix' }, undefined, '---\ntitle: Fix\n---\n'],
  [
    'both spellings of a key',
    '---\nID: a\nb: c\nid: a # Why.\n---\n',
    { id: null },
    undefined,
    '---\nb: c\n# Why.\n---\n',
  ],
])('edits %s', (_name, text, changes, body, expected) => {
  expect(editFrontMatter(text, changes, body)).toBe(expected);
});

test('front matter that a line edit would damage is refused', () => {
  for (const block of ['{ enabled: true, a: b }', 'enabled: &on true\na: *on'])
    expect(() => editFrontMatter(`---\n${block}\n---\n`, { enabled: false })).toThrow(
      errorWithCode('refused', '"enabled"'),
    );
});

const NEIGHBOURS = [
  'a: plain  # Why.',
  "\"b\": 'it''s # text'",
  'c: |\n  my-key: true\n\n  # Not a comment.',
  'd:\n- one\n- two',
  'e:\n  my-key: false',
  'f: Use when: loose',
  'g: [1,\n  2]',
  '# my-key: true',
  '',
];
const document = fc.record({
  mark: fc.constantFrom('', '\ufeff'),
  lead: fc.constantFrom('', '\n'),
  indent: fc.constantFrom('', '  '),
  neighbours: fc.shuffledSubarray(NEIGHBOURS),
  at: fc.nat(NEIGHBOURS.length),
  endings: fc.array(fc.constantFrom('\n', '\r\n'), { minLength: 1, maxLength: 3 }),
  body: fc.constantFrom('', '\n', '\nmy-key: true\n---\nText'),
});
const spelling = fc.constantFrom('my-key: ', 'MyKey:   ', '"my_key": ', 'my-key : ');
const text = fc.oneof(
  fc.string(),
  fc.string({ unit: 'binary' }),
  fc.string({ unit: fc.constantFrom(...'-\n #:a"\\') }),
);
const scalar = fc.oneof(text, fc.boolean(), fc.integer());
const mapOf = (member) => fc.dictionary(fc.stringMatching(/^[a-z*][a-z *]{0,5}$/), member, { noNullPrototype: true });
const value = fc.oneof(scalar, fc.array(text), mapOf(fc.oneof(scalar, fc.array(text), mapOf(scalar))));
const asText = (any) => JSON.parse(JSON.stringify(any), (_key, each) => (typeof each === 'object' ? each : `${each}`));

function save({ mark, lead, indent, neighbours, at, endings, body }, lines) {
  const block = neighbours.toSpliced(at, 0, ...lines).map((each) => each.replace(/^(?=.)/gm, indent));
  let count = 0;
  return (
    mark +
    `${lead}${['---', ...block, '---'].join('\n')}${body}`.replace(/\n/g, () => endings[count++ % endings.length])
  );
}

test('setting a key changes its value and no other byte', async () => {
  const old = fc.constantFrom('true', 'No', '"y # s"', "'on'", '~', 'a#b');
  await fc.assert(
    fc.property(document, spelling, old, fc.constantFrom('', '  # Why.', ' '), (parts, key, old, comment) => {
      const edited = editFrontMatter(save(parts, [key + old + comment]), { myKey: false });
      expect(edited).toBe(save(parts, [`${key}false${comment}`]));
    }),
    RUNS,
  );
});

test('any value is read back as it was set, also over another, and removing the key restores the bytes', () =>
  fc.assert(
    fc.property(document, value, value, (parts, first, second) => {
      const edited = editFrontMatter(editFrontMatter(save(parts, []), { 'my-key': first }), { MY_KEY: second });
      expect(readDocument(edited).fields.at(-1)).toMatchObject({ key: 'my-key', value: asText(second) });
      expect(editFrontMatter(edited, { myKey: null })).toBe(save(parts, []));
    }),
    RUNS,
  ));

test('any body is read back as it was set, below the same front matter', () =>
  fc.assert(
    fc.property(document, text, (parts, body) => {
      const edited = editFrontMatter(save(parts, []), {}, body);
      expect(readDocument(edited).body).toBe(body.replace(/\r\n?/g, '\n').trim());
      expect(edited.startsWith(save({ ...parts, body: '' }, []))).toBe(true);
    }),
    RUNS,
  ));
