// The mock model keeps every request of a turn. It makes the calls that it was given, one a request, and then ends.
import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { anthropicMessages, chatCompletions, gemini, responses } from '../support/providers/formats.ts';

const FORMATS = [anthropicMessages, responses, chatCompletions(), gemini];

/** A request for a title or a summary offers no tools, or asks for JSON. Codex may offer its tools among the input. */
function isTurn({ tools, input, text: wanted }): boolean {
  const offersTools = tools?.length > 0 || (Array.isArray(input) && input.some((item) => item.tools?.length > 0));
  return offersTools && !wanted?.format;
}

/** The makers' own clients go by an event's name, which Dotdeck's do not need. */
const withEventNames = (stream: string) =>
  stream.replace(/^data: (\{.*)$/gm, (line, data) => {
    const { type } = JSON.parse(data);
    return type ? `event: ${type}\n${line}` : line;
  });

export async function startMock(calls: { name: string; input: unknown }[]) {
  const requests: unknown[] = [];
  const server = http.createServer(async (request, response) => {
    const route = (request.url ?? '').split('?')[0];
    const source = await text(request).catch(() => '');
    const json = (status: number, body: unknown) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    if (/count_?tokens$/i.test(route)) return json(200, { input_tokens: 100, totalTokens: 100 });
    if (route.endsWith(':generateContent'))
      return json(200, { candidates: [{ content: { role: 'model', parts: [{ text: '{}' }] }, finishReason: 'STOP' }] });
    const format = FORMATS.find(({ path }) => path.test(route));
    if (!format || !source.startsWith('{')) return json(404, { error: { message: `The mock has no ${route}.` } });

    const body = JSON.parse(source);
    const serial = isTurn(body) ? requests.push(body) : 0;
    const call = calls[serial - 1];
    const reply = { serial, text: call ? '' : 'Done.', calls: call ? [{ id: `call_${serial}`, ...call }] : [] };
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end(withEventNames(format.write(reply, 100)));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    stop: () => server.close().closeAllConnections(),
  };
}
