// This file applies the scanner to settings as people write them into files. Expanded secrets never get this far.
import {
  findSecrets,
  findSecretsInFile,
  isDistinctive,
  isOnlyReferences,
  isSecretKey,
  MASK_IN_PLACE,
} from './scanner.ts';
import { MASK, maskSpans, mergeSpans } from './spans.ts';
import { StringSet } from './string-set.ts';
import { flagIn } from './written-values.ts';

/** A value is shown only when it is nothing but references, after at most a scheme word. */
export function maskValue(value: string): string {
  return isOnlyReferences(value) ? value : MASK;
}

export function maskValues(map: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(map).map(([key, value]) => [key, maskValue(value)]));
}

const maskSetting = (text: string, name: string) => maskSpans(text, findSecrets(text, name, MASK_IN_PLACE));

/** The text is a URL or a command line. */
export function maskText(text: string): string {
  return maskSetting(text, '');
}

export function maskArguments(args: readonly string[]): string[] {
  return args.map((argument, index) => maskSetting(argument, flagIn(args[index - 1])));
}

/** The literal secrets in a file's text are masked, and so are their copies elsewhere in it. Lines stay lines. */
export function maskLiteralSecrets(source: string): string {
  const found = findSecretsInFile(source);
  const copies = new StringSet(found.flatMap(({ values }) => values).filter(isDistinctive)).findIn(source);
  return maskSpans(source, mergeSpans([...found, ...copies]));
}

function maskNested(value: unknown, key: string, isSecret: boolean): unknown {
  if (Array.isArray(value)) {
    if (isSecret) return value.map((item) => maskNested(item, key, true));
    return value.map((item, index) => maskNested(item, flagIn(value[index - 1]), false));
  }
  if (typeof value === 'object' && value !== null) return maskParameters({ ...value }, isSecret);
  if (value === null || typeof value === 'boolean') return value;
  if (isSecret) return maskValue(String(value));
  return typeof value === 'string' ? maskSetting(value, key) : value;
}

/** Free-form data is masked by the names of its keys, at any depth. */
export function maskParameters(map: Record<string, unknown>, allSecret = false): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(map).map(([key, value]) => [key, maskNested(value, key, allSecret || isSecretKey(key))]),
  );
}

/**
 * Every string in plain data is changed, keys too. A part in which nothing changes is returned as it is, not copied.
 */
export function mapStrings<T>(value: T, change: (text: string) => string): T {
  if (typeof value === 'string') return change(value) as T;
  if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) return value;
  if (Array.isArray(value)) {
    const items = value.map((item) => mapStrings(item, change));
    return items.every((item, index) => item === value[index]) ? value : (items as T);
  }
  let isChanged = false;
  const entries = Object.entries(value);
  for (const entry of entries) {
    const [key, item] = entry;
    entry[0] = change(key);
    entry[1] = mapStrings(item, change);
    isChanged ||= entry[0] !== key || entry[1] !== item;
  }
  return isChanged ? (Object.fromEntries(entries) as T) : value;
}

/** A secret that is known by its name in one place may stand again, with no name, in another. */
export function copyMasker(secrets: readonly string[]): <T>(value: T) => T {
  const distinctive = new StringSet(secrets.filter(isDistinctive));
  return (value) =>
    secrets.length === 0 ? value : mapStrings(value, (text) => maskSpans(text, distinctive.findIn(text)));
}
