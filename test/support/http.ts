import { once } from 'node:events';
import http from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/** This loopback server records each request as it came, headers unmasked, before `respond` answers it. */
export async function recordingServer(respond = (_request, response) => response.writeHead(404).end()) {
  const requests = [];
  const server = http.createServer(async (incoming, response) => {
    const request = {
      method: incoming.method,
      url: incoming.url,
      headers: incoming.headers,
      body: await text(incoming),
    };
    requests.push(request);
    await respond(request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}

/** The proxy stands in front of the mock model, to see the requests in each provider's own format. */
export function recordingProxy(target: string) {
  return recordingServer(async ({ method, url, body }, response) => {
    const answer = await fetch(target + url, { method, body, headers: { 'content-type': 'application/json' } });
    response.writeHead(answer.status, { 'content-type': answer.headers.get('content-type') });
    response.end(await answer.text());
  });
}
