// The providers' packages hide much of an HTTP request and its answer, so each request goes through this file's
// `fetch`.
import { text as readText } from 'node:stream/consumers';
import type * as z from 'zod';
import { DotdeckError } from '../../../../shared/errors.ts';
import type { Endpoint } from './endpoint.ts';
import { httpFailure, ModelFailure, notAnApi, toFailure } from './failures.ts';

/** The longest whole answer is far below this, however small the events that it comes in. */
const MAX_BODY_BYTES = 128 * 2 ** 20;
const MAX_ERROR_BYTES = 2 ** 20;
const KEPT_BYTES = 16_384;
const TAIL_BYTES = 2048;
const REQUEST_LIMIT_MS = 30_000;
const CUT_SHORT = 'The connection closed before the answer was complete. Try again.';

export class HttpExchange {
  readonly #endpoint: Endpoint;
  readonly #parameters: Record<string, unknown>;
  #head = Buffer.alloc(0);
  #tail = Buffer.alloc(0);
  #isTooLarge = false;
  #isBroken = false;

  /** `parameters` are added to the request's JSON body. */
  constructor(endpoint: Endpoint, parameters: Record<string, unknown> = {}) {
    this.#endpoint = endpoint;
    this.#parameters = parameters;
  }

  /** The head is the start of the answer's body. */
  get head(): string {
    return this.#head.toString();
  }

  /** A whole stream of Chat Completions ends with this mark. */
  get isDone(): boolean {
    return /^data: ?\[DONE\]\s*$/m.test(this.#tail.toString());
  }

  /** llama.cpp has sent its errors in a field of their own, which readers of events skip. */
  get errorField(): string | undefined {
    return /^error: ?(.+)$/m.exec(this.#tail.toString())?.[1];
  }

  /** Any answer but a success is thrown as a `ModelFailure`. */
  readonly fetch: typeof fetch = async (address, init) => {
    const isExtended = typeof init?.body === 'string' && Object.keys(this.#parameters).length > 0;
    const body = isExtended ? JSON.stringify({ ...JSON.parse(String(init.body)), ...this.#parameters }) : init?.body;
    const response = await this.#endpoint.network.fetch(String(address), { ...init, body });
    const watched = response.body && this.#watch(response.body, response.ok ? MAX_BODY_BYTES : MAX_ERROR_BYTES);
    if (response.ok) return new Response(watched, response);
    if (watched) await readText(watched);
    throw httpFailure(this.#endpoint, response, this.head);
  };

  /** A body that breaks off, or passes the limit, just ends. Some packages leave a body's error unhandled. */
  #watch(body: ReadableStream<Uint8Array>, limit: number): ReadableStream<Uint8Array> {
    const reader = body.getReader();
    const cancel = () => reader.cancel().catch(() => {});
    let size = 0;
    return new ReadableStream({
      cancel,
      pull: async (controller) => {
        const read = await reader.read().catch(() => null);
        const chunk = read?.value;
        this.#isBroken = read === null;
        if (!chunk) return controller.close();
        if (size < KEPT_BYTES) this.#head = Buffer.concat([this.#head, chunk]).subarray(0, KEPT_BYTES);
        this.#tail = Buffer.concat([this.#tail, chunk.subarray(-TAIL_BYTES)]).subarray(-TAIL_BYTES);
        size += chunk.length;
        controller.enqueue(chunk);
        this.#isTooLarge = size > limit;
        if (this.#isTooLarge) await cancel();
      },
    });
  }

  /** The error explains a body that ended without saying why. */
  whyUnfinished(hasContent: boolean): DotdeckError {
    if (this.#isTooLarge)
      return new DotdeckError('model_failed', `The answer passed ${MAX_BODY_BYTES / 2 ** 20} MiB, and was stopped.`);
    const isStream = hasContent || /^\s*(data:|event:|:|$)/.test(this.head);
    return isStream
      ? new ModelFailure('model_failed', CUT_SHORT, { isRetryable: this.#isBroken })
      : notAnApi(this.#endpoint, this.head);
  }
}

export const bearer = (apiKey: string): Record<string, string> => (apiKey ? { authorization: `Bearer ${apiKey}` } : {});

/** A local server's own API lies beside its `/v1`. */
export const besideV1 = (baseUrl: string, path: string) => baseUrl.replace(/\/(v1|api)$/, '') + path;

export interface JsonRequest<T> {
  address: string;
  schema: z.ZodType<T>;
  headers?: Record<string, string>;
  /** A request with a body is a POST. */
  body?: unknown;
}

/**
 * This request is for something other than a model's answer. A failure is a `DotdeckError` that says what went wrong.
 */
export async function fetchJson<T>(endpoint: Endpoint, request: JsonRequest<T>, signal: AbortSignal): Promise<T> {
  const { address, schema, headers = bearer(endpoint.apiKey), body } = request;
  const exchange = new HttpExchange(endpoint);
  try {
    const response = await exchange.fetch(address, {
      signal: AbortSignal.any([signal, AbortSignal.timeout(REQUEST_LIMIT_MS)]),
      headers: { ...headers, ...(body !== undefined && { 'content-type': 'application/json' }) },
      ...(body !== undefined && { method: 'POST', body: JSON.stringify(body) }),
    });
    const answer = schema.safeParse(await response.json().catch(() => undefined));
    if (answer.success) return answer.data;
    throw notAnApi(endpoint, exchange.head);
  } catch (error) {
    signal.throwIfAborted();
    throw toFailure(error, endpoint);
  }
}
