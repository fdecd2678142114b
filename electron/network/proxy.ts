// A request's proxy is chosen by curl's rules for the variables.
import { BlockList, isIP } from 'node:net';
import { DotdeckError } from '../../shared/errors.ts';
import { isLoopback } from './addresses.ts';

export type Lookup = (name: string) => string | undefined;

/** The system answers as a PAC script does, such as "PROXY proxy.example.com:3128; DIRECT". */
export type SystemProxy = (address: string) => Promise<string>;

export const PROXY_VARIABLES = ['HTTPS_PROXY', 'HTTP_PROXY', 'ALL_PROXY'];
export const inBothCases = (name: string) => [name.toLowerCase(), name];

const PAC_SCHEMES: Record<string, string> = { PROXY: 'http', HTTPS: 'https', SOCKS: 'socks4', SOCKS5: 'socks5' };

function firstSet(names: string[], lookUp: Lookup): { name: string; value: string } | undefined {
  const found = names.flatMap(inBothCases).map((name) => ({ name, value: lookUp(name)?.trim() ?? '' }));
  return found.find(({ value }) => value);
}

export const hasProxyVariable = (lookUp: Lookup) => firstSet(PROXY_VARIABLES, lookUp) !== undefined;

function isInRange(host: string, range: string): boolean {
  const [network = '', bits = ''] = range.split('/');
  const family = isIP(network) === 6 ? 'ipv6' : 'ipv4';
  if (!isIP(network) || !/^\d+$/.test(bits) || Number(bits) > (family === 'ipv6' ? 128 : 32)) return false;
  const list = new BlockList();
  list.addSubnet(network, Number(bits), family);
  return list.check(host, family);
}

function isExempt(url: URL, noProxy: string): boolean {
  const bare = (host: string) => host.replace(/[[\]]/g, '');
  const [host, port] = [bare(url.hostname), url.port || (url.protocol === 'https:' ? '443' : '80')];
  return noProxy
    .toLowerCase()
    .split(/[\s,]+/)
    .some((entry) => {
      if (entry.includes('/')) return isInRange(host, entry);
      const name = bare(entry.replace(/^\*?\./, '').replace(new RegExp(`(?<=^[^:]+|\\]):${port}$`), ''));
      return entry === '*' || (name !== '' && (host === name || host.endsWith(`.${name}`)));
    });
}

export const withScheme = (proxy: string) => (proxy.includes('://') ? proxy.trim() : `http://${proxy.trim()}`);

/** `origin` names the setting in a message, since its value may hold a password. */
function parseProxy(written: string, origin: string): URL {
  const proxy = URL.parse(withScheme(written).replace(/^socks5h:/i, 'socks5:'));
  if (proxy && ['http:', 'https:', 'socks5:'].includes(proxy.protocol)) return proxy;
  throw new DotdeckError(
    'bad_proxy',
    `${origin} is not an http://, https:// or socks5:// address. In a password, write # / and ? with percent signs.`,
  );
}

/** The result is the system's first choice for an address, or null for a direct connection. */
export async function askSystem(address: string, systemProxy: SystemProxy | undefined): Promise<string | null> {
  const [kind = '', host] = (await systemProxy?.(address))?.split(';', 1)[0]?.trim().split(/\s+/) ?? [];
  return host ? `${PAC_SCHEMES[kind.toUpperCase()] ?? kind}://${host}` : null;
}

/**
 * The result is null for a direct connection. This machine is always reached directly, since a proxy would take it to
 * mean itself.
 */
export async function proxyFor(url: URL, lookUp: Lookup, systemProxy?: SystemProxy): Promise<URL | null> {
  const isThisMachine = isLoopback(url) || url.hostname === '0.0.0.0';
  if (isThisMachine || isExempt(url, firstSet(['NO_PROXY'], lookUp)?.value ?? '')) return null;
  if (hasProxyVariable(lookUp)) {
    const variable = firstSet([url.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY', 'ALL_PROXY'], lookUp);
    return variable ? parseProxy(variable.value, variable.name) : null;
  }
  const proxy = await askSystem(url.origin, systemProxy);
  return proxy === null ? null : parseProxy(proxy, "The system's proxy");
}
