// Puts what the SDK throws into the server's own words.
import { ErrorCode, LATEST_PROTOCOL_VERSION } from '@modelcontextprotocol/sdk/types.js';
import * as z from 'zod';
import { DotdeckError } from '../../shared/errors.ts';
import { pagesRequiredBy } from './elicitation.ts';
import { serverFailure, timedOut } from './errors.ts';
import { readError, statusOf } from './sdk-errors.ts';

const REVISIONS = `Dotdeck speaks the MCP revisions from 2024-11-05 to ${LATEST_PROTOCOL_VERSION}, and cannot use a server that speaks only 2026-07-28 or later.`;

const supportedSchema = z.object({ supported: z.array(z.string()) });

/** `limitMs` is the limit that the SDK was given. A server may use the code of a time-out for errors of its own. */
export function explain(error: unknown, what: string, limitMs?: number): Error {
  if (error instanceof DotdeckError) return error;
  const { message, code, data } = readError(error);
  if (limitMs && code === ErrorCode.RequestTimeout && Object(data).timeout === limitMs) return timedOut(what, limitMs);

  const status = statusOf(error);
  const lines = [`It could not ${what}${status ? ` (HTTP ${status})` : ''}: ${message}`];
  const pages = pagesRequiredBy(error);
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
  return serverFailure(lines.join('\n'));
}
