// The user signs in to a server with OAuth in a browser. The tokens are kept in the vault, and renewed from there.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { auth, type OAuthClientProvider, type OAuthDiscoveryState } from '@modelcontextprotocol/sdk/client/auth.js';
import { OAuthError } from '@modelcontextprotocol/sdk/server/auth/errors.js';
import type { OAuthClientInformationMixed, OAuthTokens } from '@modelcontextprotocol/sdk/shared/auth.js';
import type { FetchLike } from '@modelcontextprotocol/sdk/shared/transport.js';
import { DotdeckError, systemCode } from '../../shared/errors.ts';
import { tryParseJson } from '../../shared/json.ts';
import { unlessAborted } from '../base/abort.ts';
import { isHttpUrl } from '../formats/variables.ts';
import type { Environment } from '../secrets/environment.ts';
import { type Challenge, serverError } from './errors.ts';
import { assertEncrypted, fetchFor } from './http-fetch.ts';
import { withoutNulls } from './json-rpc.ts';
import type { HttpLaunch } from './launch.ts';
import { readError } from './sdk-errors.ts';
import type { McpServices } from './services.ts';

/** The vault holds one account for each server that the user has signed in to. */
interface Account {
  redirectUrl: string;
  /** The sign-in asked for these scopes. */
  scope?: string;
  client?: OAuthClientInformationMixed;
  discovery?: OAuthDiscoveryState;
  tokens?: OAuthTokens;
}

const REQUEST_LIMIT_MS = 30_000;
const SIGN_IN_LIMIT_MS = 5 * 60_000;
const PLAIN_TEXT = { 'content-type': 'text/plain; charset=utf-8', connection: 'close' };

function hideSecrets({ tokens, client }: Account, { environment }: McpServices): void {
  for (const secret of [tokens?.access_token, tokens?.refresh_token, tokens?.id_token, client?.client_secret])
    environment.redactor.add(secret ?? '');
}

export function loadAccount(launch: HttpLaunch, services: McpServices): Account | undefined {
  const saved = services.vault.get(launch.account);
  const account: Account | undefined = saved ? JSON.parse(saved) : undefined;
  if (account) hideSecrets(account, services);
  return account;
}

/** The SDK refuses a token or metadata that has null for a field that is not set. */
async function repairOAuthResponse(response: Response): Promise<Response> {
  const body = response.ok ? tryParseJson(await response.clone().text()) : undefined;
  return body === undefined ? response : new Response(JSON.stringify(withoutNulls(body, 1)), response);
}

export function authorizationFetch(launch: HttpLaunch, environment: Environment, signal?: AbortSignal): FetchLike {
  const send = fetchFor(launch, environment.network);
  return async (address, init) => {
    assertEncrypted(new URL(address), launch);
    // A refusal may quote the request, where the client's secret stands encoded.
    environment.redactor.add(new Headers(init?.headers).get('authorization')?.replace(/^Basic /, '') ?? '');
    const limit = AbortSignal.timeout(REQUEST_LIMIT_MS);
    return repairOAuthResponse(
      await send(address, { ...init, signal: signal ? AbortSignal.any([signal, limit]) : limit }),
    );
  };
}

/** The settings may name a client. Its secret stays where the settings have it, and is never saved with the tokens. */
export function configuredClient({ oauth }: HttpLaunch): OAuthClientInformationMixed | undefined {
  return oauth.clientId ? { client_id: oauth.clientId, client_secret: oauth.clientSecret } : undefined;
}

/** A server names its own authorization server. `issuer` keeps it from naming one that should not get the credentials. */
export function assertIssuer({ authorizationServerUrl: named }: OAuthDiscoveryState, { oauth }: HttpLaunch): void {
  const plain = (address: string) => URL.parse(address)?.href.replace(/\/$/, '');
  if (oauth.issuer && plain(oauth.issuer) !== plain(named))
    throw serverError(`It names the authorization server ${named}, but its "issuer" is ${oauth.issuer}.`);
}

/** An OAuth error often has a code and no message. */
export function describeOAuthError(error: unknown): string {
  if (error instanceof OAuthError) return [error.errorCode, error.message].filter(Boolean).join(': ');
  return readError(error).message;
}

function explainSignIn(error: unknown, isRegistering: boolean): DotdeckError {
  if (error instanceof DotdeckError) return error;
  const advice = isRegistering
    ? '\nIf its provider requires you to register an app, give that app\'s "clientId", "clientSecret" and "callbackPort" under "oauth" in mcp.json.'
    : '';
  return serverError(`Its sign-in failed: ${describeOAuthError(error)}${advice}`);
}

/** Scopes in the settings take the place of those that the server asks for, until it says that they fall short. */
function scopeFor(
  launch: HttpLaunch,
  { scope: wanted, lacksScope }: Challenge,
  services: McpServices,
): string | undefined {
  const { scope: configured } = launch.oauth;
  if (configured && !lacksScope) return configured;
  // Asking for more must not lose what was already given.
  const scopes = [configured, loadAccount(launch, services)?.scope, wanted].flatMap((each) => each?.split(' ') ?? []);
  return wanted ? [...new Set(scopes)].join(' ') : configured;
}

/** The provider lets the SDK read and fill in `account`. It opens no page and registers no client. */
function providerFor(launch: HttpLaunch, account: Account, services: McpServices) {
  let verifier = '';
  const remember = (more: Partial<Account>) => hideSecrets(Object.assign(account, more), services);
  const provider: OAuthClientProvider = {
    redirectUrl: account.redirectUrl,
    clientMetadata: {
      client_name: 'Dotdeck',
      redirect_uris: [account.redirectUrl],
      grant_types: ['authorization_code', 'refresh_token'],
      response_types: ['code'],
      token_endpoint_auth_method: 'none',
    },
    clientInformation: () => configuredClient(launch) ?? account.client,
    tokens: () => account.tokens,
    saveTokens: (tokens) => remember({ tokens }),
    discoveryState: () => account.discovery,
    saveDiscoveryState(discovery) {
      assertIssuer(discovery, launch);
      remember({ discovery });
    },
    codeVerifier: () => verifier,
    saveCodeVerifier(next) {
      verifier = next;
    },
    redirectToAuthorization() {},
  };
  return { provider, remember };
}

async function renew(launch: HttpLaunch, services: McpServices): Promise<void> {
  const account = loadAccount(launch, services);
  if (!account) return;
  const before = services.vault.get(launch.account);
  const { provider, remember } = providerFor(launch, account, services);
  // The SDK calls this when the token or the client was refused for good. A passing failure keeps the account.
  provider.invalidateCredentials = () => remember({ tokens: undefined });
  if (account.tokens?.refresh_token)
    await auth(provider, { serverUrl: launch.url, fetchFn: authorizationFetch(launch, services.environment) });
  else account.tokens = undefined;
  // The user may have signed out meanwhile.
  if (services.vault.get(launch.account) === before)
    services.vault.set(launch.account, account.tokens ? JSON.stringify(account) : null);
}

/** A refresh token may work only once, so all workspaces share one renewal. */
const renewals = new Map<string, Promise<void>>();

export function renewTokens(launch: HttpLaunch, services: McpServices): Promise<void> {
  const renewal =
    renewals.get(launch.account) ?? renew(launch, services).finally(() => renewals.delete(launch.account));
  renewals.set(launch.account, renewal);
  return renewal;
}

/**
 * A listener on loopback waits for the browser to come back from a sign-in page with the right `state`. Without an
 * `address`, it takes any free port.
 */
async function listenForCallback(signal: AbortSignal, limitMs: number, address?: string) {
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
      code ? answer.resolve(code) : answer.reject(serverError(`Its sign-in was refused: ${refusal}`)),
    );
  });
  const fixed = address === undefined ? undefined : new URL(address);
  const port = fixed ? Number(fixed.port || 80) : 0;
  await once(server.listen(port, fixed?.hostname === '[::1]' ? '::1' : '127.0.0.1'), 'listening').catch((error) => {
    if (systemCode(error) !== 'EADDRINUSE') throw error;
    throw serverError(`Its sign-in needs port ${port}, which another program or sign-in is using.`);
  });
  // A sign-in that is started again needs the same port at once.
  signal.addEventListener('abort', () => server.close());
  const timer = setTimeout(() => answer.reject(serverError('Its sign-in was not finished in time.')), limitMs);
  const code = unlessAborted(answer.promise, signal);
  // The sign-in can fail before anyone waits for its code.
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

/**
 * A sign-in registers a client unless the settings name one, shows the page, waits for its answer and saves the tokens.
 */
export async function signIn(
  launch: HttpLaunch,
  challenge: Challenge,
  services: McpServices,
  signal: AbortSignal,
): Promise<void> {
  const { openBrowser } = services;
  if (!openBrowser) throw new DotdeckError('needs_sign_in', 'It needs you to sign in, from a terminal or the app.');
  const [{ resourceMetadataUrl }, scope] = [challenge, scopeFor(launch, challenge, services)];
  const callback = await listenForCallback(signal, SIGN_IN_LIMIT_MS, launch.oauth.redirectUri);
  const account: Account = { redirectUrl: callback.url };
  const { provider, remember } = providerFor(launch, account, services);
  try {
    provider.state = () => callback.state;
    if (!launch.oauth.clientId) provider.saveClientInformation = (client) => remember({ client });
    provider.redirectToAuthorization = (page) => {
      if (!isHttpUrl(page.href)) throw serverError('Its sign-in page is not an http:// or https:// address.');
      assertEncrypted(page, launch);
      account.scope = page.searchParams.get('scope') ?? undefined;
      return openBrowser(page.href);
    };
    const options = {
      serverUrl: launch.url,
      resourceMetadataUrl,
      scope,
      fetchFn: authorizationFetch(launch, services.environment, signal),
    };
    await auth(provider, options);
    await auth(provider, { ...options, authorizationCode: await callback.code });
    signal.throwIfAborted();
    services.vault.set(launch.account, JSON.stringify(account));
  } catch (error) {
    throw explainSignIn(error, Boolean(account.discovery) && !provider.clientInformation());
  } finally {
    callback.close();
  }
}
