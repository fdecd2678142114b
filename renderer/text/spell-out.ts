import { revealInvisible } from '../../shared/invisible.ts';
import { countOf } from './format.ts';

const SUMMARY_LENGTH = 280;
const LONGEST_GAP = 16;

function describeGap(gap: string): string {
  const blankLines = gap.split('\n').length - 2;
  if (blankLines > 1) return `\n⟦${countOf(blankLines, 'blank line')}⟧\n`;
  return gap.replace(/[ \t]+/g, (run) => (run.length > LONGEST_GAP ? `⟦${countOf(run.length, 'space')}⟧` : run));
}

/** Invisible characters are spelt out, and so is any white space wide enough to push what follows out of sight. */
export function spellOut(text: string): string {
  return revealInvisible(text).replace(/[ \t\n]{3,}/g, describeGap);
}

/** The summary is the start of a long text, with the number of characters that follow it. */
export function summarize(text: string): { start: string; more: number } {
  const characters = [...text];
  return {
    start: characters.slice(0, SUMMARY_LENGTH).join(''),
    more: Math.max(characters.length - SUMMARY_LENGTH, 0),
  };
}
