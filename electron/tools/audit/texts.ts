// These functions write a setting or a command as the text of an item.
import { isMap, quoteIfUnclear } from '../../formats/values.ts';
import { pairsAt } from '../load/values.ts';
import type { Command } from './item.ts';

export function joinWords(words: readonly unknown[]): string {
  return words.map((word) => (typeof word === 'string' ? quoteIfUnclear(word) : JSON.stringify(word))).join(' ');
}

/** `String` would throw on a set of keys that has one named `toString`. */
export const valueText = (value: unknown) => (typeof value === 'object' ? JSON.stringify(value) : String(value));

/** Each value that is not a set of keys gets a line, which starts with its dotted key. */
export function keyLines(value: unknown, key = ''): string[] {
  const pairs = pairsAt(value);
  if (pairs.length > 0) return pairs.flatMap(([name, each]) => keyLines(each, key ? `${key}.${name}` : name));
  if (isMap(value) && !key) return [];
  return [key ? `${key}: ${valueText(value)}` : valueText(value)];
}

const isScalar = (value: unknown) => typeof value !== 'object';

/** The tools write a program and its arguments in several ways. The result is undefined where there is no program. */
export function commandOf(
  program: unknown,
  args?: unknown,
  more: { cwd?: unknown; env?: unknown } = {},
): Command | undefined {
  const words = [program, args ?? []]
    .flat()
    .filter((word) => word !== undefined && isScalar(word))
    .map(String);
  if (program === undefined || program === null || !words[0]?.trim()) return undefined;
  return {
    run: typeof program === 'string' && words.length === 1 ? program : words,
    cwd: typeof more.cwd === 'string' ? more.cwd : undefined,
    env: Object.fromEntries(pairsAt(more.env).map(([name, value]) => [name, valueText(value)])),
  };
}

export function commandText({ run }: Command): string {
  if (typeof run === 'string') return run;
  const [program, ...args] = run;
  return [program, joinWords(args)].join(' ').trimEnd();
}

export function commandWithVariables(command: Command): string {
  return [commandText(command), ...keyLines({ ...command.env }).map((line) => `env.${line}`)].join('\n');
}
