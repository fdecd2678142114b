import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { systemCode } from '../../shared/errors.ts';
import { unlessAborted } from '../base/abort.ts';
import { serverFailure } from './errors.ts';

const PLAIN_TEXT = { 'content-type': 'text/plain; charset=utf-8', connection: 'close' };

/** Waits on loopback for the browser to come back from a sign-in page with the right `state`. Without an `address`, any port serves. */
export async function listenForCallback(signal: AbortSignal, limitMs: number, address?: string) {
  const state = randomUUID();
  const answer = Promise.withResolvers<string>();
  const server = createServer((request, response) => {
    const query = new URLSearchParams(request.url?.replace(/^[^?]*/, ''));
    if (query.get('state') !== state) {
      response.writeHead(400, PLAIN_TEXT).end('Dotdeck did not ask for this sign-in.');
      return;
    }
    const code = query.get('code');
    const refusal = query.get('error_description') ?? query.get('error') ?? 'no code was given';
    response.writeHead(200, PLAIN_TEXT).end(`${code ? 'Done' : 'The sign-in failed'}. You can go back to Dotdeck.`);
    response.on('close', () =>
      code ? answer.resolve(code) : answer.reject(serverFailure(`Its sign-in was refused: ${refusal}`)),
    );
  });
  const fixed = address === undefined ? undefined : new URL(address);
  const port = fixed ? Number(fixed.port || 80) : 0;
  await once(server.listen(port, fixed?.hostname === '[::1]' ? '::1' : '127.0.0.1'), 'listening').catch((error) => {
    if (systemCode(error) !== 'EADDRINUSE') throw error;
    throw serverFailure(`Its sign-in comes back to port ${port}, which another program or sign-in is using.`);
  });
  // A sign-in that is begun again needs the same port at once.
  signal.addEventListener('abort', () => server.close());
  const timer = setTimeout(() => answer.reject(serverFailure('Its sign-in was not finished in time.')), limitMs);
  const code = unlessAborted(answer.promise, signal);
  // It can fail before anyone waits for it.
  code.catch(() => {});
  return {
    url: address ?? `http://127.0.0.1:${(server.address() as AddressInfo).port}/callback`,
    state,
    code,
    close() {
      clearTimeout(timer);
      server.close().closeAllConnections();
    },
  };
}
