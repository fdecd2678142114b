import fs from 'node:fs';
import path from 'node:path';
import * as fc from 'fast-check';
import tokens from 'gpt-tokenizer/bpeRanks/o200k_base';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { expect, test } from 'vitest';
import { tokensIn } from '../../electron/cost/tokenizer.ts';
import { PROJECT_ROOT } from '../support/world.ts';

const exactly = (text: string) => countTokens(text, { disallowedSpecial: new Set() });
const differing = (texts: string[]) => texts.filter((text) => tokensIn(text) !== exactly(text));
const words = tokens.filter((token) => typeof token === 'string');

test("every token has the library's count", () => {
  expect(differing(words)).toEqual([]);
});

test("pages, long runs and odd characters have the library's count", () => {
  const pages = ['README.md', 'docs/files.md', 'scripts/bundle-node.mjs'].map((name) =>
    fs.readFileSync(path.join(PROJECT_ROOT, name), 'utf8'),
  );
  const runs = ['a', ' ', '=', '\n', 'ab', '漢字', '😀', '\u0301'].flatMap((part) =>
    [2, 3, 17, 500].map((n) => part.repeat(n)),
  );
  expect(
    differing([...pages, ...runs, '', '\ufeffusing', '\ufeff\ufeff', 'half \ud83d', '\0', '<|endoftext|>']),
  ).toEqual([]);
});

test("any text has the library's count", () => {
  const word = fc.nat(words.length - 1).map((index) => words[index]?.trim() ?? '');
  const texts = fc.oneof(fc.string({ unit: 'binary' }), fc.string({ unit: 'grapheme' }), fc.string({ unit: word }));
  fc.assert(
    fc.property(texts, (text) => tokensIn(text) === exactly(text)),
    { seed: 1, numRuns: 3000 },
  );
});
