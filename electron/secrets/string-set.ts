import type { Span } from './spans.ts';

/** Shorter strings are ignored: they would be found in every text. */
const MIN_LENGTH = 4;

/** The four characters at `at` hash to this slot. The table's length must be a power of two. */
const slotIn = (table: Uint8Array, text: string, at: number) =>
  (text.charCodeAt(at) * 29_791 +
    text.charCodeAt(at + 1) * 961 +
    text.charCodeAt(at + 2) * 31 +
    text.charCodeAt(at + 3)) &
  (table.length - 1);

/** A set finds any of its strings in a text in one pass, however many they are. */
export class StringSet {
  readonly #strings = new Set<string>();
  #index: { sorted: string[]; starts: Uint8Array; maxLength: number } | undefined;

  constructor(strings: Iterable<string> = []) {
    for (const string of strings) this.add(string);
  }

  add(string: string): void {
    if (string.length < MIN_LENGTH || this.#strings.has(string)) return;
    this.#strings.add(string);
    this.#index = undefined;
  }

  has(string: string): boolean {
    return this.#strings.has(string);
  }

  deleteWhere(isUnwanted: (string: string) => boolean): void {
    for (const string of this.#strings) {
      if (isUnwanted(string) && this.#strings.delete(string)) this.#index = undefined;
    }
  }

  /** The search goes from left to right, and takes the longest string that starts at each place. */
  findIn(text: string, from = 0): Span[] {
    const spans: Span[] = [];
    if (this.#strings.size === 0) return spans;
    const { starts, maxLength } = this.#indexed();
    for (let at = from; at <= text.length - MIN_LENGTH; at += 1) {
      if (!starts[slotIn(starts, text, at)]) continue;
      const length = this.#longestPrefixOf(text.slice(at, at + maxLength));
      if (length === 0) continue;
      spans.push({ start: at, end: at + length, name: '' });
      at += length - 1;
    }
    return spans;
  }

  /**
   * The text may end in the beginning of one of the strings. The result is where that starts, or else the text's
   * length.
   */
  startOfUnfinished(text: string, from: number): number {
    const { sorted, starts, maxLength } = this.#indexed();
    for (let at = Math.max(from, text.length - maxLength); at < text.length; at += 1) {
      if (at <= text.length - MIN_LENGTH && !starts[slotIn(starts, text, at)]) continue;
      const tail = text.slice(at);
      if (sorted[this.#countUpTo(tail)]?.startsWith(tail)) return at;
    }
    return text.length;
  }

  #indexed() {
    if (!this.#index) {
      this.#index = {
        sorted: [...this.#strings].sort(),
        starts: new Uint8Array(this.#strings.size > 8 ? 0x10000 : 0x800),
        maxLength: 0,
      };
      for (const string of this.#strings) {
        this.#index.starts[slotIn(this.#index.starts, string, 0)] = 1;
        this.#index.maxLength = Math.max(this.#index.maxLength, string.length);
      }
    }
    return this.#index;
  }

  /** The count is of the strings that sort before this text, or equal it. */
  #countUpTo(text: string): number {
    const { sorted } = this.#indexed();
    let [low, high] = [0, sorted.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((sorted[middle] ?? '') <= text) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** A prefix of the text is also a prefix of the last string that sorts before the text, so only that is compared. */
  #longestPrefixOf(text: string): number {
    for (let rest = text; rest.length >= MIN_LENGTH; ) {
      const nearest = this.#indexed().sorted[this.#countUpTo(rest) - 1] ?? '';
      let shared = 0;
      while (shared < nearest.length && nearest[shared] === rest[shared]) shared += 1;
      if (shared === nearest.length) return shared;
      rest = rest.slice(0, shared);
    }
    return 0;
  }
}
