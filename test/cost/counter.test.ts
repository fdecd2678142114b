import fs from 'node:fs';
import path from 'node:path';
import { encode } from 'gpt-tokenizer/encoding/o200k_base';
import { expect, onTestFinished, test, vi } from 'vitest';
import { countTokens, stopCounting } from '../../electron/cost/counter.ts';
import { builtInTexts, costOf, totalOf } from '../../electron/cost/tool-cost.ts';
import { PROJECT_ROOT } from '../support/world.ts';

const prose = fs.readFileSync(path.join(PROJECT_ROOT, 'docs/architecture.md'), 'utf8').repeat(3);
const exactly = (text: string) => encode(text, { disallowedSpecial: new Set() }).length;

test("the counts are the tokenizer's, also for a special marker, half a character and a long text", async () => {
  const texts = ['hello world', '', '<|endoftext|>', 'half \ud83d', '漢字 and ü', 'hello world', prose];
  expect(await countTokens(texts)).toEqual(texts.map(exactly));
});

test('a word of 300,000 letters is counted in parts', async () => {
  expect(await countTokens(['a'.repeat(300_000)])).toEqual([37_500]);
});

test('only a new text goes to the thread, which answers before it ends and starts again', async () => {
  const { Worker } = await import('node:worker_threads');
  await countTokens(['first text']);
  const posted = vi.spyOn(Worker.prototype, 'postMessage');
  onTestFinished(() => posted.mockRestore());
  const counting = countTokens(['first text', 'a second text']);
  await vi.waitUntil(() => posted.mock.calls.length > 0, { interval: 1 });
  await stopCounting();
  expect([await counting, await countTokens(['a second text', 'third'])]).toEqual([
    [2, 3],
    [3, 1],
  ]);
  expect(posted.mock.calls.map(([texts]) => texts)).toEqual([['a second text'], ['third']]);
});

test('counting ends when it is no longer wanted', async () => {
  await expect(countTokens(['never counted'], AbortSignal.abort(new Error('Gone')))).rejects.toThrow('Gone');
});

test("a server's figures include its tools', and what is unknown is null and adds nothing", async () => {
  const tools = [
    { id: 'a', always: 'one two', onDemand: '' },
    { id: 'b', always: 'one', onDemand: 'one two three' },
  ];
  const texts = [
    { ...builtInTexts('unknown', ''), always: null, onDemand: null },
    { ...builtInTexts('server', 'one'), tools },
  ];
  expect(await costOf('codex', texts)).toMatchObject({
    tokens: await totalOf(texts),
    entries: [
      { tokens: null, onDemandTokens: null },
      { tokens: 4, onDemandTokens: 3, tools: [{ tokens: 2 }, { tokens: 1, onDemandTokens: 3 }] },
    ],
  });
});

test('very many on-demand texts are sampled, and what is always sent is not', async () => {
  const bodies = Array.from({ length: 1000 }, (_, n) => prose.slice(n * 7, n * 7 + 9000));
  const texts = bodies.map((onDemand, n) => ({ ...builtInTexts(`${n}`, n === 0 ? prose : ''), onDemand }));
  const { tokens, entries } = await costOf('codex', texts);
  expect(tokens).toBe(exactly(prose));
  for (let n = 0; n < 1000; n += 50)
    expect(Math.abs((entries[n]?.onDemandTokens ?? 0) / exactly(bodies[n] ?? '') - 1)).toBeLessThan(0.2);
});
