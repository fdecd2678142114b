// What a server said in an error, whichever way the SDK has wrapped it.
import { StreamableHTTPError } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { McpError } from '@modelcontextprotocol/sdk/types.js';
import * as z from 'zod';
import { messageOf } from '../../shared/errors.ts';

const saidSchema = z.object({ message: z.string(), code: z.unknown().optional(), data: z.unknown().optional() });
const bodySchema = z.object({ error: z.union([saidSchema, z.string().transform((message) => ({ message }))]) });

export const statusOf = (error: unknown) => (error instanceof StreamableHTTPError ? Math.max(error.code ?? 0, 0) : 0);

/** Only a JSON-RPC error has a `code`. */
export function readError(error: unknown): z.infer<typeof saidSchema> {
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
    return { message: (statusOf(error) && /^\s*<.*?<title>([^<]+)/is.exec(text)?.[1]) || text };
  }
}
