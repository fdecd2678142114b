// This is the tokenizer's thread. It answers each list of texts with their counts, in the order that it was asked.
import { parentPort } from 'node:worker_threads';
import { tokensIn } from './tokenizer.ts';

/** One word of megabytes would take gigabytes to merge, so a longer text is counted in parts. */
const MAX_PART = 16_384;
const UP_TO_LAST_SPACE = /^.*\S(?= )/s;

/** A part ends between a word and a space where it can, which leaves the count as it is. */
function count(text: string): number {
  let tokens = 0;
  for (let start = 0; start < text.length; ) {
    const part = text.slice(start, start + MAX_PART);
    const isLast = start + MAX_PART >= text.length;
    const { length } = isLast ? part : (UP_TO_LAST_SPACE.exec(part)?.[0] ?? part);
    tokens += tokensIn(part.slice(0, length));
    start += length;
  }
  return tokens;
}

parentPort?.on('message', (texts: string[]) => parentPort?.postMessage(texts.map(count)));
