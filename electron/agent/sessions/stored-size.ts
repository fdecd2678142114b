// These limits say how much of a tool call or a context is stored. Messages and answers are always stored whole.
import type { Item, ModelContext } from '../../../shared/chat.ts';

const MAX_CALL_CHARACTERS = 50_000;
const MAX_PART_CHARACTERS = 200_000;

/** The result is within the limit, so cutting it again changes nothing. */
function cut(text: string, limit = MAX_CALL_CHARACTERS): string {
  if (text.length <= limit) return text;
  const kept = limit - 100;
  return `${text.slice(0, kept).toWellFormed()}\n[Cut from this record: ${text.length - kept} more characters.]`;
}

/** The keys and the short values are kept where they can be, since they say what the call acted on. */
function cutRecord(record: Record<string, unknown>): Record<string, unknown> {
  const fits = (value: unknown) => JSON.stringify(value).length <= 4 * MAX_CALL_CHARACTERS;
  if (fits(record)) return record;
  const shortened = JSON.parse(
    JSON.stringify(record, (_key, value) => (typeof value === 'string' ? cut(value) : value)),
  );
  return fits(shortened) ? shortened : { json: cut(JSON.stringify(record)) };
}

/** The text must have been redacted, or a cut could split a secret. */
export function capItem<Capped extends Item>(item: Capped): Capped {
  if (item.type !== 'tool') return { ...item };
  return { ...item, subject: cut(item.subject), diff: item.diff && cut(item.diff), input: cutRecord(item.input) };
}

export function capContext(context: ModelContext): ModelContext {
  return {
    ...context,
    parts: context.parts.map((part) => ({ ...part, text: cut(part.text, MAX_PART_CHARACTERS) })),
    tools: context.tools.map((tool) => ({
      ...tool,
      description: cut(tool.description),
      inputSchema: cutRecord(tool.inputSchema),
    })),
  };
}
