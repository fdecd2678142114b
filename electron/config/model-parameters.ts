// This file lists the model parameters that Dotdeck knows. `check` and a run both go by it, so they cannot disagree.

import { PROVIDER_IDS } from '../../shared/providers.ts';
import { quote } from '../base/diagnostics.ts';
import { fold } from '../formats/names.ts';

interface Rule<T> {
  expected: string;
  /** The result is undefined for a wrong value. */
  read(value: unknown): T | undefined;
}

function numberRule(expected: string, isAllowed: (number: number) => boolean): Rule<number> {
  return {
    expected,
    read(value) {
      const number = typeof value === 'string' && value.trim() ? Number(value) : value;
      return typeof number === 'number' && isAllowed(number) ? number : undefined;
    },
  };
}

function oneOf<const Word extends string>(...words: Word[]): Rule<Word> {
  return { expected: `one of ${words.join(', ')}`, read: (value) => words.find((word) => word === value) };
}

const NUMBER = numberRule('a number', Number.isFinite);
const COUNT = numberRule('a whole number, 1 or more', (number) => Number.isInteger(number) && number >= 1);
const TEXTS: Rule<string[]> = {
  expected: 'text, or a list of text',
  read(value) {
    const list: unknown[] = Array.isArray(value) ? value : [value];
    return list.every((item) => typeof item === 'string') ? list : undefined;
  },
};

/**
 * Each rule has the AI SDK's name for its parameter, except the last three, which Dotdeck reads itself and never sends.
 */
const RULES = {
  temperature: NUMBER,
  topP: NUMBER,
  topK: NUMBER,
  maxOutputTokens: COUNT,
  presencePenalty: NUMBER,
  frequencyPenalty: NUMBER,
  seed: numberRule('a whole number', Number.isInteger),
  stopSequences: TEXTS,
  reasoning: oneOf('none', 'minimal', 'low', 'medium', 'high', 'xhigh'),
  api: oneOf('responses', 'chat'),
  contextWindow: COUNT,
  idleTimeout: numberRule('a number of seconds, above 0 and up to 86400', (number) => number > 0 && number <= 86_400),
};

/** The keys are the names that a file gives, folded. */
const NAMES = new Map<string, keyof typeof RULES>([
  ['temperature', 'temperature'],
  ['topp', 'topP'],
  ['topk', 'topK'],
  ['maxtokens', 'maxOutputTokens'],
  ['maxoutputtokens', 'maxOutputTokens'],
  ['presencepenalty', 'presencePenalty'],
  ['frequencypenalty', 'frequencyPenalty'],
  ['seed', 'seed'],
  ['stop', 'stopSequences'],
  ['reasoningeffort', 'reasoning'],
  ['api', 'api'],
  ['contextwindow', 'contextWindow'],
  ['numctx', 'contextWindow'],
  ['idletimeout', 'idleTimeout'],
]);

export type KnownParameters = { [Name in keyof typeof RULES]?: NonNullable<ReturnType<(typeof RULES)[Name]['read']>> };

export interface ReadParameters {
  known: KnownParameters;
  /** A provider's own options stay as they were written. */
  other: Record<string, unknown>;
  /** Each known parameter with a wrong value is listed by its name as written. */
  problems: { name: string; message: string }[];
}

export function readParameters(parameters: Readonly<Record<string, unknown>>): ReadParameters {
  const result: ReadParameters = { known: {}, other: {}, problems: [] };
  for (const [name, written] of Object.entries(parameters)) {
    const option = NAMES.get(fold(name));
    if (!option) {
      result.other[name] = written;
      continue;
    }
    const { expected, read } = RULES[option];
    const value = read(written);
    if (value !== undefined) Object.assign(result.known, { [option]: value });
    else result.problems.push({ name, message: `The model parameter ${quote(name)} must be ${expected}.` });
  }
  return result;
}

export function unsupportedProviderMessage(provider: string): string {
  return `Dotdeck does not support the provider ${quote(provider)}. Use one of ${PROVIDER_IDS.join(', ')}.`;
}
