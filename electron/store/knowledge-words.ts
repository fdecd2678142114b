// These functions give the words that the search index holds of an entry.
import type { KnowledgeEntry } from '../../shared/knowledge.ts';
import { tokensOf } from '../../shared/search-terms.ts';
import { summarize } from '../base/summarize.ts';

export const wordsOf = (text: string) => Array.from(tokensOf(text.normalize('NFC')), ({ word }) => word).join(' ');

export type Labelled = Pick<KnowledgeEntry, 'id' | 'origin' | 'summary' | 'text' | 'topics'> & { description?: string };

/** The labels are the words that count for more than the text's. */
export function labelsOf({ id, origin, summary, text, topics, description = '' }: Labelled): string {
  // A summary that only repeats the start of the text would count those words twice.
  const labels = [summary === summarize(text) ? '' : summary, description, origin === 'memory' ? id : '', ...topics];
  return wordsOf(labels.join('\n'));
}
