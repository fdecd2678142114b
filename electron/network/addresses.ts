import { unescape as decodePercents } from 'node:querystring';

export function isLoopback({ hostname }: URL): boolean {
  return hostname === 'localhost' || hostname === '[::1]' || /^127(\.\d+){3}$/.test(hostname);
}

/** Anyone on the network could read what is sent to such an address. */
export function isInTheClear(url: URL): boolean {
  return url.protocol === 'http:' && !isLoopback(url);
}

/** The user and password in an address become the value of an Authorization header. */
export function basicAuthorization({ username, password }: URL): string {
  return `Basic ${Buffer.from(decodePercents(`${username}:${password}`)).toString('base64')}`;
}
