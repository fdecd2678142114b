// This is the tokenizer's thread. It answers each list of texts with their counts, in the order that it was asked.
import { parentPort } from 'node:worker_threads';
import { countTokens, setMergeCacheSize } from 'gpt-tokenizer/encoding/o200k_base';

/** A marker such as `<|endoftext|>` in a user's file is plain text. By default the tokenizer throws on it. */
const AS_PLAIN_TEXT = { disallowedSpecial: new Set<string>() };
/** One word of megabytes would take gigabytes to merge, so a longer text is counted in parts. */
const MAX_PART = 16_384;
const UP_TO_LAST_SPACE = /^.*\S(?= )/s;

setMergeCacheSize(20_000);

/** A part ends between a word and a space where it can, which leaves the count as it is. */
function count(text: string): number {
  let tokens = 0;
  for (let start = 0; start < text.length; ) {
    const part = text.slice(start, start + MAX_PART);
    const isLast = start + MAX_PART >= text.length;
    const { length } = isLast ? part : (UP_TO_LAST_SPACE.exec(part)?.[0] ?? part);
    tokens += countTokens(part.slice(0, length), AS_PLAIN_TEXT);
    start += length;
  }
  return tokens;
}

parentPort?.on('message', (texts: string[]) => parentPort?.postMessage(texts.map(count)));
