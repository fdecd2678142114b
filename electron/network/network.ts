import type { Variables } from '../config/paths.ts';
import type { Environment } from '../secrets/environment.ts';
import type { Connections } from './connections.ts';
import { askSystem, hasProxyVariable, inBothCases, PROXY_VARIABLES, proxyFor, type SystemProxy } from './proxy.ts';

/** Each names a file of certificate authorities that Dotdeck trusts too. */
const CERTIFICATE_FILES = ['NODE_EXTRA_CA_CERTS', 'SSL_CERT_FILE', 'REQUESTS_CA_BUNDLE', 'CURL_CA_BUNDLE'];

const PASSED_ON = [
  ...[...PROXY_VARIABLES, 'NO_PROXY'].flatMap(inBothCases),
  ...CERTIFICATE_FILES,
  ...['SSL_CERT_DIR', 'GIT_SSL_CAINFO', 'NODE_USE_SYSTEM_CA', 'NODE_USE_ENV_PROXY', 'UV_NATIVE_TLS'],
];

/** A child process can be given only one proxy, so it gets the one for the internet at large. Nothing is sent here. */
const ANY_PUBLIC_ADDRESS = 'https://example.com';

/** The user's proxies and certificate authorities, for every request and every child process. */
export class Network {
  readonly #environment: Environment;
  readonly #systemProxy: SystemProxy | undefined;
  #connections: Promise<Connections> | undefined;

  constructor(environment: Environment, systemProxy?: SystemProxy) {
    this.#environment = environment;
    this.#systemProxy = systemProxy;
  }

  /** Follows no redirect. Throws an `Unreachable` when no answer comes, unless it was aborted. */
  async fetch(address: string | URL, init: RequestInit = {}): Promise<Response> {
    const url = new URL(address);
    const proxy = await proxyFor(url, this.#lookUp, this.#systemProxy);
    // The HTTP client loads only once something is sent.
    this.#connections ??= import('./connections.ts').then(({ Connections }) => new Connections());
    const certificateFiles = CERTIFICATE_FILES.flatMap((name) => this.#lookUp(name) ?? []);
    return (await this.#connections).fetch(url, init, { proxy, certificateFiles });
  }

  /**
   * What a child process needs to get out the same way. A proxy's address may hold a password. A name that `settings`
   * has is left out in both cases, since programs disagree on which of the two wins.
   */
  async variables(settings: Variables = {}): Promise<Variables> {
    const passed = PASSED_ON.map((name) => [name, this.#lookUp(name)]).filter(([, value]) => value);
    const all: Variables = { ...(await this.#proxyDefaults()), ...Object.fromEntries(passed) };
    const taken = Object.keys(settings).map((name) => name.toUpperCase());
    return Object.fromEntries(Object.entries(all).filter(([name]) => !taken.includes(name.toUpperCase())));
  }

  async #proxyDefaults(): Promise<Variables> {
    const isSet = hasProxyVariable(this.#lookUp);
    const system = isSet ? null : await askSystem(ANY_PUBLIC_ADDRESS, this.#systemProxy);
    if (!isSet && !system) return {};
    const exempt = this.#lookUp('no_proxy') ?? this.#lookUp('NO_PROXY') ?? 'localhost,127.0.0.1,::1';
    return {
      ...(system && { https_proxy: system, HTTPS_PROXY: system, http_proxy: system, HTTP_PROXY: system }),
      ...{ no_proxy: exempt, NO_PROXY: exempt },
      // Without it, Node's own fetch ignores the proxy.
      NODE_USE_ENV_PROXY: '1',
    };
  }

  async close(): Promise<void> {
    await (await this.#connections)?.close();
  }

  /** Expanding a variable tells the redactor of a password in it. */
  readonly #lookUp = (name: string) => this.#environment.expand(`\${${name}:-}`) || undefined;
}

/** The same variables without a proxy's user and password, for a process that may hold no secret. */
export function withoutLogins(variables: Variables): Variables {
  const strip = (name: string, value = '') => (/proxy$/i.test(name) ? value.replace(/^(\w+:\/\/)?.*@/s, '$1') : value);
  return Object.fromEntries(Object.entries(variables).map(([name, value]) => [name, strip(name, value)]));
}
