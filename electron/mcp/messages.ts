// The SDK drops a message that is not exactly to the letter, which leaves its call waiting. These are tidied first.
import { isMap } from '../protocol/formats/field.ts';

const INTERNAL_ERROR = -32603;
/** What stands under these keys is the server's own data, in which a null means something. */
const DATA_KEYS = new Set(['structuredContent', 'inputSchema', 'outputSchema', 'requestedSchema', 'data']);
/** MCP's own fields lie no deeper. */
const MAX_DEPTH = 6;

/** Many serializers write null for a field that is not set. */
function withoutNulls(value: unknown, depth = MAX_DEPTH): unknown {
  if (depth === 0) return value;
  if (Array.isArray(value)) return value.map((item) => withoutNulls(item, depth - 1));
  if (!isMap(value)) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, item]) =>
      item === null ? [] : [[key, DATA_KEYS.has(key) ? item : withoutNulls(item, depth - 1)]],
    ),
  );
}

function errorOf(error: unknown) {
  const { code, message, data } = isMap(error) ? error : { code: undefined, message: error, data: undefined };
  return {
    code: Number.isSafeInteger(code) ? code : INTERNAL_ERROR,
    message: typeof message === 'string' ? message : JSON.stringify(error),
    data,
  };
}

/** Anything but a JSON-RPC message, or a batch of them, is returned as it is. */
export function tidyMessage(message: unknown): unknown {
  if (Array.isArray(message)) return message.map(tidyMessage);
  if (!isMap(message) || message.jsonrpc !== '2.0') return message;
  const { jsonrpc, id, method, params, result = {}, error } = withoutNulls(message) as Record<string, unknown>;
  const head = { jsonrpc, ...(id !== undefined && { id }) };
  if (method !== undefined) return { ...head, method, ...(isMap(params) && { params }) };
  if (error) return { ...head, error: errorOf(error) };
  if (!isMap(result)) return { ...head, error: errorOf(`The result is not an object: ${JSON.stringify(result)}`) };
  // Nothing here reads a result's `_meta`, and the SDK is strict about it.
  const { _meta, ...rest } = result;
  return { ...head, result: rest };
}

function tidyJson(text: string): string {
  try {
    return JSON.stringify(tidyMessage(JSON.parse(text)));
  } catch {
    return text;
  }
}

/** Tidies the messages in a body of JSON, or in a stream of events. */
export function tidyResponse(response: Response): Response {
  if (!response.ok || !response.body) return response;
  const isEvents = /^text\/event-stream/i.test(response.headers.get('content-type') ?? '');
  const tidy = (text: string) => (isEvents ? text.replace(/(?<=^data: ?)\{[^\r\n]*/gm, tidyJson) : tidyJson(text));
  let held = '';
  const tidying = new TransformStream<string, string>({
    transform(chunk, controller) {
      const end = isEvents ? Math.max(chunk.lastIndexOf('\n'), chunk.lastIndexOf('\r')) + 1 : 0;
      if (end > 0) controller.enqueue(tidy(held + chunk.slice(0, end)));
      held = end > 0 ? chunk.slice(end) : held + chunk;
    },
    flush: (controller) => controller.enqueue(tidy(held)),
  });
  const body = response.body.pipeThrough(new TextDecoderStream()).pipeThrough(tidying);
  return new Response(body.pipeThrough(new TextEncoderStream()), response);
}
