import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { asFrontMatter } from '../../../electron/tools/load/editors/front-matter.ts';
import { markdown } from '../../support/world.ts';

test.each([
  ['globs: src/**/*.ts', ['src/**/*.ts']],
  ['globs: **/*.ts,docs/**', ['**/*.ts', 'docs/**']],
  ['globs: *.ts, *.tsx # the sources', ['*.ts', '*.tsx']],
  ['globs: "**/*.ts, docs/**"', ['**/*.ts', 'docs/**']],
  ['globs: "a/**", "b/**"', ['a/**', 'b/**']],
  ['globs: **/*.{ts,tsx},x', ['**/*.{ts,tsx}', 'x']],
  ['globs: {src,lib}/**', ['{src,lib}/**']],
  ['globs: {a,b}', ['{a,b}']],
  ['globs: [Mm]akefile, app/[id]/**', ['[Mm]akefile', 'app/[id]/**']],
  ['globs: ["*.ts", "*.js"]', ['*.ts', '*.js']],
  ['globs: [*.ts, *.js]', ['*.ts', '*.js']],
  ['globs: [\n  "*.ts",\n  "*.js"\n]', ['*.ts', '*.js']],
  ['globs:\n  - "**/*.ts"\n  - docs/**', ['**/*.ts', 'docs/**']],
  ['globs:\n# the sources\n- **/*.ts\n- "docs/**"', ['**/*.ts', 'docs/**']],
  ['globs:*.ts', ['*.ts']],
  ['globs:', []],
  ['globs: []', []],
  ['globs: ""', []],
  ['globs: null', []],
])('%j has its patterns, however the file is saved', (written, patterns) => {
  const text = markdown(`description: Use when: asked\n${written}\nalwaysApply: true`, 'globs: body');
  for (const saved of [text, `\uFEFF${text.replaceAll('\n', '\r\n')}`, text.replaceAll('\n', '  \n')]) {
    const header = asFrontMatter(saved);
    expect(header.patterns('globs')).toEqual(patterns);
    expect([header.text('description'), header.isTrue('alwaysApply')]).toEqual(['Use when: asked', true]);
    expect(header.lineOf('globs')).toBe(3);
  }
});

test('a fault in one key costs no other, and a folded text is joined', () => {
  const header = asFrontMatter(markdown('tags: [one, two\ndescription: >\n  One\n  two.\nname: a\nname: b'));
  expect([header.text('description'), header.text('name')]).toEqual(['One two.', 'a']);
});

test('front matter starts on the first line', () => {
  expect(asFrontMatter(`\n${markdown('name: a')}`).text('name')).toBeUndefined();
  expect(asFrontMatter('---\nname: a\nText.').isUnclosed).toBe(true);
});

test('no text makes the reader throw, or gives an empty pattern', () => {
  const piece = fc.constantFrom(
    'globs:',
    ' ',
    '\n',
    '- ',
    '*',
    '&',
    '!',
    '[',
    ']',
    '{',
    '}',
    '"',
    ',',
    '#',
    '---',
    'a',
    '\0',
  );
  const property = fc.property(fc.array(piece, { maxLength: 20 }), (pieces) => {
    expect(asFrontMatter(`---\nglobs: ${pieces.join('')}\n---\n`).patterns('globs')).not.toContain('');
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
