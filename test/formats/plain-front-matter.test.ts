import * as fc from 'fast-check';
import { dump } from 'js-yaml';
import { expect, test } from 'vitest';
import { Report } from '../../electron/base/diagnostics.ts';
import { parseDocument, parseYamlDocument } from '../../electron/formats/front-matter.ts';
import { isPlainScalar, readPlainFrontMatter } from '../../electron/formats/plain-front-matter.ts';

const often = <T>(arbitrary: fc.Arbitrary<T>, weight: number) => ({ arbitrary, weight });

const YAML_SIGNS = [
  ...':#-?,[]{}&*!|>\'"%@`~\\\t',
  ': ',
  ' #',
  '---',
  '...',
  '\n',
  '\n  ',
  '\u0085',
  '\u00a0',
  '\u2028',
  '\u3000',
  '\ufeff',
];
const piece = fc.oneof(
  often(fc.constantFrom('a', 'Use', ' ', '010', '1.5', 'null', 'Null', 'true', 'é', '日本', '—'), 6),
  often(fc.constantFrom(...YAML_SIGNS), 2),
  often(fc.string({ unit: 'binary', minLength: 1, maxLength: 1 }), 1),
);
const text = fc.array(piece, { minLength: 1, maxLength: 5 }).map((pieces) => pieces.join(''));
const joined = (...parts) => fc.tuple(...parts).map((texts) => texts.join(''));
const usually = (usual, ...others) => fc.oneof(often(fc.constant(usual), 10), often(fc.constantFrom(...others), 1));

const key = fc.constantFrom('name', 'description', 'Name', 'title', 'a-b', 'x_1', 'null', 'true', 'constructor', '1');
const scalar = fc.tuple(text, fc.constantFrom('', '', '"', "'")).map(([value, mark]) => mark + value + mark);
const pair = joined(key, usually(': ', ':', ':   ', ':\t', ' : '), scalar, usually('\n', ' \n', '\n\n'));
const indented = (line) =>
  fc.array(joined(usually('  ', '', ' ', '    '), line), { minLength: 1, maxLength: 3 }).map((lines) => lines.join(''));
const field = fc.oneof(
  pair,
  joined(key, usually(':\n', ': \n'), indented(pair)),
  joined(
    key,
    fc.constantFrom(': >\n', ': >-\n', ': |\n', ':  |-\n', ': |+\n', ': >2\n'),
    indented(joined(text, usually('\n', '\n\n'))),
  ),
);
const document = fc
  .tuple(fc.array(field, { minLength: 1, maxLength: 3 }), fc.constantFrom('', 'Body.', '\nA\n---\nB\n', '---\n', '- a'))
  .map(([lines, body]) => `---\n${lines.join('')}---\n${body}`);

test('whatever the plain path reads, the YAML path reads the same', async () => {
  const plainDocument = document.filter((text) => readPlainFrontMatter(text) !== undefined);
  await fc.assert(
    fc.property(plainDocument, (text) => {
      const report = new Report({ layer: 'workspace', path: 'SKILL.md' });
      expect(parseDocument(text, report)).toEqual(parseYamlDocument(text, report));
      expect(report.diagnostics).toEqual([]);
    }),
    { seed: 20_260_301, numRuns: 4000 },
  );
});

test.each([
  ['a: b c', 'b c'],
  ['a: "b: c"', 'b: c'],
  ["a: 'b # c'", 'b # c'],
  ['a: >-\n  b\n  c', 'b c'],
  ['a: |\n  b\n  c', 'b\nc\n'],
  ['a:\n  b: "1"\n  c: d', { b: '1', c: 'd' }],
])('%j takes the plain path', (lines, value) => {
  expect(readPlainFrontMatter(`---\n${lines}\n---\n`).fields).toEqual([{ key: 'a', value, line: 2, column: 1 }]);
});

test('a text that is written without the YAML writer is one that the writer leaves as it is', async () => {
  const piece = fc.constantFrom(..."aeEnNy019_ ,.()/'-", 'true', 'False', 'null', 'off', 'inf', 'nan', ...YAML_SIGNS);
  const texts = Array.from(await fc.sample(fc.array(piece, { maxLength: 4 }), { seed: 1, numRuns: 20_000 }), (all) =>
    all.join(''),
  );
  const plain = texts.filter(isPlainScalar);
  expect(plain.length).toBeGreaterThan(500);
  expect(plain.filter((text) => dump({ key: text }, { lineWidth: -1 }) !== `key: ${text}\n`)).toEqual([]);
});
