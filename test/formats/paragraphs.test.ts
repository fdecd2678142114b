import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { joinParagraphs, missingFrom, paragraphsOf } from '../../electron/formats/paragraphs.ts';

const BLOCKS = [
  '# Title',
  '## One',
  '### Deep',
  '## Two',
  'Prose that\nwraps.',
  'Run this:',
  '````md\n```sh\n# no heading\n\n- no item\n```\n````',
  '- An item\n  - below it\n\n  ```\n  code\n\n  ```',
  '- Another item',
  '1. First\n\n   more\n2. Second',
  '| a |\n|---|\n| b |',
  '<!-- a\n\ncomment -->',
];

test('code, tables, numbered lists and items with what is below them stay whole', () => {
  expect(paragraphsOf(BLOCKS.join('\n\n')).map(({ text }) => text)).toEqual(BLOCKS);
});

test('a join keeps both texts whole and in one piece each, and a second one adds nothing', () => {
  const text = fc.shuffledSubarray(BLOCKS).map((blocks) => blocks.join('\n\n'));
  const property = fc.property(text, text, (ours, theirs) => {
    const joined = joinParagraphs(ours, theirs).text;
    const blocks = paragraphsOf(joined).map((each) => each.text);
    expect([...missingFrom(joined, ours), ...missingFrom(joined, theirs)]).toEqual([]);
    expect(BLOCKS).toEqual(expect.arrayContaining(blocks));
    expect(joinParagraphs(joined, theirs).text).toBe(joined);
  });
  fc.assert(property, { seed: 15, numRuns: 300 });
});

test('code that is new comes with the line that leads to it', () => {
  const ours = '## Build\n\nRun:\n\n```\nmake\n```';
  const theirs = `${ours}\n\n## Test\n\nRun:\n\n\`\`\`\nmake test\n\`\`\``;
  expect(joinParagraphs(ours, theirs).text).toBe(theirs);
});
