import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { withAcceptances, withoutAcceptances } from '../../electron/inspection/accepted/edit.ts';
import { parseAccepted, readAcceptedFile } from '../../electron/inspection/accepted/file.ts';

const HEADER = '[accepted.long_timeout]\n';
const parse = (text: string) => parseAccepted(text, 'dotdeck.toml');
const at = (path: string, code = 'long_timeout') => ({ code, path, reason: 'Why', isLocal: false });

test.each([
  `${HEADER}"a/b.md" = "Why"`,
  `\ufeff${HEADER.trim()}\r\n"./a/b.md" = "Why" # Agreed\r\n`,
  `${HEADER}'.\\a\\b.md' = ' Why '`,
  '\naccepted.long_timeout."a//b.md" = "Why"',
  '[accepted]\nlong_timeout = { "a/b.md" = "Why" }',
])('%j is read, added to and removed from', (text) => {
  expect(parse(text)).toMatchObject([{ ...at('a/b.md'), line: 2 }]);
  const more = withAcceptances(text.replace(/[\ufeff\r]/g, ''), [at('z.md'), at('c.md', 'collision')]);
  expect(parse(more).map(({ path }) => path)).toEqual(expect.arrayContaining(['a/b.md', 'c.md', 'z.md']));
  expect(parse(withoutAcceptances(more, parse(more)))).toEqual([]);
});

test.each([
  ['[accepted.long_timeot]\n"a" = "Why"', 1, 'Did you mean "long_timeout"?'],
  ['[acepted.long_timeout]\n"a" = "Why"', 1, 'Did you mean "accepted"?'],
  ['[accepted.tools_not_checked]\n"." = "Why"', 1, 'cannot be accepted'],
  ['[[accepted]]\ncode = "long_timeout"', 1, 'is written under'],
  [`${HEADER}"a" = " "`, 2, 'has no reason'],
  [`${HEADER}"a" = true`, 2, 'is written under'],
  [`${HEADER}CLAUDE.md = "Why"`, 2, 'needs its quotes'],
  [`${HEADER}"a\\rules" = "Why"`, 2, 'forward slashes'],
  [`${HEADER}"a\\skills" = "Why"`, 2, 'forward slashes'],
  [`${HEADER}"~/a" = "Why"`, 2, 'not a path in the workspace'],
  [`${HEADER}"a" = "Why"\n"a" = "Twice"`, 3, 'not valid TOML'],
])('%j accepts nothing, and says why', (text, line, message) => {
  expect(readAcceptedFile(text, 'dotdeck.toml')).toMatchObject({
    acceptances: [],
    problems: [{ source: { line }, message: expect.stringContaining(message) }],
  });
});

test('new lines go in order, comments keep their lines, and a missing reason is filled in', () => {
  const text = `tools = []\n\n# Slow\n${HEADER}"a" = ""\n# Agreed\n"c" = "Old" # Yes\n\n[differences.codex]\n`;
  expect(withAcceptances(text, [at('d'), at('b'), at('a'), at('e', 'collision')])).toBe(
    `tools = []\n\n[accepted.collision]\n"e" = "Why"\n\n# Slow\n${HEADER}"a" = "Why"\n"b" = "Why"\n# Agreed\n"c" = "Old" # Yes\n"d" = "Why"\n\n[differences.codex]\n`,
  );
});

test('the file is the same in whatever order findings were accepted', () => {
  const acceptance = fc.record({
    code: fc.constantFrom('collision', 'long_timeout', 'unknown_field'),
    path: fc.stringMatching(/^[a-c1"é#][a-c .=[]{0,3}x$/),
    reason: fc.constantFrom('Why', 'A "sample" in C:\\'),
    isLocal: fc.boolean(),
  });
  const lists = fc.uniqueArray(acceptance, { selector: ({ code, path }) => code + path, minLength: 1 });
  fc.assert(
    fc.property(lists, (list) => {
      const text = withAcceptances('', list);
      expect(list.reduce((before, each) => withAcceptances(before, [each]), '')).toBe(text);
      expect(parse(text)).toEqual(expect.arrayContaining(list.map((each) => expect.objectContaining(each))));
    }),
    { seed: 17, numRuns: 100 },
  );
});
