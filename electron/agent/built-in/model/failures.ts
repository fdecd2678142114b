// A request can fail in many shapes. This file finds the provider's own message in each, and adds what to do about it.
import { DotdeckError } from '../../../../shared/errors.ts';
import { PROVIDERS } from '../../../../shared/providers.ts';
import { isMap } from '../../../formats/values.ts';
import { Unreachable } from '../../../network/unreachable.ts';
import { isWebPage, pageTitleOf } from '../../../network/web-page.ts';
import type { Endpoint } from './endpoint.ts';

const STATUS_ADVICE: Record<number, string> = {
  401: 'refused the key. Check the API key',
  402: 'asks for payment. Check your credit',
  403: 'refused the request. Check that the key may use this model',
  404: "does not know this model or address. Check the model's name and the base URL",
  429: 'is limiting requests. Wait a little, or check your quota',
};

// The providers and the common local servers each have their own words for a full context.
const CONTEXT_FULL =
  /prompt is too long|context[ _](length|window|size|limit)|maximum (context|prompt|number of tokens)|input token count|input is too long|too many tokens|request_too_large|reduce the length of the messages|\bn_ctx\b/i;

/** Groq names the context in its answer to a `max_tokens` that is too high. */
const WRONG_PARAMETER = /max_\w*tokens\W* must be/i;
const isContextFull = (providerMessage: string) =>
  CONTEXT_FULL.test(providerMessage) && !WRONG_PARAMETER.test(providerMessage);

interface FailureDetails {
  status?: number;
  providerMessage?: string;
  /** The same request may succeed later. */
  isRetryable?: boolean;
  /** The provider asked to be left alone for this long. */
  waitMs?: number;
}

/** The message may hold what the provider echoed, so it needs redacting. */
export class ModelFailure extends DotdeckError {
  declare readonly code: 'context_full' | 'offline' | 'model_failed';
  readonly details: FailureDetails;

  constructor(code: ModelFailure['code'], message: string, details: FailureDetails = {}) {
    super(code, message);
    this.details = details;
  }
}

const MAX_MESSAGE_LENGTH = 600;

/**
 * The message is under one of these keys, best first. `metadata.raw` is what OpenRouter got from the provider behind
 * it; `error` is text for xAI and Ollama; `message` is at the top for Mistral, Cerebras and vLLM; `detail` and `msg`
 * are FastAPI's.
 */
const MESSAGE_KEYS = ['metadata', 'raw', 'error', 'errors', 'message', 'detail', 'msg'];

function messageInText(text: string): string {
  try {
    const parsed: unknown = JSON.parse(text);
    return (typeof parsed === 'object' && messageIn(parsed)) || text;
  } catch {
    return text;
  }
}

function messageIn(value: unknown): string {
  if (typeof value === 'string') return messageInText(value);
  if (Array.isArray(value)) return value.map(messageIn).filter(Boolean).join('; ');
  if (!isMap(value)) return '';
  const providerMessage = MESSAGE_KEYS.map((key) => messageIn(value[key])).find(Boolean) ?? '';
  // FastAPI says apart which field it means.
  return providerMessage && Array.isArray(value.loc) ? `${value.loc.join('.')}: ${providerMessage}` : providerMessage;
}

/** `error` is a body as it came, or a value from a stream. A long text is cut between words, so no key is split. */
function providerMessageOf(error: unknown): string {
  const providerMessage = messageIn(error instanceof Error ? error.message : error);
  const title =
    isWebPage(providerMessage) && (pageTitleOf(providerMessage) ?? providerMessage.replace(/<[^<>]*>/g, ' '));
  const line = (title || providerMessage).replace(/\s+/g, ' ').trim();
  return line.length > MAX_MESSAGE_LENGTH
    ? `${line
        .slice(0, MAX_MESSAGE_LENGTH)
        .replace(/[!-~]*$/, '')
        .toWellFormed()}…`
    : line;
}

const labelOf = ({ providerId }: Endpoint) => PROVIDERS[providerId].label;

/** Whoever catches this failure knows what fills the context, and gives the advice. */
export const contextFull = (providerMessage: string, status?: number) =>
  new ModelFailure('context_full', `This does not fit the model's context. (${providerMessage})`, {
    providerMessage,
    status,
  });

function waitOf(headers: Headers, body: string): number | undefined {
  const after = headers.get('retry-after') ?? '';
  // Google puts the wait in the body.
  const [, delay = ''] = /"retryDelay":\s*"([\d.]+)s"/.exec(body) ?? [];
  const waits = [
    Number.parseFloat(headers.get('retry-after-ms') ?? ''),
    Number.parseFloat(after) * 1000,
    Date.parse(after) - Date.now(),
    Number.parseFloat(delay) * 1000,
  ];
  return waits.find((wait) => wait >= 0);
}

/** Any status but a success is a failure, a redirect too. */
export function httpFailure(endpoint: Endpoint, { status, statusText, headers }: Response, body: string): ModelFailure {
  if (status < 400) {
    // The request would carry the key along to wherever it leads.
    const advice = 'Set the base URL to the final address.';
    return new ModelFailure(
      'model_failed',
      `The model's address answered with a redirect, which is never followed. ${advice}`,
    );
  }
  const providerMessage = providerMessageOf(body) || statusText;
  const isFull = isContextFull(providerMessage) || body.includes('context_length_exceeded');
  if (status === 413 || ([400, 422, 500].includes(status) && isFull)) return contextFull(providerMessage, status);
  const advice =
    STATUS_ADVICE[status] ?? (status >= 500 ? 'had a server error. Try again later' : 'rejected the request');
  const isRetryable = ([408, 409, 429].includes(status) || status >= 500) && !body.includes('insufficient_quota');
  return new ModelFailure('model_failed', `${labelOf(endpoint)} ${advice}. (HTTP ${status}: ${providerMessage})`, {
    status,
    providerMessage,
    isRetryable,
    waitMs: waitOf(headers, body),
  });
}

/** A success can still have a body that is not what was asked for. */
export function notAnApi(endpoint: Endpoint, body: string): ModelFailure {
  const providerMessage = providerMessageOf(body);
  if (!isWebPage(body) && isContextFull(providerMessage)) return contextFull(providerMessage);
  const what = isWebPage(body) ? 'a web page, such as a sign-in page' : 'something that Dotdeck cannot read';
  const message = `${new URL(endpoint.baseUrl).host} answered with ${what}. Check the base URL and the network.`;
  return new ModelFailure('model_failed', providerMessage ? `${message} (${providerMessage})` : message, {
    providerMessage,
  });
}

/** The packages wrap what their `fetch` throws. */
function ownCauseOf(error: unknown): DotdeckError | undefined {
  if (error instanceof DotdeckError) return error;
  return error instanceof Error ? ownCauseOf(error.cause) : undefined;
}

/** The failure says what went wrong with a request, and what to do. */
export function toFailure(thrown: unknown, endpoint: Endpoint): DotdeckError {
  const own = ownCauseOf(thrown);
  if (own instanceof Unreachable) {
    const where = `${labelOf(endpoint)} cannot be reached at ${new URL(endpoint.baseUrl).host}`;
    const advice = own.mayPass ? ' Check the network, and that it is running.' : '';
    return new ModelFailure('offline', `${where}.${advice} (${own.message})`, { isRetryable: own.mayPass });
  }
  if (own) return own;
  if (thrown instanceof DOMException && thrown.name === 'TimeoutError')
    return new ModelFailure(
      'offline',
      `${labelOf(endpoint)} did not answer in time at ${new URL(endpoint.baseUrl).host}.`,
    );

  // What is left came in the middle of a stream. A package that could not read an event keeps it as `value`.
  const details: Record<string, unknown> = isMap(thrown) || thrown instanceof Error ? { ...thrown } : {};
  const inEvent = providerMessageOf(details.data) || providerMessageOf(details.value);
  if (!inEvent && 'value' in details) {
    const advice = 'If the base URL is a gateway, try the provider openai-compatible.';
    return new ModelFailure('model_failed', `The answer is not in ${labelOf(endpoint)}'s own format. ${advice}`);
  }
  const providerMessage = inEvent || providerMessageOf(thrown);
  if (isContextFull(providerMessage)) return contextFull(providerMessage);
  const isRetryable = details.isRetryable === true || /overloaded/i.test(providerMessage);
  return new ModelFailure('model_failed', `${labelOf(endpoint)} failed: ${providerMessage}`, {
    providerMessage,
    isRetryable,
  });
}
