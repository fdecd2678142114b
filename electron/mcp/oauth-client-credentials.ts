// The client credentials grant is for a client that acts for itself. It needs no person, so it works in a scheduled
// task too.

import { createPrivateKey, type KeyObject } from 'node:crypto';
import { statSync } from 'node:fs';
import { auth, type OAuthClientProvider, type OAuthDiscoveryState } from '@modelcontextprotocol/sdk/client/auth.js';
import { createPrivateKeyJwtAuth } from '@modelcontextprotocol/sdk/client/auth-extensions.js';
import { DotdeckError } from '../../shared/errors.ts';
import { readUnlessDatabase } from '../fs/database-files.ts';
import type { Environment } from '../secrets/environment.ts';
import type { Redactor } from '../secrets/redactor.ts';
import { type Challenge, serverError } from './errors.ts';
import type { HttpLaunch } from './launch.ts';
import { assertIssuer, authorizationFetch, configuredClient, describeOAuthError } from './oauth.ts';

const MAX_KEY_BYTES = 64 * 1024;
/** The algorithm follows from a key's curve or, where it has none, from its type. */
const ALGORITHMS: Record<string, string> = {
  rsa: 'RS256',
  prime256v1: 'ES256',
  secp384r1: 'ES384',
  secp521r1: 'ES512',
  ed25519: 'EdDSA',
};

function readKeyFile(file: string): Buffer {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw serverError(`Its "privateKeyFile", ${file}, is not a file.`);
  if (stats.size > MAX_KEY_BYTES) throw serverError(`Its "privateKeyFile", ${file}, is too large to be a key.`);
  return readUnlessDatabase(file);
}

function parseKey(pem: string): KeyObject {
  try {
    // A key that was put on one line, to fit a variable, has `\n` for its line breaks.
    return createPrivateKey(pem.replaceAll('\\n', '\n').replace(/^[ \t]+/gm, ''));
  } catch {
    throw serverError('Its private key cannot be read. It must be in PEM form, in UTF-8, and have no passphrase.');
  }
}

function jwtAuthentication({ oauth }: HttpLaunch, redactor: Redactor): OAuthClientProvider['addClientAuthentication'] {
  const { clientId = '', privateKey, privateKeyFile, signingAlgorithm } = oauth;
  const pem = privateKeyFile ? new TextDecoder().decode(readKeyFile(privateKeyFile)) : privateKey;
  if (!pem) return undefined;
  const key = parseKey(pem);
  redactor.add(pem);
  const usual = ALGORITHMS[key.asymmetricKeyDetails?.namedCurve ?? key.asymmetricKeyType ?? ''];
  if (!usual) throw serverError('Its private key must be an RSA, P-256, P-384, P-521 or Ed25519 key.');
  const [alg, jwk] = [signingAlgorithm ?? usual, { ...key.export({ format: 'jwk' }) }];
  const sign = createPrivateKeyJwtAuth({ issuer: clientId, subject: clientId, privateKey: jwk, alg });
  return async (headers, params, url, metadata) => {
    await sign(headers, params, url, metadata);
    redactor.add(params.get('client_assertion') ?? '');
  };
}

/**
 * A JWT is made out to the issuer that the metadata names. If that were another server, the JWT could be used there.
 */
function assertOwnMetadata({ authorizationServerUrl, authorizationServerMetadata }: OAuthDiscoveryState): void {
  const { issuer = authorizationServerUrl } = authorizationServerMetadata ?? {};
  if (URL.parse(issuer)?.origin !== new URL(authorizationServerUrl).origin)
    throw serverError(`Its authorization server ${authorizationServerUrl} claims to be ${issuer}, so it was refused.`);
}

export async function requestToken(
  launch: HttpLaunch,
  challenge: Challenge,
  environment: Environment,
): Promise<string> {
  const { redactor } = environment;
  const { resourceMetadataUrl } = challenge;
  const scope = launch.oauth.scope ?? challenge.scope;
  let token = '';
  try {
    const addClientAuthentication = jwtAuthentication(launch, redactor);
    const provider: OAuthClientProvider = {
      redirectUrl: undefined,
      clientMetadata: { redirect_uris: [] },
      clientInformation: () => configuredClient(launch),
      addClientAuthentication,
      prepareTokenRequest: () => new URLSearchParams({ grant_type: 'client_credentials', ...(scope && { scope }) }),
      saveDiscoveryState(discovery) {
        assertIssuer(discovery, launch);
        if (addClientAuthentication) assertOwnMetadata(discovery);
      },
      tokens: () => undefined,
      saveTokens({ access_token }) {
        token = access_token;
        redactor.add(token);
      },
      codeVerifier: () => '',
      saveCodeVerifier() {},
      redirectToAuthorization() {},
    };
    await auth(provider, {
      serverUrl: launch.url,
      resourceMetadataUrl,
      fetchFn: authorizationFetch(launch, environment),
    });
  } catch (error) {
    if (error instanceof DotdeckError) throw error;
    throw serverError(`No token was issued for its client credentials: ${describeOAuthError(error)}`);
  }
  return token;
}
