import type { Position, Report } from '../../base/diagnostics.ts';
import { positionsIn } from '../../formats/positions.ts';

// A joiner or a variation selector belongs to emoji and to many scripts, but a run of them spells a message.
const HIDDEN =
  /[\u200b\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufeff\u{e0000}-\u{e007f}]|(?:\u200c|\u200d|\p{Variation_Selector}){3,}/gu;
/** The flags of England, Scotland and Wales are written with tag characters. */
const REGION_FLAG = /\u{1f3f4}[\u{e0061}-\u{e007a}]{5}\u{e007f}/u;
const FLAG_OR_HIDDEN = new RegExp(`(${REGION_FLAG.source})|${HIDDEN.source}`, 'gu');
/** This pattern holds no Latin-1 character, so the engine can skip a text that has only those. */
const MAYBE_HIDDEN = /[\ufe00-\ufe0f\u200b-\u200d\u202a-\u202e\u2060-\u2069\ufeff\udb40]/;

export const withoutHiddenText = (text: string) => text.replace(FLAG_OR_HIDDEN, '$1');

export function findHiddenText(text: string): RegExpExecArray[] {
  return MAYBE_HIDDEN.test(text) ? [...text.matchAll(FLAG_OR_HIDDEN)].filter(([, flag]) => flag === undefined) : [];
}

/** A model reads these characters, and a person who reviews the file does not see them. */
export function describeHiddenText(text: string): (Position & { message: string }) | undefined {
  const found = findHiddenText(text);
  const [first] = found;
  if (!first) return undefined;
  const total = found.reduce((sum, [run]) => sum + [...run].length, 0);
  const code = `U+${first[0].codePointAt(0)?.toString(16).toUpperCase()}`;
  const what = total === 1 ? `an invisible character, ${code}` : `${total} invisible characters, the first ${code}`;
  const message = `This text holds ${what}. A model reads what you cannot see, so remove any that you did not mean.`;
  return { message, ...positionsIn(text)(first.index) };
}

export const HIDDEN_TEXT_FIX = 'Remove the invisible characters';

export function checkHiddenText(text: string, report: Report): void {
  const found = describeHiddenText(text);
  if (found) report.add('warning', 'invisible_text', found.message, found, { fix: HIDDEN_TEXT_FIX });
}
