import { setTimeout as delay } from 'node:timers/promises';
import { extractWWWAuthenticateParams } from '@modelcontextprotocol/sdk/client/auth.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { FetchLike } from '@modelcontextprotocol/sdk/shared/transport.js';
import { SignInNeeded, serverFailure } from './failures.ts';
import { fetchFor } from './http-fetch.ts';
import type { HttpLaunch } from './launch.ts';
import type { Link, LinkContext } from './link.ts';
import { tidyResponse } from './messages.ts';
import { loadAccount, renewTokens } from './oauth.ts';

const GOODBYE_MS = 500;

/** Sends the saved token and renews it. Given a provider, the SDK's transport would also register and sign in unasked. */
function withToken(send: FetchLike, launch: HttpLaunch, context: LinkContext): FetchLike {
  const hasOwnLogin = new Headers(launch.headers).has('authorization');
  const currentToken = () => (hasOwnLogin ? undefined : loadAccount(launch, context)?.tokens?.access_token);

  async function attempt(...[address, init, mayRenew]: [...Parameters<FetchLike>, boolean]): Promise<Response> {
    const token = new URL(address).origin === launch.url.origin ? currentToken() : undefined;
    const headers = new Headers(init?.headers);
    if (token) headers.set('authorization', `Bearer ${token}`);
    const response = await send(address, { ...init, headers });
    const { error, ...challenge } = extractWWWAuthenticateParams(response);
    const lacksScope = response.status === 403 && error === 'insufficient_scope';
    if (response.status !== 401 && !lacksScope) return response;

    await response.body?.cancel();
    if (hasOwnLogin) throw serverFailure(`It refused its Authorization header (HTTP ${response.status}).`);
    if (lacksScope) throw new SignInNeeded('It needs more permissions than you gave it. Sign in again.', challenge);
    if (token && mayRenew) {
      if (token === currentToken()) await renewTokens(launch, context);
      if (currentToken()) return attempt(address, init, false);
    }
    throw new SignInNeeded(token ? 'Its sign-in has expired. Sign in again.' : 'It needs you to sign in.', challenge);
  }
  return (address, init) => attempt(address, init, true);
}

export function openHttpLink(launch: HttpLaunch, context: LinkContext): Link {
  const send = withToken(fetchFor(launch, context.onLost), launch, context);
  const fetch: FetchLike = async (address, init) => tidyResponse(await send(address, init));
  const transport = new StreamableHTTPClientTransport(launch.url, { fetch });
  return {
    transport,
    async end() {
      await Promise.race([transport.terminateSession().catch(() => {}), delay(GOODBYE_MS, undefined, { ref: false })]);
      await transport.close();
    },
  };
}
