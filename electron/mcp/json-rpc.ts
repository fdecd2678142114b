// The SDK drops a JSON-RPC message that does not follow the specification exactly, which leaves its call waiting. So
// messages are repaired first.
import { isMap } from '../formats/values.ts';

const INTERNAL_ERROR = -32603;
/** What stands under these keys is the server's own data, in which a null means something. */
const DATA_KEYS = new Set(['structuredContent', 'inputSchema', 'outputSchema', 'requestedSchema', 'data']);
/** MCP's own fields lie no deeper. */
const MAX_DEPTH = 6;

/** Many serializers write null for a field that is not set. */
export function withoutNulls(value: unknown, depth = MAX_DEPTH): unknown {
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

function repairMessage(message: Record<string, unknown>): object {
  const { jsonrpc, id, method, params, result = {}, error } = withoutNulls(message) as Record<string, unknown>;
  const head = { jsonrpc, ...(id !== undefined && { id }) };
  if (method !== undefined) return { ...head, method, ...(isMap(params) && { params }) };
  if (error) return { ...head, error: errorOf(error) };
  if (!isMap(result)) return { ...head, error: errorOf(`The result is not an object: ${JSON.stringify(result)}`) };
  // Nothing here reads a result's `_meta`, and the SDK is strict about it.
  const { _meta, ...rest } = result;
  // A server's name and version are only shown.
  if (rest.protocolVersion) {
    const { name = '', version = '' } = Object(rest.serverInfo);
    rest.serverInfo = { name: String(name), version: String(version) };
  }
  return { ...head, result: rest };
}

/** No shorter whole number can be rounded. */
const LONG_NUMBER = /\d{16}/;

/** A whole number that JavaScript would round, such as a 64-bit ID, becomes text and keeps its digits. */
export function parseExactly(text: string): unknown {
  const keepDigits = (_key: string, value: unknown, { source = '' } = {}) =>
    /^-?\d+$/.test(source) && !Number.isSafeInteger(value) ? source : value;
  return JSON.parse(text, LONG_NUMBER.test(text) ? keepDigits : undefined);
}

/** A text may hold one JSON-RPC message or a batch. Any other text gives none. */
export function parseMessages(text: string): object[] {
  try {
    const messages = [JSON.parse(text)].flat();
    // Elsewhere, as in a schema, a number must stay a number.
    const mayBeRounded = messages.some((each) => each?.result?.structuredContent) && LONG_NUMBER.test(text);
    return (mayBeRounded ? [parseExactly(text)].flat() : messages).flatMap((each) =>
      isMap(each) && each.jsonrpc === '2.0' ? repairMessage(each) : [],
    );
  } catch {
    return [];
  }
}
