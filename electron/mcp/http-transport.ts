// The SDK's Streamable HTTP transport runs over a fetch that sends tokens and repairs replies. Without the repair, the
// SDK leaves a request waiting when the reply to its POST holds no answer that it can read.

import { setTimeout as delay } from 'node:timers/promises';
import { extractWWWAuthenticateParams } from '@modelcontextprotocol/sdk/client/auth.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { FetchLike } from '@modelcontextprotocol/sdk/shared/transport.js';
import { ErrorCode } from '@modelcontextprotocol/sdk/types.js';
import { isMap } from '../formats/values.ts';
import { type Challenge, SignInNeeded, serverError } from './errors.ts';
import { fetchFor, isEventStream } from './http-fetch.ts';
import { parseMessages } from './json-rpc.ts';
import type { HttpLaunch } from './launch.ts';
import { loadAccount, renewTokens } from './oauth.ts';
import { requestToken } from './oauth-client-credentials.ts';
import type { ServerTransport, TransportContext } from './transport.ts';

const TERMINATE_MS = 500;
const NO_ANSWER = {
  code: ErrorCode.ConnectionClosed,
  message: 'Its reply ended with no answer in it. The request may still have been carried out.',
};

/** The reply to an HTTP request owes an answer if that request carried a JSON-RPC request. */
class Reply {
  #owedId: unknown;

  constructor(sent: RequestInit['body']) {
    const message: unknown = typeof sent === 'string' ? JSON.parse(sent) : undefined;
    this.#owedId = isMap(message) && message.method ? message.id : undefined;
  }

  /** The text is a body, or an event's data. */
  read(text: string): object[] {
    return parseMessages(text).map((message) => {
      if ('method' in message) return message;
      // An error has no ID when the server could not read the request.
      const answer = { id: this.#owedId, ...message };
      if (String(answer.id) === String(this.#owedId)) this.#owedId = undefined;
      return answer;
    });
  }

  /** An error takes the place of the answer, if that has not come. `data` is what came instead. */
  end(data?: string): object[] {
    return this.#owedId === undefined ? [] : [{ jsonrpc: '2.0', id: this.#owedId, error: { ...NO_ANSWER, data } }];
  }
}

function repairBody(reply: Reply): TransformStream<string, string> {
  let body = '';
  return new TransformStream({
    transform(chunk) {
      body += chunk;
    },
    flush: (controller) => controller.enqueue(JSON.stringify([...reply.read(body), ...reply.end(body)])),
  });
}

function repairEvents(reply: Reply): TransformStream<string, string> {
  let [unfinished, endsInReturn] = ['', false];
  let data: string[] = [];
  /** The SDK asks for the rest of a stream whose events have IDs. */
  let isResumable = false;
  const write = (messages: object[]) => messages.map((message) => `data: ${JSON.stringify(message)}\n\n`).join('');

  /** An event's data may take several lines, so it is held until the blank line that ends the event. */
  function take(line: string): string {
    isResumable ||= /^id: ?\S/.test(line);
    if (line.startsWith('data:')) data.push(line.slice('data:'.length));
    if (line) return line.startsWith('data:') ? '' : `${line}\n`;
    const event = write(reply.read(data.join('\n'))) || (data.length > 0 ? 'data:\n\n' : '\n');
    data = [];
    return event;
  }

  return new TransformStream({
    transform(chunk, controller) {
      const lines = (endsInReturn ? chunk.replace(/^\n/, '') : chunk).split(/\r\n?|\n/);
      endsInReturn = chunk.endsWith('\r');
      lines[0] = unfinished + lines[0];
      unfinished = lines.pop() ?? '';
      controller.enqueue(lines.map(take).join(''));
    },
    flush(controller) {
      // Some servers leave out the last blank line.
      if (unfinished) take(unfinished);
      controller.enqueue(write([...reply.read(data.join('\n')), ...(isResumable ? [] : reply.end())]));
    },
  });
}

/** The response may hold JSON or a stream of events. `sent` is the body of the request. */
function repairResponse(response: Response, sent: RequestInit['body']): Response {
  if (!response.ok || !response.body) return response;
  const repairing = (isEventStream(response) ? repairEvents : repairBody)(new Reply(sent));
  const body = response.body.pipeThrough(new TextDecoderStream()).pipeThrough(repairing);
  return new Response(body.pipeThrough(new TextEncoderStream()), response);
}

interface Tokens {
  current(): string | undefined;
  /** Renewal tries to replace a token that was refused. */
  renew(refused: string | undefined, challenge: Challenge): Promise<void>;
  /** The error is reported when renewal did not help. */
  failure(refused: string | undefined, challenge: Challenge): Error;
}

const NO_TOKENS: Tokens = {
  current: () => undefined,
  renew: async () => {},
  failure: (_refused, { lacksScope }) =>
    serverError(`It refused its Authorization header (HTTP ${lacksScope ? 403 : 401}).`),
};

function userTokens(launch: HttpLaunch, context: TransportContext): Tokens {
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

/** A client can get a new token at any time, so its tokens are not saved. */
function clientTokens(launch: HttpLaunch, { environment }: TransportContext): Tokens {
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
      serverError(
        lacksScope
          ? `It needs a scope that its client's token lacks${scope ? `: ${scope}` : ''}.`
          : 'It refused the token that was issued for its client credentials.',
      ),
  };
}

/**
 * Dotdeck sends and renews tokens itself. Given a provider, the SDK's transport would also register and sign in
 * unasked.
 */
function withToken(send: FetchLike, launch: HttpLaunch, context: TransportContext): FetchLike {
  const hasOwnLogin = new Headers(launch.headers).has('authorization');
  const tokens = hasOwnLogin ? NO_TOKENS : (launch.oauth.grantType ? clientTokens : userTokens)(launch, context);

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
      // Another request may have renewed the token meanwhile.
      if (token === tokens.current()) await tokens.renew(token, challenge);
      if (tokens.current() && (tokens.current() !== token || !challenge.lacksScope))
        return attempt(address, init, false);
    }
    throw tokens.failure(token, challenge);
  }
  return (address, init) => attempt(address, init, true);
}

export function openHttpTransport(launch: HttpLaunch, context: TransportContext): ServerTransport {
  const send = withToken(fetchFor(launch, context.environment.network, context.onLost), launch, context);
  const fetch: FetchLike = async (address, init) => repairResponse(await send(address, init), init?.body);
  const transport = new StreamableHTTPClientTransport(launch.url, { fetch });
  return {
    transport,
    async end() {
      await Promise.race([
        transport.terminateSession().catch(() => {}),
        delay(TERMINATE_MS, undefined, { ref: false }),
      ]);
      await transport.close();
    },
  };
}
