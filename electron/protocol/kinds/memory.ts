import { summarize } from '../../base/summarize.ts';
import type { Fields } from '../../formats/fields.ts';
import type { MarkdownKind } from './markdown-entry.ts';

export const DEFAULT_IMPORTANCE = 0.5;
const IMPORTANCE_WORDS: [number, string[]][] = [
  [0.1, ['trivial', 'lowest']],
  [0.3, ['low', 'minor']],
  [0.5, ['normal', 'medium', 'moderate']],
  [0.8, ['high', 'major']],
  [1, ['critical', 'highest', 'urgent']],
];

/** A word such as `high`, or a number from 0 to 1. */
export function parseImportance(text: string): number | undefined {
  const word = text.trim().toLowerCase();
  const score = /^(\d*\.)?\d+$/.test(word)
    ? Number(word)
    : IMPORTANCE_WORDS.find(([, words]) => words.includes(word))?.[0];
  return score !== undefined && score <= 1 ? score : undefined;
}

export function readImportance(fields: Fields): number {
  const field = fields.find('importance');
  if (!field) return DEFAULT_IMPORTANCE;
  const score = typeof field.value === 'string' ? parseImportance(field.value) : undefined;
  if (score !== undefined) return score;
  const message =
    '"importance" is not understood, so 0.5 is used. Write low, normal, high, critical, or a number from 0 to 1.';
  fields.report.add('warning', 'invalid_value', message, field);
  return DEFAULT_IMPORTANCE;
}

export const memoryKind: MarkdownKind<'memory'> = {
  kind: 'memory',
  keys: ['id', 'enabled', 'title', 'content', 'tags', 'importance'],
  read({ fields, body, enabled }) {
    const text = body || (fields.text('content') ?? '');
    if (enabled && !text && !fields.has('content')) {
      fields.fail('missing_field', 'This memory has no text. Write it below the front matter, or in "content".');
    }
    const summary = fields.text('title') ?? summarize(text);
    return { fields: { text, summary, topics: fields.list('tags') ?? [], importance: readImportance(fields) } };
  },
};
