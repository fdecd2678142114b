import { unescape as decodePercents } from 'node:querystring';
import tls from 'node:tls';
import { Agent, type Dispatcher, fetch, ProxyAgent, type RequestInit as UndiciInit } from 'undici';
import { readUnlessDatabase } from '../fs/database-files.ts';
import { basicAuthorization } from './addresses.ts';
import { Unreachable } from './unreachable.ts';

interface Route {
  proxy: URL | null;
  certificateFiles: string[];
}

interface Pool {
  dispatcher: Dispatcher;
  unreadFiles: string[];
}

/** Callers have limits of their own, and a local model can take longer than the client's five minutes to begin. */
const NO_TIME_LIMITS = { headersTimeout: 0, bodyTimeout: 0 };

function trustStore(certificateFiles: string[], unreadFiles: string[]): tls.SecureContext {
  const added = certificateFiles.flatMap((file) => {
    try {
      return readUnlessDatabase(file).toString();
    } catch {
      // A stale variable is no reason to fail, so it is named only when a certificate is refused.
      unreadFiles.push(file);
      return [];
    }
  });
  // Node 22.14 cannot list the system's authorities.
  const known = tls.getCACertificates?.('default').concat(tls.getCACertificates('system')) ?? tls.rootCertificates;
  return tls.createSecureContext({ ca: [...new Set([...known, ...added])] });
}

function openPool({ proxy, certificateFiles }: Route, isEncrypted: boolean): Pool {
  const unreadFiles: string[] = [];
  const secure = isEncrypted ? { secureContext: trustStore(certificateFiles, unreadFiles) } : {};
  if (!proxy) return { dispatcher: new Agent({ ...NO_TIME_LIMITS, connect: secure }), unreadFiles };
  const isSocks = proxy.protocol === 'socks5:';
  const dispatcher = new ProxyAgent({
    ...NO_TIME_LIMITS,
    uri: `${proxy.protocol}//${proxy.host}`,
    // The client itself fails on a stray percent sign, and sends no user who has no password.
    ...(proxy.username && !isSocks && { token: basicAuthorization(proxy) }),
    ...(proxy.username &&
      isSocks && { username: decodePercents(proxy.username), password: decodePercents(proxy.password) }),
    // Most proxies tunnel only to port 443, so plain http is handed over as it is.
    proxyTunnel: false,
    requestTls: secure,
    ...(proxy.protocol === 'https:' && { proxyTls: secure }),
  });
  return { dispatcher, unreadFiles };
}

/** Each route has its own pool of connections. */
export class Connections {
  readonly #pools = new Map<string, Pool>();

  async fetch(url: URL, init: RequestInit, route: Route): Promise<Response> {
    const isEncrypted = url.protocol === 'https:' || route.proxy?.protocol === 'https:';
    const key = JSON.stringify([route, isEncrypted]);
    const pool = this.#pools.get(key) ?? openPool(route, isEncrypted);
    this.#pools.set(key, pool);
    try {
      const options = { ...(init as UndiciInit), redirect: 'manual', dispatcher: pool.dispatcher } as const;
      const { body, status, statusText, headers } = await fetch(url, options);
      // Libraries test for the global `Response` class, which undici's is not.
      const response = new Response(body as ReadableStream | null, { status, statusText, headers: [...headers] });
      return Object.defineProperty(response, 'url', { value: url.href });
    } catch (error) {
      init.signal?.throwIfAborted();
      throw new Unreachable(error, route.proxy, pool.unreadFiles);
    }
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.#pools.values()].map(({ dispatcher }) => dispatcher.destroy()));
    this.#pools.clear();
  }
}
