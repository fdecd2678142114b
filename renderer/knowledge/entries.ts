import type { KnowledgeEntry } from '../../shared/knowledge.ts';

export const IMPORTANCE_LEVELS = [
  { score: 0.1, label: 'Trivial' },
  { score: 0.3, label: 'Low' },
  { score: 0.5, label: 'Normal' },
  { score: 0.8, label: 'High' },
  { score: 1, label: 'Critical' },
];

export const keyOf = ({ origin, id }: KnowledgeEntry) => `${origin}:${id}`;

export const addedBy = ({ origin }: KnowledgeEntry) => (origin === 'agent' ? 'Added by the agent' : 'Added by you');

/** A summary that is only the start of the text is no title. */
export function hasTitle({ summary, text }: KnowledgeEntry): boolean {
  const start = text.slice(0, 2000).replace(/\s+/g, ' ').trim();
  return summary.endsWith('…') ? !start.startsWith(summary.slice(0, -1)) : start !== summary;
}
