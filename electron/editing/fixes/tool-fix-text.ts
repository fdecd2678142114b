// These functions make another tool's fix in a file's text as it was saved, and leave its other bytes alone.
import { load } from 'js-yaml';
import { DotdeckError } from '../../../shared/errors.ts';
import { quote, ReadError } from '../../base/diagnostics.ts';
import { splitFrontMatter } from '../../formats/front-matter.ts';
import { editFrontMatter, type FrontMatterValue, readDocument } from '../../formats/front-matter-edit.ts';
import { readJson, readJsonTree } from '../../formats/json.ts';
import { setJsonValue } from '../../formats/json-edit.ts';
import { toPlainText, withLineEndingsOf } from '../../formats/line-endings.ts';
import { splice } from '../../formats/text-edit.ts';
import { readToml } from '../../formats/toml.ts';
import { setTomlValue } from '../../formats/toml-edit.ts';
import { isYamlSyntax } from '../../formats/yaml.ts';
import { withoutHiddenText } from '../../protocol/checks/hidden-text.ts';
import type { ToolFix } from '../../tools/load/loader.ts';

export type TextFix = Extract<
  ToolFix,
  { type: 'addLine' | 'setKey' | 'renameKey' | 'removeByteOrderMark' | 'removeHiddenText' }
>;

const isJson = (file: string) => /\.jsonc?$/i.test(file);
const isToml = (file: string) => /\.toml$/i.test(file);

/** A text whose fences are broken has no front matter. */
function linesOfFrontMatter(text: string): number {
  try {
    const { firstLine } = splitFrontMatter(text);
    if (firstLine === 1) return 0;
    return 1 + text.split('\n').findIndex((line, index) => index >= firstLine - 1 && line.startsWith('---'));
  } catch (error) {
    if (!(error instanceof ReadError)) throw error;
    return 0;
  }
}

/** A blank line keeps the new one out of the paragraph below it. */
function addLine(saved: string, line: string): string {
  const text = toPlainText(saved);
  const lines = text.split('\n');
  const at = linesOfFrontMatter(text);
  const needsGap = lines[at]?.trim() !== '';
  return withLineEndingsOf(saved, lines.toSpliced(at, 0, line, ...(needsGap ? [''] : [])).join('\n'));
}

/** Front matter is edited by its top-level keys, so the one above a nested key is written anew. */
function setInFrontMatter(saved: string, { at, value }: Extract<TextFix, { type: 'setKey' }>): string {
  const [top = '', ...below] = at;
  if (below.length === 0) return editFrontMatter(saved, { [top]: value });
  const { block } = splitFrontMatter(toPlainText(saved));
  if (!isYamlSyntax(block) || /(^|\s)#/.test(block))
    throw new DotdeckError('refused', `${quote(at.join('.'))} cannot be set here without losing text. Edit the file.`);
  const edited = setJsonValue(JSON.stringify((block.trim() && load(block)) || {}), at, value ?? undefined);
  return editFrontMatter(saved, { [top]: (readJson(edited) as Record<string, FrontMatterValue>)[top] });
}

function renameKey(saved: string, { path, from, to }: Extract<TextFix, { type: 'renameKey' }>): string {
  function choose<Key>(keys: readonly Key[], nameOf: (key: Key) => unknown): Key {
    if (keys.some((key) => nameOf(key) === to))
      throw new DotdeckError('exists', `It has both ${quote(from)} and ${quote(to)}. Join them in the editor.`);
    const found = keys.findLast((key) => nameOf(key) === from);
    if (!found) throw new DotdeckError('stale', `It has no key ${quote(from)}.`);
    return found;
  }

  if (isJson(path)) {
    const root = readJsonTree(saved);
    const keys = root?.type === 'object' ? (root.children ?? []).flatMap(({ children }) => children?.[0] ?? []) : [];
    const { offset, length } = choose(keys, ({ value }) => value);
    return splice(saved, offset, offset + length, JSON.stringify(to));
  }
  const { line } = choose(readDocument(saved).fields, ({ key }) => key);
  const lines = toPlainText(saved).split('\n');
  const renamed = lines[line - 1]?.replace(from, () => to) ?? '';
  return withLineEndingsOf(saved, lines.with(line - 1, renamed).join('\n'));
}

/** A file that is not there has an empty text. One that does not parse throws. */
export function fixedText(saved: string, fix: TextFix): string {
  switch (fix.type) {
    case 'addLine':
      return addLine(saved, fix.line);
    case 'removeByteOrderMark':
      return saved.replace(/^\ufeff/, '');
    case 'removeHiddenText':
      return withLineEndingsOf(saved, withoutHiddenText(toPlainText(saved)));
    case 'renameKey':
      return renameKey(saved, fix);
    case 'setKey':
      if (isJson(fix.path)) return setJsonValue(saved, fix.at, fix.value ?? undefined);
      if (!isToml(fix.path)) return setInFrontMatter(saved, fix);
      // The editor's own parser would quote the broken line, which may hold a key.
      readToml(saved);
      return setTomlValue(saved, fix.at, fix.value);
  }
}
