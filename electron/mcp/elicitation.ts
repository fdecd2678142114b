// This file reads a server's requests for input, because the SDK's own reader refuses a whole form for one field that
// it does not know.
import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { ErrorCode, McpError } from '@modelcontextprotocol/sdk/types.js';
import * as z from 'zod';
import { fieldsOf, type InputField } from '../../shared/schema-form.ts';
import type { Elicitation, ElicitationAnswer } from '../../shared/servers.ts';
import type { Redactor } from '../secrets/redactor.ts';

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

/** A request that cannot be read throws the error that the server is sent. */
export function readElicitation(params: unknown, server: string): Elicitation {
  const { data } = z.union([pageSchema, formSchema]).safeParse(params);
  if (!data || JSON.stringify(data).length > MAX_CHARACTERS)
    throw new McpError(
      ErrorCode.InvalidParams,
      'Dotdeck accepts a form, or an http:// or https:// address, of up to 100,000 characters.',
    );
  return data.mode === 'url'
    ? toPage(data, server, false)
    : { id: randomUUID(), server, message: data.message, mode: 'form', schema: data.requestedSchema };
}

/** A server that refuses a call may name pages that the user must visit first. */
export function pagesRequiredBy(error: { code?: unknown; data?: unknown }, server = ''): Page[] {
  if (error.code !== ErrorCode.UrlElicitationRequired) return [];
  return [Object(error.data).elicitations].flat().flatMap((each) => {
    const { data } = pageSchema.safeParse({ mode: 'url', ...each });
    return data ? toPage(data, server, true) : [];
  });
}

/** A person sees the request with its secrets masked. */
export function masked(request: Elicitation, redactor: Redactor): Elicitation {
  const shown = { ...redactor.value(request), id: request.id };
  if (request.mode === 'url' && redactor.holdsSecret(request.url))
    shown.message += '\n\nDotdeck has masked a secret in this address, so the page may not open.';
  return shown;
}

/** A default or a choice that was shown under a mask stands for the server's own value. */
function unmaskValue(value: unknown, field: InputField, shown: InputField): unknown {
  if (isDeepStrictEqual(value, shown.initial)) return field.initial;
  if (Array.isArray(value)) return value.map((item) => unmaskValue(item, field, shown));
  const meant = field.choices?.filter((_choice, index) => shown.choices?.[index]?.value === value) ?? [];
  return meant.length === 1 ? meant[0]?.value : value;
}

/** The answer to `shown` becomes an answer to the request that `shown` masks. */
export function unmasked(answer: ElicitationAnswer, request: Elicitation, shown: Elicitation): ElicitationAnswer {
  if (!answer.content || request.mode === 'url' || shown.mode === 'url') return answer;
  const [fields, shownFields] = [fieldsOf(request.schema), fieldsOf(shown.schema)];
  const entries = Object.entries(answer.content).map(([name, value]) => {
    const index = shownFields.findIndex((each) => each.name === name);
    const [field, shownField] = [fields[index], shownFields[index]];
    return field && shownField ? [field.name, unmaskValue(value, field, shownField)] : [name, value];
  });
  return { ...answer, content: Object.fromEntries(entries) };
}

/** Only an accepted form has content. A field that was left out gets its default. */
export function replyTo(request: Elicitation, answer: ElicitationAnswer) {
  if (answer.action !== 'accept' || request.mode === 'url') return { action: answer.action };
  const defaults = fieldsOf(request.schema).flatMap(({ name, initial }) =>
    initial === undefined ? [] : [[name, initial]],
  );
  return { action: answer.action, content: { ...Object.fromEntries(defaults), ...answer.content } };
}
