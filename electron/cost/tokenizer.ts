// This file counts tokens as gpt-tokenizer does, with its table and its pattern. The library itself first makes a string
// and a map entry of each of 200,000 tokens, which takes longer than the rest of most commands. Here they stay bytes.
import { O200K_TOKEN_SPLIT_REGEX } from 'gpt-tokenizer/encodingParams/constants';
import { TOKEN_TABLE } from './token-table.ts';

const SLOTS = 2 ** 19;
const MAX_REMEMBERED = 20_000;

const table = Buffer.from(TOKEN_TABLE, 'base64');

function slotOf(bytes: Uint8Array, start: number, end: number): number {
  let hash = 0x811c9dc5 | 0;
  for (let at = start; at < end; at += 1) hash = Math.imul(hash ^ (bytes[at] ?? 0), 0x01000193);
  return (hash ^ (hash >>> 15)) & (SLOTS - 1);
}

/** A slot holds the place of a token's bytes in the table, which orders the tokens as their ranks do. */
function index(): Uint32Array {
  const slots = new Uint32Array(SLOTS);
  for (let place = 1; place < table.length; place += (table[place - 1] ?? 0) + 1) {
    let slot = slotOf(table, place, place + (table[place - 1] ?? 0));
    while (slots[slot]) slot = (slot + 1) & (SLOTS - 1);
    slots[slot] = place;
  }
  return slots;
}

const slots = index();

/** The result is infinite where these bytes are no token. */
function rankOf(bytes: Uint8Array, start: number, end: number): number {
  for (let slot = slotOf(bytes, start, end); ; slot = (slot + 1) & (SLOTS - 1)) {
    const place = slots[slot];
    if (!place) return Infinity;
    if (table[place - 1] !== end - start) continue;
    let same = 0;
    while (start + same < end && table[place + same] === bytes[start + same]) same += 1;
    if (start + same === end) return place;
  }
}

/** Each byte starts as a part. The two neighbours that make the token of the lowest rank are joined, until none do. */
function countParts(bytes: Uint8Array): number {
  const size = bytes.length;
  if (rankOf(bytes, 0, size) < Infinity) return 1;
  const next = Array.from(bytes, (_, at) => at + 1);
  const previous = next.map((after) => after - 2);
  // Each node of this tree holds the lowest of its children. A leaf holds a pair's rank and start in one number.
  const lowest: number[] = new Array(2 * size).fill(Infinity);
  function setPair(start: number, end: number | undefined): void {
    lowest[size + start] = end === undefined ? Infinity : rankOf(bytes, start, end) * size + start;
    for (let node = (size + start) >> 1; node > 0; node >>= 1)
      lowest[node] = Math.min(lowest[2 * node] ?? Infinity, lowest[2 * node + 1] ?? Infinity);
  }
  for (let start = 0; start < size - 1; start += 1) setPair(start, start + 2);
  for (let parts = size; ; parts -= 1) {
    const pair = lowest[1] ?? Infinity;
    if (pair === Infinity) return parts;
    const start = pair % size;
    const second = next[start] ?? size;
    const end = next[second] ?? size;
    const before = previous[start] ?? -1;
    next[start] = end;
    if (end < size) previous[end] = start;
    setPair(second, undefined);
    setPair(start, next[end]);
    if (before >= 0) setPair(before, end);
  }
}

const remembered = new Map<string, number>();

/** A marker such as `<|endoftext|>` is plain text here. */
export function tokensIn(text: string): number {
  if (remembered.size > MAX_REMEMBERED) remembered.clear();
  let tokens = 0;
  for (const word of text.match(O200K_TOKEN_SPLIT_REGEX) ?? []) {
    let count = remembered.get(word);
    if (count === undefined) {
      count = countParts(Buffer.from(word));
      remembered.set(word, count);
    }
    tokens += count;
  }
  return tokens;
}
