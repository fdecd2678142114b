// These fixes change a plain text at one position, and nothing above it.
import { DotdeckError } from '../../../shared/errors.ts';
import type { Position } from '../../base/diagnostics.ts';
import { splitFrontMatter } from '../../formats/front-matter.ts';
import { quoteInvalidValues } from '../../formats/yaml-repair.ts';

const textMoved = () => new DotdeckError('stale', 'What the fix would change is not where it was.');

/**
 * The first whole `from` at or after `start` is replaced. For a nested YAML key, `start` is the offset of its parent.
 */
export function replaceWord(text: string, start: number, { from, to }: { from: string; to: string }): string {
  for (let at = text.indexOf(from, start); at !== -1; at = text.indexOf(from, at + 1)) {
    const end = at + from.length;
    if (!/\w/.test(text.charAt(at - 1) + text.charAt(end))) return text.slice(0, at) + to + text.slice(end);
  }
  throw textMoved();
}

/** The value is written as the lenient reading takes it, so that what is in effect does not change. */
export function quoteLooseValue(text: string, { line }: Position): string {
  const { block, firstLine } = splitFrontMatter(text);
  const fixed = quoteInvalidValues(block);
  const loose = fixed.quoted.find(({ lineIndex }) => firstLine + lineIndex === line);
  if (!loose) throw textMoved();
  const quoted = fixed.block.split('\n')[loose.lineIndex]?.replace(/^[^:]*: /, '');
  const lines = text.split('\n');
  const key = lines[line - 1]?.slice(0, loose.column - 1).replace(/:$/, ': ');
  return lines.toSpliced(line - 1, loose.lineCount, `${key}${quoted}`).join('\n');
}

/** The quotes take what YAML reads as a comment into the value. */
export function quoteToLineEnd(text: string, { line }: Position): string {
  const lines = text.split('\n');
  const [, key, value] = /^([^:]*:[ \t]+)(.*)$/s.exec(lines[line - 1] ?? '') ?? [];
  if (!value) throw textMoved();
  return lines.with(line - 1, key + JSON.stringify(value.trimEnd())).join('\n');
}
