import type { DiagnosticCode } from '../../shared/vocabulary.ts';
import { FILE_START, type Fix, type Position, pointOutInvisible, quote, type Report } from '../base/diagnostics.ts';
import { fold, foldKnown } from './names.ts';
import { renameKey, suggestKey } from './typos.ts';
import { type Field, isMap, type Value } from './values.ts';

const BOOLEANS = new Map([
  ...['true', 'yes', 'on', '1'].map((word) => [word, true] as const),
  ...['false', 'no', 'off', '0'].map((word) => [word, false] as const),
]);

function isAbsent(value: Value): boolean {
  return value === null || (typeof value === 'string' && value.trim() === '');
}

/** A list or a map may have been written as JSON inside quotes. */
export function unquoteJson(value: Value): Value {
  if (typeof value !== 'string' || !/^\s*[[{]/.test(value)) return value;
  try {
    return JSON.parse(value, (_key, item) => (typeof item === 'object' ? item : String(item)));
  } catch {
    return value;
  }
}

/** The result is undefined when the value is neither a list of text nor comma-separated text. */
export function toList(written: Value): string[] | undefined {
  const value = unquoteJson(written);
  if (typeof value === 'string') {
    // Cutting a broken list at its commas would give names with brackets, and a deny list that denies nothing.
    if (/^\[[^\]]*\]?$/.test(value.trim())) return undefined;
    return value
      .split(',')
      .map((item) => item.trim())
      .filter(Boolean);
  }
  return Array.isArray(value) && value.every((item) => typeof item === 'string') ? value : undefined;
}

/**
 * An instance gives typed access to one entry's keys. A wrong value is reported, reads as absent, and sets `failed`.
 */
export class Fields {
  failed = false;
  readonly report: Report;
  readonly #fields: readonly Field[];
  /** The keys are folded, and in the order of the fields. */
  readonly keys: readonly string[];
  readonly #start: Position;

  constructor(fields: readonly Field[], report: Report, start: Position = FILE_START) {
    this.#fields = fields;
    this.keys = fields.map(({ key }) => fold(key));
    this.report = report;
    this.#start = start;
  }

  /** The errors in a nested map fail this entry too. */
  nested(field: Field | undefined): Fields {
    const value = field && unquoteJson(field.value);
    if (field && !isMap(value)) this.reject(field, 'a map of keys and values');
    const children = field && isMap(value) ? Object.entries(value) : [];
    const { line, column } = field ?? this.#start;
    const nested = new Fields(
      (isMap(field?.value) && field.members?.()) || children.map(([key, value]) => ({ key, value, line, column })),
      this.report,
      { line, column },
    );
    nested.fail = (code, message, at) => this.fail(code, message, at ?? field);
    return nested;
  }

  fail(code: DiagnosticCode, message: string, at: Position = this.#start, fix?: Fix): void {
    this.failed = true;
    this.report.add('error', code, message, at, fix);
  }

  /** The message never quotes the value, which may be a secret. */
  reject(field: Field, expected: string): undefined {
    const cause = typeof field.value === 'string' ? pointOutInvisible(field.value) : '';
    this.fail('invalid_value', `${quote(field.key)} must be ${expected}.${cause}`, field);
    return undefined;
  }

  /** The result holds every key that is set under one of these names. */
  all(...names: string[]): Field[] {
    const wanted = names.map(foldKnown);
    return this.#fields.filter((field, index) => wanted.includes(this.keys[index] ?? '') && !isAbsent(field.value));
  }

  /** A key may be set under any of these names. Two that disagree are an error. */
  find(...names: string[]): Field | undefined {
    const found = this.all(...names);
    const first = found[0];
    if (found.length < 2) return first;
    const rival = found.find((other) => JSON.stringify(other.value) !== JSON.stringify(first?.value));
    if (first && rival) {
      const message = `${quote(first.key)} and ${quote(rival.key)} set one thing to different values. Keep one of them.`;
      this.fail('conflicting_fields', message, rival);
    }
    return first;
  }

  has(...names: string[]): boolean {
    return this.all(...names).length > 0;
  }

  text(...names: string[]): string | undefined {
    const field = this.find(...names);
    if (!field) return undefined;
    const isText = typeof field.value === 'string' && typeof (field.typed ?? '') === 'string';
    return isText ? String(field.value).trim() : this.reject(field, 'text; put it in quotes');
  }

  flag(name: string): boolean | undefined {
    const field = this.find(name);
    if (!field) return undefined;
    const flag = typeof field.value === 'string' ? BOOLEANS.get(field.value.trim().toLowerCase()) : undefined;
    return flag ?? this.reject(field, 'true or false (or yes/no, on/off, 1/0)');
  }

  wholeNumber(name: string, min: number, max: number): number | undefined {
    const field = this.find(name);
    if (!field) return undefined;
    const number =
      typeof field.value === 'string' && /^\s*\+?\d+(\.0)?\s*$/.test(field.value) ? Number(field.value) : -1;
    if (number >= min && number <= max) return number;
    return this.reject(field, `a whole number from ${min} to ${max}, in digits alone`);
  }

  list(...names: string[]): string[] | undefined {
    const field = this.find(...names);
    return field && (toList(field.value) ?? this.reject(field, 'a list of text, or comma-separated text'));
  }

  textMap(name: string): Record<string, string> | undefined {
    const field = this.find(name);
    if (!field) return undefined;
    for (const key of isMap(field.value) ? Object.keys(field.value).filter(pointOutInvisible) : []) {
      const message = `The name ${quote(key)} under ${quote(field.key)} is not what it seems.${pointOutInvisible(key)}`;
      this.report.add('warning', 'invisible_text', message, field);
    }
    const pairs = isMap(field.value) ? Object.entries(field.value).filter(([, value]) => value !== null) : undefined;
    if (pairs?.every((pair): pair is [string, string] => typeof pair[1] === 'string')) return Object.fromEntries(pairs);
    return this.reject(field, 'a map of names to text, such as { "NAME": "value" }');
  }

  /**
   * The result holds the keys that are not among `known`. One that looks like a typo for a known key of `minLength`
   * letters gets a warning.
   */
  unknown(known: readonly string[], minLength = 6): { field: Field; suggestion: string | undefined }[] {
    const unknown = [];
    for (const field of this.#fields) {
      if (known.includes(field.key) || known.some((name) => foldKnown(name) === fold(field.key))) continue;
      const suggestion = suggestKey(field.key, known, minLength);
      if (suggestion) {
        const message = `${quote(field.key)} is not a known key, so it has no effect. Did you mean "${suggestion}"?`;
        // A key of three letters is one slip from too much: "cmd" does not mean "cwd".
        const canRename = field.key.length > 3 && !this.keys.includes(foldKnown(suggestion));
        const fix = canRename ? renameKey(field.key, suggestion) : undefined;
        this.report.add('warning', 'unknown_field', message, field, fix);
      }
      unknown.push({ field, suggestion });
    }
    return unknown;
  }
}
