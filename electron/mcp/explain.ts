// Puts what the SDK throws into the server's own words.
import { StreamableHTTPError } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { ErrorCode, LATEST_PROTOCOL_VERSION, McpError } from '@modelcontextprotocol/sdk/types.js';
import * as z from 'zod';
import { DotdeckError, messageOf } from '../errors.ts';
import { pagesRequiredBy } from './elicitation.ts';
import { serverFailure, timedOut } from './failures.ts';

const REVISIONS = `Dotdeck speaks the MCP revisions from 2024-11-05 to ${LATEST_PROTOCOL_VERSION}, and cannot use a server that speaks only 2026-07-28 or later.`;

const errorBodySchema = z.object({
  error: z.union([z.string(), z.object({ message: z.string(), data: z.unknown().optional() })]),
});
const supportedSchema = z.object({ supported: z.array(z.string()) });

export const statusOf = (error: unknown) => (error instanceof StreamableHTTPError ? Math.max(error.code ?? 0, 0) : 0);

function wordsOf(error: unknown): { message: string; data?: unknown } {
  if (error instanceof z.core.$ZodError) {
    const [issue] = error.issues;
    return { message: `Its reply is not valid MCP${issue?.path.length ? `, at "${issue.path.join('.')}"` : ''}.` };
  }
  // A server on the same SDK has already put the code in front.
  if (error instanceof McpError)
    return { message: error.message.replace(/^(MCP error -?\d+: )\1/, '$1'), data: error.data };
  const text = messageOf(error).replace(/^Streamable HTTP error: (Error POSTing to endpoint: )?/, '');
  try {
    const said = errorBodySchema.parse(JSON.parse(text)).error;
    return typeof said === 'string' ? { message: said } : said;
  } catch {
    return { message: text };
  }
}

/** `limitMs` is the limit that the SDK was given. A server may use the code of a time-out for errors of its own. */
export function explain(error: unknown, what: string, limitMs?: number): Error {
  if (error instanceof DotdeckError) return error;
  const { message, data } = wordsOf(error);
  const hasTimeoutCode = error instanceof McpError && error.code === ErrorCode.RequestTimeout;
  if (limitMs && hasTimeoutCode && Object(data).timeout === limitMs) return timedOut(what, limitMs);

  const status = statusOf(error);
  const lines = [`It could not ${what}${status ? ` (HTTP ${status})` : ''}: ${message}`];
  for (const page of pagesRequiredBy(error)) lines.push(`${page.message} Open ${page.url} and then try again.`);
  const supported = supportedSchema.safeParse(data).data?.supported;
  const isNoHandshake = error instanceof McpError && error.code === ErrorCode.MethodNotFound;
  if (what === 'start' && (supported || isNoHandshake || /version|_meta|mcp-method|2026-07-28/i.test(message)))
    lines.push(supported ? `It speaks ${supported.join(', ')}. ${REVISIONS}` : REVISIONS);
  return serverFailure(lines.join('\n'));
}
