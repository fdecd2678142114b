import { summarize } from '../../base/summarize.ts';
import type { Fields } from '../../formats/fields.ts';
import { fold } from '../../formats/names.ts';
import type { MarkdownKind } from '../kinds/markdown-entry.ts';
import { memoryKind, readImportance } from '../kinds/memory.ts';
import { reportUnsupported } from './unsupported.ts';

/** DotAgents writes milliseconds, and takes a date too. */
function timeOf(fields: Fields): number {
  const times = ['updatedAt', 'updated', 'createdAt', 'created']
    .flatMap((key) => fields.all(key))
    .map(({ value }) => Number(value) || Date.parse(String(value)));
  return times.find((time) => time > 0) ?? 0;
}

/** A knowledge note of DotAgents, as a memory. */
export const noteKind: MarkdownKind<'memory'> = {
  kind: 'memory',
  keys: [...memoryKind.keys.filter((key) => key !== 'content'), 'kind', 'summary'],
  read({ fields, body, enabled }) {
    const kind = fields.text('kind');
    const [context] = fields.all('context');
    const [title, description] = [fields.text('title'), fields.text('summary')];
    const text = body || description || title || '';
    const isNote = kind ? fold(kind) === 'note' : Boolean(title && context);
    if (isNote && enabled && !text)
      fields.fail('missing_field', 'This note has no text. Write it below the front matter.');
    if (isNote && enabled && context?.value === 'auto') {
      const instead = '"auto" does not put this note in the prompt. The agent can search for it';
      reportUnsupported(fields, context, 'info', instead);
    }
    return {
      // Of two with one ID the newer counts, as in DotAgents, and any note beats the memory that it has replaced.
      strength: 1 + timeOf(fields),
      whyNoEntry: isNote || !enabled ? undefined : 'This file has no "kind: note", so it is not read as a memory.',
      fields: {
        text,
        summary: title ?? description ?? summarize(text),
        ...(description && { description }),
        topics: fields.list('tags') ?? [],
        importance: readImportance(fields),
      },
    };
  },
};
