import timers from 'node:timers/promises';
import { ModelFailure } from './failures.ts';

const ATTEMPTS = 3;
const FIRST_WAIT_MS = 2000;
const MAX_WAIT_MS = 5 * 60_000;

function formatWait(ms: number): string {
  const seconds = Math.max(1, Math.round(ms / 1000));
  if (seconds < 120) return `${seconds} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${Math.round(seconds / 3600)} h`;
}

/**
 * A request is tried again after a failure that may pass, unless the caller has a remedy for it. The AI SDK's own
 * retries would wait without telling anyone.
 */
export async function withRetries<T>(
  request: () => Promise<T>,
  signal: AbortSignal,
  notify: (notice: string) => void,
  hasRemedy = (_error: ModelFailure) => false,
): Promise<T> {
  for (let attempt = 1; ; attempt += 1) {
    try {
      return await request();
    } catch (error) {
      if (!(error instanceof ModelFailure && error.details.isRetryable) || attempt === ATTEMPTS || hasRemedy(error))
        throw error;
      const { waitMs = FIRST_WAIT_MS * 2 ** (attempt - 1) } = error.details;
      if (waitMs > MAX_WAIT_MS)
        throw new ModelFailure(error.code, `${error.message} It asks for a wait of ${formatWait(waitMs)}.`);
      const [cause] = error.message.split(/\. /, 1);
      notify(`${cause}. Waiting ${formatWait(waitMs)} before attempt ${attempt + 1} of ${ATTEMPTS}.`);
      await timers.setTimeout(waitMs, undefined, { signal });
    }
  }
}
