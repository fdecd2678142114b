import { revealInvisible } from '../../shared/invisible.ts';

const graphemes = new Intl.Segmenter();

/** A user's text becomes one line of at most `length` characters, with nothing invisible in it. */
export function shortLine(text: string, length: number): string {
  const kept: string[] = [];
  for (const { segment } of graphemes.segment(text.replace(/[ \t\r\n]+/g, ' ').trim())) {
    if (kept.push(segment) > length) return `${revealInvisible(kept.slice(0, length - 1).join(''))}…`;
  }
  return revealInvisible(kept.join(''));
}

/** In a menu, a single ampersand would mark an access key. */
export function menuText(text: string, length: number): string {
  return shortLine(text, length).replaceAll('&', '&&');
}
