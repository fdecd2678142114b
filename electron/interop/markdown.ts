import { isDeepStrictEqual } from 'node:util';
import { dump } from 'js-yaml';
import { toPlainText } from '../editing/line-endings.ts';
import type { Field, Value } from '../protocol/formats/field.ts';
import { parseDocument } from '../protocol/formats/front-matter.ts';
import { Report } from '../protocol/report.ts';

interface Markdown {
  /** Prose such as `Fix #12` is whole here, though YAML ends it at the `#`. */
  keys: Record<string, Value>;
  body: string;
  /** False where only a lenient reader can take the front matter. */
  isYaml: boolean;
  /** Names each comment that was left out of `keys` and may have been meant as text. */
  cut: string[];
}

/** Reads another tool's file. Throws a `Fault`. */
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

const FRONT_MATTER = /^(\s*---.*\r?\n)((?:.*\r?\n)*?)(---+[ \t]*(?:\r?\n|$))/;

/** Sets these keys, or removes them for undefined, and sets the body if one is given. Other lines stay. */
export function editMarkdown(text: string, wanted: Record<string, string | undefined>, body?: string): string {
  const current = readMarkdown(text);
  const [head = '', opening = '---\n', lines = '', closing = '---\n'] = FRONT_MATTER.exec(text) ?? [];
  const block = Object.entries(wanted).reduce((edited, [key, value]) => {
    if (isDeepStrictEqual(current.keys[key], value)) return edited;
    const line = value === undefined ? '' : dump({ [key]: value }, { lineWidth: -1 });
    const old = new RegExp(`^["']?${key}["']?[ \\t]*:.*\\r?\\n(?:(?:\\r?\\n)*(?:[ \\t]|- ).*\\r?\\n)*`, 'm');
    return old.test(edited) ? edited.replace(old, () => line) : edited + line;
  }, lines);
  const rest = body === undefined || body === current.body ? text.slice(head.length) : `\n${body}\n`;
  if (!head && !block && !rest.trimStart().startsWith('---')) return rest.trimStart();
  return opening + block + (rest && !closing.endsWith('\n') ? `${closing}\n` : closing) + rest;
}
