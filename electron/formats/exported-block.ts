// Exported instructions stand between two comments, so that the rest of the file stays its author's.
import { DotdeckError } from '../../shared/errors.ts';
import { appendParagraphs } from './paragraphs.ts';
import { withoutRules } from './rule-block.ts';

const BEGIN = '<!-- dotdeck:begin (exported from .agents/agents.md; edit it there) -->';
const END = '<!-- dotdeck:end -->';
const BLOCK = /^<!-- dotdeck:begin\b.*\r?\n([\s\S]*)^<!-- dotdeck:end -->[ \t]*(?:\r?\n|$)/m;

/** `exported` is undefined when the text has no exported block, and `rest` is the file's own text, without rules. */
export function splitBlock(text: string): { exported: string | undefined; rest: string } {
  const rest = withoutRules(text.replace(BLOCK, ''));
  const exported = BLOCK.exec(text)?.[1]?.trim();
  if (/^<!-- dotdeck:(?:begin|end)\b/m.test(`${rest}\n${exported}`))
    throw new DotdeckError(
      'parse_error',
      'The file needs one "dotdeck:begin" comment and, after it, one "dotdeck:end".',
    );
  return { exported, rest };
}

export function withBlock(text: string, body: string): string {
  const block = `${BEGIN}\n${body}\n${END}`;
  return BLOCK.test(text) ? text.replace(BLOCK, () => `${block}\n`) : appendParagraphs(text, block);
}

export function withoutBlock(text: string): string {
  const rest = text.replace(BLOCK, '');
  return text.trimEnd().endsWith(END) ? rest.replace(/(?<=\n)\r?\n$/, '') : rest;
}

/** The text holds more than what Dotdeck exported. */
export const hasOwnText = (text: string) => withoutRules(withoutBlock(text)).trim() !== '';
