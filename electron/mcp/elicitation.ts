// Reads a server's requests for input. The SDK's own reader refuses a whole form for one field that it does not know.
import { randomUUID } from 'node:crypto';
import { ErrorCode, McpError } from '@modelcontextprotocol/sdk/types.js';
import * as z from 'zod';
import { fieldsOf } from '../../shared/schema-form.ts';
import type { Elicitation, ElicitationAnswer } from '../../shared/servers.ts';

const MAX_CHARACTERS = 100_000;

const message = z.string().default('');
const pageSchema = z.object({ mode: z.literal('url'), message, url: z.url({ protocol: /^https?$/ }) });
const formSchema = z.object({
  mode: z.literal('form').optional(),
  message,
  requestedSchema: z.record(z.string(), z.unknown()).default({}),
});

type Page = Extract<Elicitation, { mode: 'url' }>;

/** The address is written as a browser reads it, so that a look-alike host shows as punycode. */
const toPage = ({ message, url }: z.infer<typeof pageSchema>, server: string, isRequired: boolean): Page => ({
  id: randomUUID(),
  server,
  message,
  mode: 'url',
  url: new URL(url).href,
  isRequired,
});

/** Throws the error that the server is sent. */
export function readElicitation(params: unknown, server: string): Elicitation {
  const { data } = z.union([pageSchema, formSchema]).safeParse(params);
  if (!data || JSON.stringify(data).length > MAX_CHARACTERS)
    throw new McpError(
      ErrorCode.InvalidParams,
      'Dotdeck takes a form, or an http:// or https:// address, of up to 100,000 characters.',
    );
  return data.mode === 'url'
    ? toPage(data, server, false)
    : { id: randomUUID(), server, message: data.message, mode: 'form', schema: data.requestedSchema };
}

/** The pages that a refused call says the user must visit first. */
export function pagesRequiredBy(error: unknown, server = ''): Page[] {
  if (!(error instanceof McpError) || error.code !== ErrorCode.UrlElicitationRequired) return [];
  return [Object(error.data).elicitations].flat().flatMap((each) => {
    const { data } = pageSchema.safeParse({ mode: 'url', ...each });
    return data ? toPage(data, server, true) : [];
  });
}

/** Only an accepted form has content. A field that was left out gets its default. */
export function replyTo(request: Elicitation, answer: ElicitationAnswer) {
  if (answer.action !== 'accept' || request.mode === 'url') return { action: answer.action };
  const defaults = fieldsOf(request.schema).flatMap(({ name, initial }) =>
    initial === undefined ? [] : [[name, initial]],
  );
  return { action: answer.action, content: { ...Object.fromEntries(defaults), ...answer.content } };
}
