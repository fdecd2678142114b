// Prose shows many keys that are only examples. So of the scanner's shapes, only those that could be real count here.
import { looksRandom } from './randomness.ts';
import { mergeSpans, type Span } from './spans.ts';
import { findKeyBlocks, findShapes } from './token-shapes.ts';

/** Every token has a run of this many such characters, and few words do. */
const MIN_RUN = 16;
const IN_TOKEN = Uint8Array.from({ length: 128 }, (_, code) => Number(/[\w+/.~-]/.test(String.fromCharCode(code))));

/** The search looks back from where a run would end, and so skips most of the text. The result is -1 for no run. */
function nextRun(text: string, from: number): number {
  for (let start = from; start + MIN_RUN <= text.length; ) {
    let at = start + MIN_RUN - 1;
    for (let code = text.charCodeAt(at); at >= start && code < 128 && IN_TOKEN[code] === 1; )
      code = text.charCodeAt(--at);
    if (at < start) return start;
    start = at + 1;
  }
  return -1;
}

/** Stripe's and jwt.io's manuals print these, and texts copy them from there. */
const PUBLISHED = /^sk_test_(?:4eC39HqLyj|BQokikJOvB)|\.eyJzdWIiOiIxMjM0NTY3ODkw/;
const SAYS_SO = /example|sample|dummy|fake|changeme|notreal/i;
const TYPED = /abc(?:def|123)|123456|a1b2c3|xyz789|(.)\1{7}/i;
const ABOUT_EXAMPLES = /\b(?:examples?|e\.g|such as|looks? like|bad|wrong|never|don't|do not|hard-?coded)\b|❌/i;
/** The commonest tokens, GitHub's, are this long. */
const FULL_LENGTH = 40;

function isExample({ start, end, name }: Span, line: string): boolean {
  const value = line.slice(start, end);
  if (PUBLISHED.test(value) || SAYS_SO.test(value) || /^(?:\.\.\.|…|\*\*\*)/.test(line.slice(end))) return true;
  if (name === 'password' && !looksRandom(value)) return true;
  return TYPED.test(value) && (value.length < FULL_LENGTH || name !== '' || ABOUT_EXAMPLES.test(line));
}

/** The result has the offset of each token, and of each private key, in order. */
export function findTokensInProse(text: string): number[] {
  const found: number[] = [];
  let at = nextRun(text, 0);
  if (at === -1) return found;
  const keys = findKeyBlocks(text).filter(({ lines }) => lines.some(({ start, end }) => end - start >= 32));
  while (at !== -1) {
    const start = text.lastIndexOf('\n', at) + 1;
    const end = text.indexOf('\n', at) + 1 || text.length;
    const line = text.slice(start, end);
    for (const span of mergeSpans(findShapes(line))) if (!isExample(span, line)) found.push(start + span.start);
    at = nextRun(text, end);
  }
  const whole = keys.filter(({ start, end }) => !/\.\.\.|…/.test(text.slice(start, end + 4)));
  const outside = found.filter((offset) => !keys.some(({ start, end }) => offset >= start && offset < end));
  return [...outside, ...whole.map(({ start }) => start)].sort((a, b) => a - b);
}
