import type { MarkdownKind } from './markdown-entry.ts';

/** In the order that they join the composed prompt. */
export const PROMPT_KINDS = ['system-prompt', 'instructions', 'repo-instructions'] as const;
export type PromptKind = (typeof PROMPT_KINDS)[number];

export function promptKind(kind: PromptKind): MarkdownKind<PromptKind> {
  return { kind, keys: ['kind', 'enabled'], read: ({ body }) => ({ fields: { body } }) };
}
