import type { OAuthSettings } from '../../../shared/manifest.ts';
import { quote } from '../../base/diagnostics.ts';
import type { Fields } from '../../formats/fields.ts';
import { fold } from '../../formats/names.ts';
import { isMap } from '../../formats/values.ts';
import { couldBeHttpUrl } from '../../formats/variables.ts';

export const OAUTH_KEYS = [
  'clientId',
  'clientSecret',
  'privateKey',
  'privateKeyFile',
  'signingAlgorithm',
  'grantType',
  'scope',
  'scopes',
  'issuer',
  'callbackPort',
  'redirectUri',
];
const LOOPBACK_ADDRESS = /^http:\/\/(?:localhost|127\.0\.0\.1|\[::1\]):[1-9]\d*(?:\/[^#\s]*)?$/i;
const SIGNING_ALGORITHM = /^[REP]S(?:256|384|512)$|^EdDSA$/;

function readRedirect(oauth: Fields, name: string): string | undefined {
  const port = oauth.wholeNumber('callbackPort', 1, 65_535);
  const written = oauth.text('redirectUri');
  const isUsable = written !== undefined && LOOPBACK_ADDRESS.test(written) && URL.canParse(written);
  if (written && !isUsable) {
    const message = `Dotdeck ignores the "redirectUri" of server ${name}. It can only listen at an address such as http://localhost:8080/callback.`;
    oauth.report.add('warning', 'unknown_field', message, oauth.find('redirectUri'));
  }
  if (isUsable && port && Number(new URL(written).port || 80) !== port) {
    const message = `The "redirectUri" and the "callbackPort" of server ${name} name different ports. Keep one.`;
    oauth.fail('conflicting_fields', message, oauth.find('callbackPort'));
  }
  // This is the address that servers' guides tell people to register for a port.
  return isUsable ? written : port ? `http://localhost:${port}/callback` : undefined;
}

function checkClient(settings: OAuthSettings, oauth: Fields, name: string): void {
  const { clientId, clientSecret, privateKey, privateKeyFile, signingAlgorithm, grantType, issuer } = settings;
  const proofs = [clientSecret, privateKey, privateKeyFile].filter(Boolean).length;
  const choice = '"clientSecret", "privateKey" or "privateKeyFile"';
  const owner = `The "oauth" of server ${name}`;
  if ((proofs > 0 || grantType) && !clientId) oauth.fail('missing_field', `${owner} needs a "clientId". Add it.`);
  if (grantType && proofs === 0) oauth.fail('missing_field', `${owner} needs ${choice} for client credentials.`);
  if (proofs > 1) oauth.fail('conflicting_fields', `${owner} takes only one of ${choice}. Keep one.`);
  if ((privateKey || privateKeyFile) && !grantType)
    oauth.fail('missing_field', `${owner} has a private key, which needs "grantType": "client_credentials".`);
  const [algorithmField, issuerField] = [oauth.find('signingAlgorithm'), oauth.find('issuer')];
  if (algorithmField && signingAlgorithm && !SIGNING_ALGORITHM.test(signingAlgorithm))
    oauth.reject(algorithmField, 'an algorithm such as RS256, PS256, ES256 or EdDSA');
  if (issuerField && issuer && !couldBeHttpUrl(issuer)) oauth.reject(issuerField, 'an http:// or https:// address');
}

/** The result is undefined when the server sets nothing that Dotdeck uses, so that its approval still holds. */
export function readOAuth(server: Fields, name: string, enabled: boolean): OAuthSettings | undefined {
  const field = server.find('oauth');
  // Other tools switch their sign-in on or off here. Dotdeck signs in only when asked to.
  if (!field || (!isMap(field.value) && /^(?:true|false)$/i.test(String(field.value)))) return undefined;
  const oauth = server.nested(field);
  for (const { field: other, suggestion } of oauth.unknown(OAUTH_KEYS)) {
    const message = `Dotdeck ignores the key ${quote(other.key)} in the "oauth" of server ${name}.`;
    if (!suggestion) server.report.add('info', 'unknown_field', message, other);
  }
  const grant = oauth.find('grantType');
  const grantType = fold(oauth.text('grantType') ?? 'authorization_code');
  if (grant && grantType !== 'clientcredentials' && grantType !== 'authorizationcode')
    oauth.reject(grant, '"authorization_code" or "client_credentials"');
  const settings: OAuthSettings = {
    clientId: oauth.text('clientId'),
    clientSecret: oauth.text('clientSecret'),
    privateKey: oauth.text('privateKey'),
    privateKeyFile: oauth.text('privateKeyFile'),
    signingAlgorithm: oauth.text('signingAlgorithm'),
    grantType: grantType === 'clientcredentials' ? 'client_credentials' : undefined,
    scope: oauth.list('scope', 'scopes')?.join(' ').trim().replace(/\s+/g, ' '),
    issuer: oauth.text('issuer'),
    redirectUri: readRedirect(oauth, name),
  };
  if (enabled) checkClient(settings, oauth, name);
  const given = Object.entries(settings).filter(([, value]) => value);
  return given.length > 0 ? Object.fromEntries(given) : undefined;
}
