import type { FetchLike } from '@modelcontextprotocol/sdk/shared/transport.js';
import { DotdeckError } from '../../shared/errors.ts';
import { isInTheClear } from '../network/addresses.ts';
import type { Network } from '../network/network.ts';
import { Unreachable } from '../network/unreachable.ts';
import { MAX_MESSAGE_BYTES, serverError, tooLargeError } from './errors.ts';
import type { HttpLaunch } from './launch.ts';

const EVENT_END = /\n\r?\n|\r\r/;

export const isEventStream = ({ headers }: Response) => /^text\/event-stream/i.test(headers.get('content-type') ?? '');

/** The size limit applies to a body or, in an event stream, to each event. */
function limitSize(response: Response, onTooLarge: (error: Error) => void): Response {
  if (!response.body) return response;
  const isEvents = isEventStream(response);
  let size = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      size += chunk.length;
      if (size > MAX_MESSAGE_BYTES) {
        onTooLarge(tooLargeError());
        throw tooLargeError();
      }
      if (isEvents && EVENT_END.test(Buffer.from(chunk).toString('latin1'))) size = 0;
      controller.enqueue(chunk);
    },
  });
  const limited = new Response(response.body.pipeThrough(limit), response);
  return Object.defineProperty(limited, 'url', { value: response.url });
}

/** Plain http is refused off loopback, except to the very address that the user's own files name. */
export function assertEncrypted(target: URL, { url, isUsersOwn }: HttpLaunch): void {
  if (isInTheClear(target) && !(isUsersOwn && target.origin === url.origin))
    throw serverError(`Its sign-in would go to ${target.host} unencrypted, so it was refused.`);
}

/**
 * Every request for one server goes through this fetch. It adds the configured headers, for the server's own origin
 * alone: given to the SDK, they would go to authorization servers too. Redirects are left to the SDK, which follows
 * them only within an origin.
 */
export function fetchFor(
  launch: HttpLaunch,
  network: Network,
  onTooLarge: (error: Error) => void = () => {},
): FetchLike {
  return async (address, init) => {
    const target = new URL(address);
    const headers = new Headers(target.origin === launch.url.origin ? launch.headers : {});
    for (const [name, value] of new Headers(init?.headers)) headers.set(name, value);
    try {
      return limitSize(await network.fetch(target, { ...init, headers }), onTooLarge);
    } catch (error) {
      if (!(error instanceof Unreachable)) throw error;
      throw new DotdeckError('unreachable', `It cannot be reached at ${target.origin}: ${error.message}.`);
    }
  };
}
