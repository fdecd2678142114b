import { stripVTControlCharacters } from 'node:util';
import type { RedactingStream, Redactor } from '../secrets/redactor.ts';

const MAX_CHARACTERS = 16_000;
const SUMMARY_LINES = 12;

/**
 * Only the end of what a server printed is kept. Text is redacted before it is cut, so that no half of a secret is
 * left.
 */
export class ServerOutput {
  readonly #redactor: Redactor;
  readonly #onChange: () => void;
  #kept = '';

  constructor(redactor: Redactor, onChange: () => void) {
    this.#redactor = redactor.results;
    this.#onChange = onChange;
  }

  get text(): string {
    // The text is redacted again, since a colour code may have stood inside a secret.
    return this.#redactor.text(stripVTControlCharacters(this.#kept));
  }

  /** The summary has the last few lines, and is short enough for a message. */
  get summary(): string {
    return this.text.trim().split('\n').slice(-SUMMARY_LINES).join('\n').slice(-1200);
  }

  /** Each stream needs a writer of its own, since a secret may be split between its chunks. */
  writer(): Record<keyof RedactingStream, (chunk?: string) => void> {
    const stream = this.#redactor.stream();
    return { push: (chunk = '') => this.#keep(stream.push(chunk)), flush: () => this.#keep(stream.flush()) };
  }

  clear(): void {
    this.#kept = '';
  }

  #keep(redacted: string): void {
    if (!redacted) return;
    this.#kept = (this.#kept + redacted).slice(-MAX_CHARACTERS);
    this.#onChange();
  }
}
