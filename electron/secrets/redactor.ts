import { mapStrings } from './masking.ts';
import { findSecretsInFile, isDistinctive, isPlainWord, mayBeName } from './scanner.ts';
import { maskSpans, mergeSpans, type Span } from './spans.ts';
import { StringSet } from './string-set.ts';
import { findShapes, MAX_CONTEXT_LENGTH, startOfUnfinishedShape } from './token-shapes.ts';

/** A stream redacts text that arrives in pieces. */
export interface RedactingStream {
  /** The result is what is now safe to pass on. An end that could be the start of a secret is held back. */
  push(chunk: string): string;
  flush(): string;
}

/** Programs echo a value as it stood in their JSON, their URL or their line-by-line log. */
function formsOf(secret: string): string[] {
  const lines = secret
    .split(/\r?\n/)
    .map((line) => line.trim())
    .filter((line) => line.length >= 16 && !line.startsWith('-----'));
  return [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret.toWellFormed()), ...lines];
}

/** A redactor masks the secrets that it was told of. All output passes through it. */
export class Redactor {
  /** The flag is true until the login shell has answered. What can wait is not stored before then. */
  expectsMore = false;
  /**
   * `results` redacts what tools and servers return. It masks all that this redactor does, and also anything of a known
   * shape and what an unapproved file calls a secret. This one does neither, so that nobody can hide words from a
   * question by giving them a secret's look, and so that what the user writes reaches the model as written.
   */
  readonly results: Redactor;
  readonly #parent: Redactor | undefined;
  readonly #added = new Set<string>();
  readonly #forms = new StringSet();
  /** Values such as "postgres" are masked only where they stand as a secret. */
  readonly #commonWords = new StringSet();

  constructor(parent?: Redactor) {
    this.#parent = parent;
    this.results = parent ? this : new Redactor(this);
  }

  /** `name` is the key or variable that holds the value, where nothing else says that it is a secret. */
  add(secret: string, name = ''): void {
    if (this.#parent && mayBeName(name, secret)) {
      this.#commonWords.add(secret);
      return;
    }
    if (!secret || this.#added.has(secret)) return;
    this.#added.add(secret);
    const isRare = isDistinctive(secret) || /^(?=.*\d)(?=.*[a-z]).{6,}$/i.test(secret);
    if (this.#parent && !isRare) this.#commonWords.add(secret);
    else for (const form of formsOf(secret)) this.#forms.add(form);
  }

  /**
   * A plain word that also names something is no longer masked, since that thing could not be shown or chosen under a
   * mask.
   */
  spareWords(isName: (word: string) => boolean): void {
    this.#forms.deleteWhere((form) => isPlainWord(form) && isName(form));
  }

  holdsSecret(text: string): boolean {
    return this.#find(text).length > 0;
  }

  /** Lines stay lines. */
  text(text: string): string {
    const spans = this.#find(text);
    return spans.length === 0 ? text : maskSpans(text, spans);
  }

  /** Every string in plain data is redacted, keys too. */
  value<T>(value: T): T {
    return mapStrings(value, (text) => this.text(text));
  }

  /** `peek` gives what `push` would, and leaves the stream as it was. */
  stream(): RedactingStream & { peek(chunk: string): string } {
    // The text before `from` has been passed on. It is kept because a name or a host there can mark a secret.
    let [text, from] = ['', 0];
    const passOn = (wanted: number) => {
      const spans = this.#find(text, from);
      // Cutting through a secret would leave two halves that match nothing.
      const cut = spans.find(({ start, end }) => start < wanted && wanted < end)?.start ?? wanted;
      const passed = spans.flatMap((span) =>
        span.end <= cut ? [{ ...span, start: span.start - from, end: span.end - from }] : [],
      );
      const safe = maskSpans(text.slice(from, cut), passed);
      from = Math.min(cut, MAX_CONTEXT_LENGTH);
      text = text.slice(cut - from);
      return safe;
    };
    const push = (chunk: string) => {
      text += chunk;
      const told = this.#sets().map((forms) => forms.startOfUnfinished(text, from));
      return passOn(Math.max(from, Math.min(this.#parent ? startOfUnfinishedShape(text) : text.length, ...told)));
    };
    const peek = (chunk: string) => {
      const before = [text, from] as const;
      const safe = push(chunk);
      [text, from] = before;
      return safe;
    };
    return { push, peek, flush: () => passOn(text.length) };
  }

  #sets(): StringSet[] {
    return this.#parent ? [this.#parent.#forms, this.#forms] : [this.#forms];
  }

  /** The spans are in order, and start at `from` or later. */
  #find(text: string, from = 0): Span[] {
    let spans = this.#parent ? findShapes(text) : [];
    for (const forms of this.#sets()) {
      const told = forms.findIn(text, from);
      if (told.length > 0) spans = spans.concat(told);
    }
    if (this.#commonWords.findIn(text).length > 0)
      spans = spans.concat(
        findSecretsInFile(text).filter(({ values }) => values.some((it) => this.#commonWords.has(it))),
      );
    return spans.length === 0 ? spans : mergeSpans(spans.filter(({ start }) => start >= from));
  }
}
