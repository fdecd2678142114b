// Prose shows many keys that are only examples. So of the scanner's shapes, only those that could be real count here.
import { looksRandom } from './randomness.ts';
import { maskSpans, mergeSpans, type Span } from './spans.ts';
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
const TYPED = /abc(?:def|123)|123456|a1b2c3|xyz789/i;
const REPEATED = /(.)\1{7,}/g;
/** A host such as `example.com` says nothing of the token that is sent to it. */
const ABOUT_EXAMPLES = /\b(?:examples?(?!\.\w)|e\.g|such as|looks? like|bad|wrong|hard-?coded)\b|❌/i;
/** These tokens have one length, so one that has it was not cut short. */
const WHOLE = /^(?:gh._\w{36}|A[KS]IA\w{16}|glpat-.{20}|AIza.{35}|npm_.{36})$/;
/** Of the others, these are too long or too exact for what a manual makes up. */
const FULL_LENGTH = /^(?:xox.-\d|sk-ant-api|[rs]k_live_.{24}|.{40})/;

/** Words further from a token than this say nothing of it. */
const NEARBY = 100;

/** Some real tokens are padded, so a repeated character counts only where the rest is not random. */
function isTyped(value: string): boolean {
  const rest = value.replace(REPEATED, '');
  return TYPED.test(value) || (rest !== value && !looksRandom(rest));
}

function isExample({ start, end, name }: Span, line: string): boolean {
  const value = line.slice(start, end);
  const [isWhole, after] = [WHOLE.test(value), line.slice(end, end + 3)];
  const isCut = /^(?:\.\.\.|…)/.test(after) || (after === '***' && line[start - 1] !== '*');
  if (PUBLISHED.test(value) || SAYS_SO.test(value) || (isCut && !isWhole)) return true;
  if (name === 'password' && !looksRandom(value)) return true;
  if (!isTyped(value)) return false;
  const near = line.slice(Math.max(0, start - NEARBY), end + NEARBY);
  return name !== '' || !(isWhole || FULL_LENGTH.test(value)) || ABOUT_EXAMPLES.test(near);
}

/** Examples are masked too. A text that merely speaks of a key or a setting stays whole. */
export const maskTokensInProse = (text: string) =>
  nextRun(text, 0) === -1 ? text : maskSpans(text, mergeSpans(findShapes(text)));

/** The result has each token and each private key, in order and up to the `limit`. */
export function findTokensInProse(text: string, limit = Number.POSITIVE_INFINITY): Span[] {
  const found: Span[] = [];
  let at = nextRun(text, 0);
  if (at === -1) return found;
  const keys = findKeyBlocks(text).filter(({ lines }) => lines.some(({ start, end }) => end - start >= 32));
  const isInKey = (offset: number) => keys.some(({ start, end }) => offset >= start && offset < end);
  while (at !== -1 && found.length < limit) {
    const start = text.lastIndexOf('\n', at) + 1;
    const end = text.indexOf('\n', at) + 1 || text.length;
    // Markdown's underscores would make a token part of a longer name.
    const line = text.slice(start, end).replace(/(?<=^|\s)__?/g, (marks) => ' '.repeat(marks.length));
    for (const span of mergeSpans(findShapes(line)))
      if (found.length < limit && !isInKey(start + span.start) && !isExample(span, line))
        found.push({ ...span, start: start + span.start, end: start + span.end });
    at = nextRun(text, end);
  }
  const whole = keys.filter(({ start, end }) => !/\.\.\.|…/.test(text.slice(start, end + 4)));
  return mergeSpans([...found, ...whole.map(({ start, end }) => ({ start, end, name: '' }))]).slice(0, limit);
}

/** Only what `check` flags is masked, so a text's examples stay. */
export const maskFoundTokens = (text: string) => maskSpans(text, findTokensInProse(text));
