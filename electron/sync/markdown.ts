import { Report } from '../base/diagnostics.ts';
import { parseDocument } from '../formats/front-matter.ts';
import { toPlainText } from '../formats/line-endings.ts';
import type { Field, Value } from '../formats/values.ts';

interface Markdown {
  /** Prose such as `Fix #12` is whole here, though YAML ends it at the `#`. */
  keys: Record<string, Value>;
  body: string;
  /** False where only a lenient reader can take the front matter. */
  isYaml: boolean;
  /** Names each comment that was left out of `keys` and may have been meant as text. */
  cut: string[];
}

/** Reads another tool's file. Throws a `ReadError`. */
export function readMarkdown(text: string): Markdown {
  const report = new Report({ layer: 'global', path: '' });
  const { fields, body } = parseDocument(toPlainText(text), report);
  const { diagnostics } = report;
  const isCut = ({ line, uncut }: Field) =>
    uncut === undefined && diagnostics.some(({ code, source }) => code === 'truncated_value' && source.line === line);
  return {
    keys: Object.fromEntries(fields.map(({ key, value, uncut }) => [key, uncut ?? value])),
    body,
    isYaml: !diagnostics.some(({ code }) => code === 'frontmatter_not_yaml'),
    cut: fields.filter(isCut).map(({ key }) => `the comment after ${key}`),
  };
}
