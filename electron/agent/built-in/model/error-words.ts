// Finds the provider's own words in an error, whatever its shape.
import { isMap } from '../../../formats/values.ts';

const MAX_CHARACTERS = 600;

/**
 * Where the words are, best first. `metadata.raw` is what OpenRouter got from the provider behind it; `error` is text
 * for xAI and Ollama; `message` is at the top for Mistral, Cerebras and vLLM; `detail` and `msg` are FastAPI's.
 */
const PLACES = ['metadata', 'raw', 'error', 'errors', 'message', 'detail', 'msg'];

function fromText(text: string): string {
  try {
    const parsed: unknown = JSON.parse(text);
    return (typeof parsed === 'object' && find(parsed)) || text;
  } catch {
    return text;
  }
}

function find(value: unknown): string {
  if (typeof value === 'string') return fromText(value);
  if (Array.isArray(value)) return value.map(find).filter(Boolean).join('; ');
  if (!isMap(value)) return '';
  const words = PLACES.map((place) => find(value[place])).find(Boolean) ?? '';
  // FastAPI says apart which field it means.
  return words && Array.isArray(value.loc) ? `${value.loc.join('.')}: ${words}` : words;
}

export const isWebPage = (body: string) => /^\s*<(!doctype|html|head|body)/i.test(body);

/** `error` is a body as it came, or a value from a stream. A long text is cut between words, so no key is split. */
export function wordsOf(error: unknown): string {
  const words = find(error instanceof Error ? error.message : error);
  const title = isWebPage(words) && (/<title[^>]*>([^<]+)/i.exec(words)?.[1] ?? words.replace(/<[^<>]*>/g, ' '));
  const line = (title || words).replace(/\s+/g, ' ').trim();
  return line.length > MAX_CHARACTERS
    ? `${line
        .slice(0, MAX_CHARACTERS)
        .replace(/[!-~]*$/, '')
        .toWellFormed()}…`
    : line;
}
