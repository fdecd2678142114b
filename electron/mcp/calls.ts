// A call that is under way has a time limit, reports progress, and may bring questions for the user.

import type { Progress } from '@modelcontextprotocol/sdk/types.js';
import type { Elicit, Elicitation, ElicitationAnswer } from '../../shared/servers.ts';
import { unlessAborted } from '../base/abort.ts';
import { truncate } from '../base/truncate.ts';
import type { Redactor } from '../secrets/redactor.ts';
import { masked, unmasked } from './elicitation.ts';
import { serverError, timeoutError } from './errors.ts';

const PROGRESS_MS = 250;
const MAX_PROGRESS_CHARACTERS = 500;
/** Progress can stretch a call to this many times its limit. */
const CEILING = 15;

/**
 * A deadline limits the time of one call. Progress starts it again, up to a ceiling, and the time that a person takes
 * does not count.
 */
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

  /** The signal aborts with the failure to report. */
  get signal(): AbortSignal {
    return this.#expired.signal;
  }

  restart(): void {
    this.pause();
    const atCeiling = () =>
      serverError(
        `It reported progress, but did not ${this.#what} within ${(this.#limitMs * CEILING) / 1000} s, which is ${CEILING} times its "timeout".`,
      );
    const expire = () =>
      this.#expired.abort(this.#leftMs < this.#limitMs ? atCeiling() : timeoutError(this.#what, this.#limitMs));
    this.#since = performance.now();
    this.#timer = setTimeout(expire, Math.max(0, Math.min(this.#limitMs, this.#leftMs)));
  }

  pause(): void {
    if (this.#timer) this.#leftMs -= performance.now() - this.#since;
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }
}

/** A caller waits for a call. Whatever it is given has been redacted. */
export interface Caller {
  signal?: AbortSignal;
  /** The callback gets a line such as "3 of 10: Indexing", a few times a second at most. */
  onProgress?(line: string): void;
  /** Without this callback, a request for input is declined. */
  elicit?: Elicit;
  /** The callback is told of each request that was declined because there is no `elicit`. */
  onDeclined?(request: Elicitation): void;
}

export interface ActiveCall {
  /** The signal aborts when the call is cancelled or out of time, and never once it is over. */
  signal: AbortSignal;
  onProgress(progress: Progress): void;
  ask(request: Elicitation, withdrawn?: AbortSignal): Promise<ElicitationAnswer>;
}

/**
 * The calls under way on one connection are tracked together, since a question from the server pauses all their
 * deadlines.
 */
export class ActiveCalls {
  readonly #calls = new Map<ActiveCall, { deadline: Deadline; canAsk: boolean }>();
  readonly #asking: ActiveCall[] = [];
  readonly #redactor: Redactor;
  readonly #lifetime: AbortSignal;

  constructor(redactor: Redactor, lifetime: AbortSignal) {
    this.#redactor = redactor;
    this.#lifetime = lifetime;
  }

  async run<T>(what: string, limitMs: number, caller: Caller, work: (call: ActiveCall) => Promise<T>): Promise<T> {
    caller.signal?.throwIfAborted();
    const deadline = new Deadline(what, limitMs);
    // The SDK never stops listening to a signal, and would cancel a call that is long over.
    const [cancel, over] = [new AbortController(), new AbortController()];
    for (const signal of [this.#lifetime, deadline.signal, caller.signal])
      signal?.addEventListener('abort', () => cancel.abort('Cancelled.'), { signal: over.signal });
    let reportedAt = -Infinity;
    const call: ActiveCall = {
      signal: cancel.signal,
      onProgress: (progress) => {
        if (this.#asking.length === 0) deadline.restart();
        if (performance.now() - reportedAt < PROGRESS_MS) return;
        reportedAt = performance.now();
        caller.onProgress?.(this.#describe(progress));
      },
      ask: (request, withdrawn) =>
        this.#ask(call, caller, request, AbortSignal.any([over.signal, ...(withdrawn ? [withdrawn] : [])])),
    };
    this.#calls.set(call, { deadline, canAsk: caller.elicit !== undefined });
    if (this.#asking.length === 0) deadline.restart();
    try {
      return await unlessAborted(work(call), cancel.signal);
    } catch (error) {
      deadline.signal.throwIfAborted();
      throw error;
    } finally {
      this.#calls.delete(call);
      deadline.pause();
      over.abort();
    }
  }

  /** A request does not say which call it belongs to, so it goes to the latest one that has somebody free to answer. */
  get likelySource(): ActiveCall | undefined {
    const all = [...this.#calls.keys()];
    const attended = all.filter((call) => this.#calls.get(call)?.canAsk);
    return attended.findLast((call) => !this.#asking.includes(call)) ?? attended.at(-1) ?? all.at(-1);
  }

  async #ask(call: ActiveCall, caller: Caller, request: Elicitation, signal: AbortSignal): Promise<ElicitationAnswer> {
    const shown = masked(request, this.#redactor);
    if (!caller.elicit) {
      caller.onDeclined?.(shown);
      return { action: 'decline' };
    }
    // Any of the calls may be the one that waits for this answer.
    this.#asking.push(call);
    for (const { deadline } of this.#calls.values()) deadline.pause();
    try {
      return unmasked(await unlessAborted(caller.elicit(shown, signal), signal), request, shown);
    } catch (error) {
      if (signal.aborted) return { action: 'cancel' };
      throw error;
    } finally {
      this.#asking.splice(this.#asking.indexOf(call), 1);
      if (this.#asking.length === 0) for (const { deadline } of this.#calls.values()) deadline.restart();
    }
  }

  #describe({ progress, total, message }: Progress): string {
    const count = [progress, ...(total ? [total] : [])].map((each) => each.toLocaleString('en')).join(' of ');
    const words = truncate(this.#redactor.results.text(message ?? ''), MAX_PROGRESS_CHARACTERS);
    return words ? `${count}: ${words.replace(/\s+/g, ' ')}` : `Progress: ${count}`;
  }
}
