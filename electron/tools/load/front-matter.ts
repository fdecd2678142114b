// Each tool finds the front matter in its own way, and forgives other faults. This file holds what they have in common.
import { CORE_SCHEMA, mergeTag, timestampTag, YAMLException } from 'js-yaml';
import { MAX_FILE_BYTES } from '../../base/limits.ts';
import { readPlainFrontMatter } from '../../formats/plain-front-matter.ts';
import { isMap, type Value } from '../../formats/values.ts';
import { checkExpansion } from '../../formats/yaml.ts';

/** This is how version 4 of js-yaml, which Gemini CLI and OpenCode have, gives values their types. */
export const OLDER_SCHEMA = CORE_SCHEMA.withTags(mergeTag, timestampTag);

/** Each forgiven line costs one more parse of the whole text, so a long text is forgiven fewer. */
const MAX_FORGIVEN_LINES = 100;

const isSurelyText = (value: Value): boolean =>
  isMap(value) ? Object.values(value).every(isSurelyText) : /^(?!(true|false)$)\D|^$/i.test(String(value));

/**
 * The fast reader leaves every value as text, so it serves only where YAML would see no number, date or flag. With
 * `wanted`, the other keys are left out.
 */
export function readPlainKeys(saved: string, wanted?: readonly string[]) {
  const plain = readPlainFrontMatter(saved);
  if (!plain) return undefined;
  const keys: Record<string, unknown> = {};
  for (const { key, value } of plain.fields) {
    if (wanted && !wanted.includes(key)) continue;
    if (!isSurelyText(value)) return undefined;
    keys[key] = value;
  }
  return { keys, bodyStart: plain.bodyStart };
}

/** The text starts on the file's line `firstLine`. A key that is not written at its top level gets line 1. */
export function lineOfKey(text: string, key: string, firstLine = 1): number {
  const index = text.split('\n').findIndex((line) => line.startsWith(`${key}:`));
  return index === -1 ? 1 : firstLine + index;
}

/** Aliases can make a few lines stand for millions of values. Such data throws a `ReadError`, before anything walks it. */
export function withinLimits<Data>(source: string, data: Data): Data {
  if (/&\S/.test(source) && /\*\S/.test(source)) checkExpansion(data);
  return data;
}

interface YamlFault {
  reason: string;
  /** The lines are counted from 0. */
  index: number;
}

/** The tools' parsers let a quotation or a bracket go on at any indentation, which Dotdeck's refuses. */
export function indentRunOn(line: string, reason: string): string {
  return reason === 'deficient indentation' && line ? `        ${line}` : line;
}

/** `forgive` rewrites the line at which `parse` fails. The fault stands once it leaves that line as it is. */
export function parseForgiving<Data>(
  text: string,
  parse: (source: string) => Data,
  forgive = indentRunOn,
): { data: Data; fault?: undefined } | { data?: undefined; fault: YamlFault } {
  const lines = text.split('\n');
  for (let forgiven = 0; ; forgiven += 1) {
    try {
      return { data: parse(lines.join('\n')) };
    } catch (error) {
      if (!(error instanceof YAMLException)) throw error;
      const [reason, index] = [error.reason, Math.min(error.mark?.line ?? 0, lines.length - 1)];
      const changed = forgive(lines[index] ?? '', reason);
      const isSpent = forgiven === MAX_FORGIVEN_LINES || forgiven * text.length > MAX_FILE_BYTES;
      if (changed === lines[index] || isSpent) return { fault: { reason, index } };
      lines[index] = changed;
    }
  }
}
