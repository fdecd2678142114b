import type { Variables } from '../fs/paths.ts';
import { CERTIFICATE_FILES, childVariables } from './child-variables.ts';
import type { Connections } from './connections.ts';
import { type Lookup, proxyFor, type SystemProxy } from './proxy.ts';

/** Every request and every child process uses the user's proxies and certificate authorities. */
export class Network {
  readonly #lookUp: Lookup;
  readonly #systemProxy: SystemProxy | undefined;
  #connections: Promise<Connections> | undefined;

  constructor(lookUp: Lookup, systemProxy?: SystemProxy) {
    this.#lookUp = lookUp;
    this.#systemProxy = systemProxy;
  }

  /** No redirect is followed. A request that gets no answer throws an `Unreachable`, unless it was aborted. */
  async fetch(address: string | URL, init: RequestInit = {}): Promise<Response> {
    const url = new URL(address);
    const proxy = await proxyFor(url, this.#lookUp, this.#systemProxy);
    // The HTTP client loads only once something is sent.
    this.#connections ??= import('./connections.ts').then(({ Connections }) => new Connections());
    const certificateFiles = CERTIFICATE_FILES.flatMap((name) => this.#lookUp(name) ?? []);
    return (await this.#connections).fetch(url, init, { proxy, certificateFiles });
  }

  /** A child process needs these variables to reach the network in the same way. `settings` are its own, which win. */
  variables(settings: Variables = {}): Promise<Variables> {
    return childVariables(this.#lookUp, this.#systemProxy, settings);
  }

  async close(): Promise<void> {
    await (await this.#connections)?.close();
  }
}
