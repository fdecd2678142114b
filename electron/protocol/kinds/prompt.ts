import { readMarkdownFile } from '../discovery/reader-helpers.ts';
import type { MarkdownReader } from '../readers/markdown-entry.ts';
import type { KindModule } from './kind-module.ts';

/** The kinds join the composed prompt in this order. */
export const PROMPT_KINDS = ['system-prompt', 'instructions', 'repo-instructions'] as const;
export type PromptKind = (typeof PROMPT_KINDS)[number];

export function prompt(kind: PromptKind) {
  const reader: MarkdownReader<PromptKind> = {
    kind,
    keys: ['kind', 'enabled'],
    read: ({ body }) => ({ fields: { body } }),
  };
  return {
    readFile: (explorer, file) => readMarkdownFile(explorer, reader, file, kind),
    fromForm: () => ({}),
  } satisfies KindModule<PromptKind>;
}
