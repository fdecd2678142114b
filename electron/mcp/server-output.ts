import { stripVTControlCharacters } from 'node:util';
import type { RedactingStream, Redactor } from '../secrets/redactor.ts';

const MAX_CHARACTERS = 16_000;
const SUMMARY_LINES = 12;

/** The end of what a server printed. Text is redacted before it is cut, so that no half of a secret is left. */
export class ServerOutput {
  readonly #redactor: Redactor;
  readonly #onChange: () => void;
  #kept = '';

  constructor(redactor: Redactor, onChange: () => void) {
    this.#redactor = redactor.results;
    this.#onChange = onChange;
  }

  get text(): string {
    // Again, since a colour code may have stood inside a secret.
    return this.#redactor.text(stripVTControlCharacters(this.#kept));
  }

  /** Its last few lines, for a message. */
  get summary(): string {
    return this.text.trim().split('\n').slice(-SUMMARY_LINES).join('\n').slice(-1200);
  }

  /** Takes one stream's chunks. */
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
