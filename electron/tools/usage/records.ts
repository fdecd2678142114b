// These functions take values out of a record, whose form no tool documents or keeps stable.
import { valueAt } from '../formats/keys.ts';
import { textAt } from '../load/values.ts';
import type { RecordFacts } from './transcript.ts';

export type FoundUse = NonNullable<RecordFacts['uses']>[number];

export const SKILL_FILE = 'SKILL.md';

export const isSkillFile = (name: string) => /(?:^|[\\/])SKILL\.md$/.test(name);

export function timeOf(record: unknown): number | undefined {
  return Date.parse(textAt(record, ['timestamp']) ?? '') || undefined;
}

export function itemsAt(record: unknown, at: readonly string[]): unknown[] {
  const list = valueAt(record, at);
  return Array.isArray(list) ? list : [];
}

/** A message is one text, or a list of parts. A tool's result is no text part, and so is left out. */
export function textsAt(record: unknown, at: readonly string[]): string[] {
  const whole = textAt(record, at);
  return whole === undefined ? itemsAt(record, at).flatMap((part) => textAt(part, ['text']) ?? []) : [whole];
}

/** The result is the name in a message such as `/deploy now`. */
export const typedNameIn = (text = '') => /^\/([^\s/]{1,200})(?:\s|$)/.exec(text)?.[1];

export const useOf = (kind: FoundUse['kind'], name: string | undefined): FoundUse[] => (name ? [{ kind, name }] : []);

export function readOf(file: string | undefined): FoundUse[] {
  return file && isSkillFile(file) ? useOf('skill', file) : [];
}

/** One record or call may hold several uses, so each gets its place among them too. */
export function identified(uses: FoundUse[], id: string | undefined, at: number | undefined): FoundUse[] {
  return uses.map((use, index) => ({ ...use, id: id && `${id}:${index}`, at }));
}
