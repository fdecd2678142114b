// Child processes learn of the proxy and the certificate authorities from these environment variables.
import type { Variables } from '../fs/paths.ts';
import {
  askSystem,
  hasProxyVariable,
  inBothCases,
  type Lookup,
  PROXY_VARIABLES,
  type SystemProxy,
  withScheme,
} from './proxy.ts';

/** Each of these variables names a file of certificate authorities that Dotdeck trusts too. */
export const CERTIFICATE_FILES = ['NODE_EXTRA_CA_CERTS', 'SSL_CERT_FILE', 'REQUESTS_CA_BUNDLE', 'CURL_CA_BUNDLE'];

const PASSED_AS_THEY_ARE = [
  ...CERTIFICATE_FILES,
  'SSL_CERT_DIR',
  'GIT_SSL_CAINFO',
  'NODE_USE_SYSTEM_CA',
  'NODE_USE_ENV_PROXY',
  'UV_NATIVE_TLS',
];
const THIS_MACHINE = ['localhost', '127.0.0.1', '::1'];

/** A child process can be given only one proxy, so it gets the one for the internet at large. Nothing is sent here. */
const ANY_PUBLIC_ADDRESS = 'https://example.com';

const pick = (names: string[], lookUp: Lookup, change = (value: string) => value): Variables =>
  Object.fromEntries(
    names.flatMap((name) => {
      const value = lookUp(name);
      return value === undefined ? [] : [[name, change(value)]];
    }),
  );

async function proxyVariables(lookUp: Lookup, systemProxy: SystemProxy | undefined): Promise<Variables> {
  const isSet = hasProxyVariable(lookUp);
  const system = isSet ? null : await askSystem(ANY_PUBLIC_ADDRESS, systemProxy);
  if (!isSet && !system) return pick(inBothCases('NO_PROXY'), lookUp);
  const written = (lookUp('no_proxy') ?? lookUp('NO_PROXY') ?? '').split(/[\s,]+/).filter(Boolean);
  // Node and curl read the lower-case name first, and would otherwise send this machine's own traffic to the proxy.
  const exempt = written.includes('*') ? '*' : [...new Set([...written, ...THIS_MACHINE])].join(',');
  return {
    ...(system && { https_proxy: system, HTTPS_PROXY: system, http_proxy: system, HTTP_PROXY: system }),
    ...pick(PROXY_VARIABLES.flatMap(inBothCases), lookUp, withScheme),
    no_proxy: exempt,
    NO_PROXY: lookUp('NO_PROXY') ?? exempt,
  };
}

/** Told to use a proxy whose address it cannot read, Node ends before its script starts. */
function nodeCanUse(variables: Variables): boolean {
  const proxies = Object.entries(variables).flatMap(([name, value]) => (/^https?_proxy$/i.test(name) && value) || []);
  const isReadable = (proxy: string) => /^https?:\/\/[^/?#]+\/?$/.test(proxy) && !/%(?![0-7][\da-f])/i.test(proxy);
  return proxies.length > 0 && proxies.every((proxy) => URL.canParse(proxy) && isReadable(proxy));
}

/**
 * A proxy's address may hold a password. A name that `settings` has is left out in both cases, since programs disagree
 * on which of the two wins.
 */
export async function childVariables(
  lookUp: Lookup,
  systemProxy: SystemProxy | undefined,
  settings: Variables,
): Promise<Variables> {
  const taken = Object.keys(settings).map((name) => name.toUpperCase());
  const all = { ...(await proxyVariables(lookUp, systemProxy)), ...pick(PASSED_AS_THEY_ARE, lookUp) };
  const passed = Object.fromEntries(Object.entries(all).filter(([name]) => !taken.includes(name.toUpperCase())));
  // Without NODE_USE_ENV_PROXY, Node's own fetch ignores the proxy.
  const isHeeded = 'no_proxy' in all && nodeCanUse({ ...passed, ...settings });
  return { ...(isHeeded && { NODE_USE_ENV_PROXY: '1' }), ...passed };
}

/** A process that may hold no secret does not get a proxy whose address holds a login. */
export function withoutLogins(variables: Variables): Variables {
  return Object.fromEntries(
    Object.entries(variables).filter(([name, value]) => !(/proxy$/i.test(name) && value?.includes('@'))),
  );
}
