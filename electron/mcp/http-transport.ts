import { setTimeout as delay } from 'node:timers/promises';
import { extractWWWAuthenticateParams } from '@modelcontextprotocol/sdk/client/auth.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { FetchLike } from '@modelcontextprotocol/sdk/shared/transport.js';
import { type Challenge, SignInNeeded, serverFailure } from './errors.ts';
import { fetchFor } from './http-fetch.ts';
import { tidyResponse } from './http-replies.ts';
import type { HttpLaunch } from './launch.ts';
import { loadAccount, renewTokens } from './oauth.ts';
import { requestToken } from './oauth-client-credentials.ts';
import type { Link, LinkContext } from './transport.ts';

const GOODBYE_MS = 500;

interface Tokens {
  current(): string | undefined;
  /** Tries to replace a token that was refused. */
  renew(refused: string | undefined, challenge: Challenge): Promise<void>;
  /** What to report when that did not help. */
  failure(refused: string | undefined, challenge: Challenge): Error;
}

const NO_TOKENS: Tokens = {
  current: () => undefined,
  renew: async () => {},
  failure: (_refused, { lacksScope }) =>
    serverFailure(`It refused its Authorization header (HTTP ${lacksScope ? 403 : 401}).`),
};

function usersTokens(launch: HttpLaunch, context: LinkContext): Tokens {
  return {
    current: () => loadAccount(launch, context)?.tokens?.access_token,
    async renew(refused, { lacksScope }) {
      if (refused && !lacksScope) await renewTokens(launch, context);
    },
    failure(refused, challenge) {
      if (challenge.lacksScope)
        return new SignInNeeded('It needs more permissions than you gave it. Sign in again.', challenge);
      return new SignInNeeded(
        refused ? 'Its sign-in has expired. Sign in again.' : 'It needs you to sign in.',
        challenge,
      );
    },
  };
}

/** A new one can be had at any time, so these are not saved. */
function clientsTokens(launch: HttpLaunch, { environment }: LinkContext): Tokens {
  const scopes = new Set<string>();
  let token: string | undefined;
  let request: Promise<string> | undefined;
  return {
    current: () => token,
    async renew(_refused, challenge) {
      for (const scope of challenge.scope?.split(' ') ?? []) scopes.add(scope);
      request ??= requestToken(launch, { ...challenge, scope: [...scopes].join(' ') }, environment);
      token = await request.finally(() => {
        request = undefined;
      });
    },
    failure: (_refused, { lacksScope, scope }) =>
      serverFailure(
        lacksScope
          ? `It needs a scope that its client's token lacks${scope ? `: ${scope}` : ''}.`
          : 'It refused the token that its client credentials gave.',
      ),
  };
}

/** Sends a token and renews it. Given a provider, the SDK's transport would also register and sign in unasked. */
function withToken(send: FetchLike, launch: HttpLaunch, context: LinkContext): FetchLike {
  const hasOwnLogin = new Headers(launch.headers).has('authorization');
  const tokens = hasOwnLogin ? NO_TOKENS : (launch.oauth.grantType ? clientsTokens : usersTokens)(launch, context);

  async function attempt(...[address, init, mayRenew]: [...Parameters<FetchLike>, boolean]): Promise<Response> {
    const token = new URL(address).origin === launch.url.origin ? tokens.current() : undefined;
    const headers = new Headers(init?.headers);
    if (token) headers.set('authorization', `Bearer ${token}`);
    const response = await send(address, { ...init, headers });
    const { error, ...named } = extractWWWAuthenticateParams(response);
    const challenge = { ...named, lacksScope: response.status === 403 && error === 'insufficient_scope' };
    if (response.status !== 401 && !challenge.lacksScope) return response;

    await response.body?.cancel();
    if (mayRenew) {
      // Another request may have renewed it meanwhile.
      if (token === tokens.current()) await tokens.renew(token, challenge);
      if (tokens.current() && (tokens.current() !== token || !challenge.lacksScope))
        return attempt(address, init, false);
    }
    throw tokens.failure(token, challenge);
  }
  return (address, init) => attempt(address, init, true);
}

export function openHttpLink(launch: HttpLaunch, context: LinkContext): Link {
  const send = withToken(fetchFor(launch, context.environment.network, context.onLost), launch, context);
  const fetch: FetchLike = async (address, init) => tidyResponse(await send(address, init), init?.body);
  const transport = new StreamableHTTPClientTransport(launch.url, { fetch });
  return {
    transport,
    async end() {
      await Promise.race([transport.terminateSession().catch(() => {}), delay(GOODBYE_MS, undefined, { ref: false })]);
      await transport.close();
    },
  };
}
