import { APICallError, RetryError } from 'ai';
import { PROVIDERS } from '../../../shared/providers.ts';
import { DotdeckError, messageOf } from '../../errors.ts';
import type { Endpoint } from './endpoint.ts';

const STATUS_ADVICE: Record<number, string> = {
  401: 'refused the key. Check the API key',
  403: 'refused the request. Check that the key may use this model',
  404: "does not know this model or address. Check the model's name and the base URL",
  429: 'is limiting requests. Wait a little, or check your quota',
};

export const CUT_SHORT = 'The connection closed before the answer was complete. Try again.';

// How Anthropic, OpenAI, Google and the common local servers each say it.
const CONTEXT_FULL =
  /prompt is too long|context[ _](length|window|size|limit)|maximum (context|prompt|number of tokens)|input token count|input is too long|too many tokens|request_too_large/i;

/**
 * Says what went wrong with a model call, and what to do. The code is `context_full`, `offline` or `model_failed`.
 * The message may hold what the provider echoed, so it needs redacting.
 */
export function toFailure(thrown: unknown, { providerId, baseUrl }: Endpoint): DotdeckError {
  const error = RetryError.isInstance(thrown) ? thrown.lastError : thrown;
  if (error instanceof DotdeckError) return error;
  const { label } = PROVIDERS[providerId];
  const detail = typeof error === 'object' && error && 'message' in error ? String(error.message) : messageOf(error);
  const failed = (message: string) => new DotdeckError('model_failed', message);
  const status = APICallError.isInstance(error) ? error.statusCode : undefined;

  if (status === 413 || (status !== 429 && CONTEXT_FULL.test(detail))) {
    return new DotdeckError(
      'context_full',
      `This does not fit the model's context, and cannot be made shorter. Shorten the message, or pick a larger model. (${detail})`,
    );
  }
  if (!APICallError.isInstance(error))
    return failed(/terminated|without a finish reason/i.test(detail) ? CUT_SHORT : `${label} failed: ${detail}`);
  if (status === undefined) {
    return new DotdeckError(
      'offline',
      `${label} cannot be reached at ${new URL(baseUrl).host}. Check the network, and that it is running. (${detail})`,
    );
  }
  if (status < 300) return failed(CUT_SHORT);
  const advice =
    STATUS_ADVICE[status] ?? (status >= 500 ? 'has a fault on its side. Try again later' : 'rejected the request');
  return failed(`${label} ${advice}. (HTTP ${status}: ${detail})`);
}
