import { expect, test } from 'vitest';
import { markWords } from '../../renderer/text/mark-words.ts';

const many = (word: string) => `${word} `.repeat(200);

test.each([
  ['Run the tests, then push.', 'Run all tests, then ask and push.', ['the '], ['all ', 'ask and ']],
  ['  Indented.', 'Indented.', ['  '], []],
  ['The same.', 'The same.', [], []],
  ['', 'Only here.', [], ['Only here.']],
  [many('a'), many('b'), [many('a')], [many('b')]],
])('the words that differ are marked, and no text is lost (%#)', (left, right, ...marked) => {
  const sides = markWords(left, right);
  expect(sides.map((pieces) => pieces.flatMap(({ text, differs }) => (differs ? text : [])))).toEqual(marked);
  expect(sides.map((pieces) => pieces.map(({ text }) => text).join(''))).toEqual([left, right]);
});
