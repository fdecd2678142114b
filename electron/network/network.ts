import type { Variables } from '../fs/paths.ts';
import { CERTIFICATE_FILES, childVariables } from './child-variables.ts';
import type { Connections } from './connections.ts';
import { type Lookup, proxyFor, type SystemProxy } from './proxy.ts';

/** The user's proxies and certificate authorities, for every request and every child process. */
export class Network {
  readonly #lookUp: Lookup;
  readonly #systemProxy: SystemProxy | undefined;
  #connections: Promise<Connections> | undefined;

  constructor(lookUp: Lookup, systemProxy?: SystemProxy) {
    this.#lookUp = lookUp;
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

  /** What a child process needs to get out the same way. `settings` are its own, which win. */
  variables(settings: Variables = {}): Promise<Variables> {
    return childVariables(this.#lookUp, this.#systemProxy, settings);
  }

  async close(): Promise<void> {
    await (await this.#connections)?.close();
  }
}
