const [OPEN, CLOSE] = ['<think>', '</think>'];

/**
 * An open model writes its reasoning between tags at the start of its text, and the filter takes that out. The AI SDK's
 * middleware would also take the tag out of the middle of an answer that merely speaks of it.
 */
export class ThinkTagFilter {
  #state: 'start' | 'inside' | 'after' | 'text' = 'start';
  #held = '';
  /** The closing tag may have begun in this end of the reasoning so far. */
  #tail = '';

  /** The result is what is now known to be the answer's own text. */
  push(chunk: string): string {
    if (this.#state === 'text') return chunk;
    if (this.#state === 'after') return this.#resume(chunk);
    this.#held += chunk;
    if (this.#state === 'inside') return this.#seekEnd(chunk);
    const start = this.#held.trimStart();
    if (OPEN.startsWith(start)) return '';
    this.#state = start.startsWith(OPEN) ? 'inside' : 'text';
    return this.#state === 'inside' ? this.#seekEnd(start) : this.#release();
  }

  /** A block that a whole answer never closes is all that there is of it, so it is kept. */
  flush(isComplete: boolean): string {
    return this.#state === 'start' || isComplete ? this.#release() : '';
  }

  #seekEnd(chunk: string): string {
    const text = this.#tail + chunk;
    const end = text.indexOf(CLOSE);
    this.#tail = text.slice(-CLOSE.length);
    if (end === -1) return '';
    this.#held = '';
    return this.#resume(text.slice(end + CLOSE.length));
  }

  #resume(chunk: string): string {
    const text = chunk.trimStart();
    this.#state = text ? 'text' : 'after';
    return text;
  }

  #release(): string {
    const held = this.#held;
    this.#held = '';
    return held;
  }
}
