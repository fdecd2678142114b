import { MASK } from './masking.ts';

/** Redacts text that arrives in pieces. */
export interface RedactingStream {
  /** Returns what is now safe to pass on, holding back an end that could be the start of a secret. */
  push(chunk: string): string;
  flush(): string;
}

/** Such as "postgres" or "changeme", which people use as passwords on their own machines, and in much else. */
export function isPlainWord(text: string): boolean {
  return /^[A-Za-z][a-z]{0,11}$/.test(text);
}

/** Knows every secret that this process has expanded. All output passes through it. */
export class Redactor {
  /** True until the login shell has answered. What can wait is not stored before then. */
  expectsMore = false;
  readonly #added = new Set<string>();
  /** Longest first, so that a secret that holds another is masked whole. */
  #forms: string[] = [];

  add(secret: string): void {
    if (!secret || this.#added.has(secret)) return;
    this.#added.add(secret);
    // Programs echo a value as it stood in their JSON, their URL or their line-by-line log.
    const lines = secret
      .split(/\r?\n/)
      .map((line) => line.trim())
      .filter((line) => line.length >= 16);
    const forms = [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret.toWellFormed()), ...lines];
    this.#forms = [...new Set([...this.#forms, ...forms])].sort((a, b) => b.length - a.length);
  }

  /** Stops masking the plain words that also name something, which could not be shown or chosen under a mask. */
  spareWords(isName: (word: string) => boolean): void {
    this.#forms = this.#forms.filter((form) => !(isPlainWord(form) && isName(form)));
  }

  holdsSecret(text: string): boolean {
    return this.#forms.some((form) => text.includes(form));
  }

  text(text: string): string {
    return this.#forms.reduce((result, form) => result.replaceAll(form, MASK), text);
  }

  /** Redacts every string in plain data, keys too. */
  value<T>(value: T): T {
    if (this.#forms.length === 0) return value;
    if (typeof value === 'string') return this.text(value) as T;
    if (Array.isArray(value)) return value.map((item) => this.value(item)) as T;
    if (typeof value !== 'object' || value === null) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [this.text(key), this.value(item)])) as T;
  }

  stream(): RedactingStream {
    let held = '';
    return {
      push: (chunk) => {
        const text = held + chunk;
        const cut = this.#safeLength(text);
        held = text.slice(cut);
        return this.text(text.slice(0, cut));
      },
      flush: () => {
        const rest = this.text(held);
        held = '';
        return rest;
      },
    };
  }

  /** How much of `text` no later chunk can turn into part of a secret. */
  #safeLength(text: string): number {
    let cut = Math.max(0, text.length - (this.#forms[0]?.length ?? 0));
    const mayGrow = (tail: string) => this.#forms.some((form) => form.length > tail.length && form.startsWith(tail));
    while (cut < text.length && !mayGrow(text.slice(cut))) cut += 1;
    // Cutting through a whole secret would leave two halves that match nothing.
    for (let moved = true; moved; ) {
      const starts = this.#forms.map((form) => text.indexOf(form, Math.max(0, cut - form.length + 1)));
      const straddling = starts.filter((start) => start !== -1 && start < cut);
      moved = straddling.length > 0;
      cut = Math.min(cut, ...straddling);
    }
    return cut;
  }
}
