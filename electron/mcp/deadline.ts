import { serverFailure, timedOut } from './errors.ts';

/** Progress can stretch a call to this many times its limit. */
const CEILING = 15;

/** A call's time limit. Progress starts it again, up to a ceiling, and the time that a person takes does not count. */
export class Deadline {
  readonly #what: string;
  readonly #limitMs: number;
  readonly #expired = new AbortController();
  #leftMs: number;
  #since = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(what: string, limitMs: number) {
    this.#what = what;
    this.#limitMs = limitMs;
    this.#leftMs = limitMs * CEILING;
  }

  /** Aborts with the failure to report. */
  get signal(): AbortSignal {
    return this.#expired.signal;
  }

  restart(): void {
    this.pause();
    const atCeiling = () =>
      serverFailure(
        `It reported progress, but did not ${this.#what} within ${(this.#limitMs * CEILING) / 1000} s, which is ${CEILING} times its "timeout".`,
      );
    const expire = () =>
      this.#expired.abort(this.#leftMs < this.#limitMs ? atCeiling() : timedOut(this.#what, this.#limitMs));
    this.#since = performance.now();
    this.#timer = setTimeout(expire, Math.max(0, Math.min(this.#limitMs, this.#leftMs)));
  }

  pause(): void {
    if (this.#timer) this.#leftMs -= performance.now() - this.#since;
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }
}
