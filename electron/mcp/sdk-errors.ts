// The SDK wraps a server's errors in several ways. This file unwraps them, and words them for the user.

import { StreamableHTTPError } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { ErrorCode, LATEST_PROTOCOL_VERSION, McpError } from '@modelcontextprotocol/sdk/types.js';
import * as z from 'zod';
import { DotdeckError, messageOf } from '../../shared/errors.ts';
import { pageTitleOf } from '../network/web-page.ts';
import { pagesRequiredBy } from './elicitation.ts';
import { serverError, timeoutError } from './errors.ts';

const REVISIONS = `Dotdeck speaks the MCP revisions from 2024-11-05 to ${LATEST_PROTOCOL_VERSION}, and cannot use a server that speaks only 2026-07-28 or later.`;

const supportedSchema = z.object({ supported: z.array(z.string()) });
const errorSchema = z.object({ message: z.string(), code: z.unknown().optional(), data: z.unknown().optional() });
const bodySchema = z.object({ error: z.union([errorSchema, z.string().transform((message) => ({ message }))]) });

export const statusOf = (error: unknown) => (error instanceof StreamableHTTPError ? Math.max(error.code ?? 0, 0) : 0);

/** Only a JSON-RPC error has a `code`. */
export function readError(error: unknown): z.infer<typeof errorSchema> {
  if (error instanceof z.core.$ZodError) {
    const [issue] = error.issues;
    return { message: `Its reply is malformed${issue?.path.length ? `, at "${issue.path.join('.')}"` : ''}.` };
  }
  // A server on the same SDK has already put the code in front.
  if (error instanceof McpError)
    return { message: error.message.replace(/^(MCP error -?\d+: )\1/, '$1'), code: error.code, data: error.data };
  const text = messageOf(error).replace(/^Streamable HTTP error: (Error POSTing to endpoint: )?/, '');
  try {
    return bodySchema.parse(JSON.parse(text)).error;
  } catch {
    // A gateway answers with a web page.
    return { message: (statusOf(error) && pageTitleOf(text)) || text };
  }
}

/** `limitMs` is the limit that the SDK was given. A server may use the code of a time-out for errors of its own. */
export function toServerError(error: unknown, what: string, limitMs?: number): Error {
  if (error instanceof DotdeckError) return error;
  const { message, code, data } = readError(error);
  if (limitMs && code === ErrorCode.RequestTimeout && Object(data).timeout === limitMs)
    return timeoutError(what, limitMs);

  const status = statusOf(error);
  const lines = [`It could not ${what}${status ? ` (HTTP ${status})` : ''}: ${message}`];
  const pages = pagesRequiredBy({ code, data });
  for (const page of pages) lines.push(`${page.message} Open ${page.url} and then try again.`);
  const supported = supportedSchema.safeParse(data).data?.supported;
  // Many servers say only "Invalid params", and name the argument here.
  if (data && !supported && pages.length === 0) lines.push(typeof data === 'string' ? data : JSON.stringify(data));
  const isNoHandshake = code === ErrorCode.MethodNotFound;
  if (
    what === 'start' &&
    (supported || isNoHandshake || /protocol.?version|unsupported version|_meta|mcp-method|2026-07-28/i.test(message))
  )
    lines.push(supported ? `It speaks ${supported.join(', ')}. ${REVISIONS}` : REVISIONS);
  return serverError(lines.join('\n'));
}
