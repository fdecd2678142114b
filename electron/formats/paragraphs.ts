// Two Markdown texts are compared and joined by their paragraphs, so that nothing is said twice or cut in half.

/**
 * A paragraph is the least that may move by itself. A code block, a table and a numbered list are each one, and so is
 * an item of any other list with all that is indented below it.
 */
export interface Paragraph {
  type: 'heading' | 'item' | 'code' | 'comment' | 'prose';
  text: string;
  /** Paragraphs that differ only in their wrapping or their bullets have one key. */
  key: string;
  /** The section is named by the headings above, without the title. A heading lies in its own section. */
  section: string;
  /** This is the level of the section's heading, and 0 above the first. */
  level: number;
  /** The lines are counted from 0, and the one at `end` is not included. */
  start: number;
  end: number;
}

const FENCE = /^\s*(?:(?:[*+-]|\d{1,9}[.)]) +)?(`{3,}(?=[^`]*$)|~{3,})/;
const HEADING = /^ {0,3}(#{1,6})(?:\s|$)/;
const BULLET = /^ ?[*+-] /;
const NUMBER = /^ ?\d{1,9}[.)] /;
const COMMENT = /^ {0,3}<!--/;

const isBlank = (line = '') => line.trim() === '';

/** The result is the line after the code block or comment that starts at this one, or else the next line. */
function skipFrom(lines: readonly string[], at: number): number {
  const fence = FENCE.exec(lines[at] ?? '')?.[1];
  if (!fence && !COMMENT.test(lines[at] ?? '')) return at + 1;
  const closes = (line = '') =>
    fence ? line.trim().startsWith(fence) && /^[`~]+$/.test(line.trim()) : line.includes('-->');
  let end = fence ? at + 1 : at;
  while (end < lines.length - 1 && !closes(lines[end])) end += 1;
  return Math.min(end + 1, lines.length);
}

function typeOf(line: string): Paragraph['type'] {
  if (HEADING.test(line)) return 'heading';
  if (BULLET.test(line)) return 'item';
  if (COMMENT.test(line)) return 'comment';
  return FENCE.test(line) && !NUMBER.test(line) ? 'code' : 'prose';
}

function endOf(lines: readonly string[], start: number): number {
  const first = lines[start] ?? '';
  const [type, isNumbered] = [typeOf(first), NUMBER.test(first)];
  let end = skipFrom(lines, start);
  if (type !== 'item' && type !== 'prose') return end;
  for (;;) {
    let next = end;
    while (next < lines.length && isBlank(lines[next])) next += 1;
    const line = lines[next];
    if (line === undefined) return end;
    const isBelow = /^(?: {2}|\t)/.test(line) && (type === 'item' || isNumbered || /^(?: {4}|\t)/.test(line));
    const goesOn = NUMBER.test(line) ? isNumbered : next === end && typeOf(line) === 'prose';
    if (!isBelow && !goesOn) return end;
    end = skipFrom(lines, next);
  }
}

/** The text has plain line endings. */
export function paragraphsOf(text: string): Paragraph[] {
  const lines = text.split('\n');
  const found: Paragraph[] = [];
  const headings: string[] = [];
  let section = '';
  for (let start = 0; start < lines.length; ) {
    const first = lines[start] ?? '';
    const end = isBlank(first) ? start + 1 : endOf(lines, start);
    const own = lines.slice(start, end).join('\n');
    let type = typeOf(first);
    if (type === 'comment' && !own.trimEnd().endsWith('-->')) type = 'prose';
    const words = type === 'code' ? own.split('\n').map((line) => line.trimEnd()) : own.trim().split(/\s+/);
    const key =
      type === 'code' ? words.join('\n') : words.slice(type === 'item' || type === 'heading' ? 1 : 0).join(' ');
    if (type === 'heading') {
      headings.length = (HEADING.exec(first)?.[1] ?? '#').length;
      headings[headings.length - 1] = key.toLowerCase().slice(0, 200);
      section = headings.slice(1).filter(Boolean).join('\n') || `# ${headings[0]}`;
    }
    if (!isBlank(own)) found.push({ type, text: own, key, section, level: headings.length, start, end });
    start = end;
  }
  return found;
}

/** Headings, rules and comments instruct no one. */
const saysSomething = ({ type, key }: Paragraph) => type !== 'heading' && type !== 'comment' && !/^[-*_= ]*$/.test(key);

export const statementsOf = (text: string) => paragraphsOf(text).filter(saysSomething);

/** The result lists what `text` says and `other` does not. */
export function missingFrom(other: string, text: string): Paragraph[] {
  const known = new Set(statementsOf(other).map(({ key }) => key));
  return statementsOf(text).filter(({ key }) => !known.has(key));
}

const sizeOf = (paragraphs: readonly Paragraph[]) => paragraphs.reduce((sum, { key }) => sum + key.length, 0);

/** Half or more of the shorter text stands in the other. With `rewords`, it may stand there in other words. */
export function overlaps(a: string, b: string, { rewords = false } = {}): boolean {
  const [own, missing] = [sizeOf(statementsOf(a)), missingFrom(b, a)];
  const reworded = rewords ? [...pairUp(missing, missingFrom(a, b)).keys()] : [];
  const shared = own - sizeOf(missing) + sizeOf(reworded);
  return shared > 0 && shared * 2 >= Math.min(own, sizeOf(statementsOf(b)));
}

/** Each of two texts may have many paragraphs that the other lacks, and only this many pairs are compared. */
const MAX_PAIRS = 100_000;

/** The result gives each paragraph of `fresh` the one of `old` that has half or more of its words, if there is one. */
function pairUp(fresh: readonly Paragraph[], old: readonly Paragraph[]): Map<Paragraph, Paragraph> {
  const pairs = new Map<Paragraph, Paragraph>();
  if (fresh.length * old.length > MAX_PAIRS) return pairs;
  const wordsOf = ({ key }: Paragraph) => new Set(key.toLowerCase().match(/[\p{L}\d]+/gu));
  const free = new Map(old.map((each) => [each, wordsOf(each)]));
  for (const paragraph of fresh) {
    const words = wordsOf(paragraph);
    let [best, most]: [Paragraph | undefined, number] = [undefined, 0.499];
    for (const [other, its] of free) {
      const share = [...words].filter((word) => its.has(word)).length / Math.max(words.size, its.size);
      if (other.type === paragraph.type && other.section === paragraph.section && share > most)
        [best, most] = [other, share];
    }
    if (best && free.delete(best)) pairs.set(paragraph, best);
  }
  return pairs;
}

export interface Joined {
  text: string;
  /** These paragraphs came in beside, or in place of, one that says nearly the same. */
  reworded: Paragraph[];
}

/** A line that ends in a colon and the code below it mean little apart, so either comes along with the other. */
function withCompanions(added: Set<Paragraph>, theirs: readonly Paragraph[], ours: readonly Paragraph[]): void {
  const placeOf = ({ section, key }: Paragraph) => `${section}\0${key}`;
  const places = new Set(ours.map(placeOf));
  for (const [index, paragraph] of theirs.entries()) {
    const before = theirs[index - 1];
    const isLedIn = before?.type === 'prose' && /:\**$/.test(before.key) && paragraph.type !== 'heading';
    if (!isLedIn) continue;
    if (added.has(paragraph) && !places.has(placeOf(before))) added.add(before);
    else if (added.has(before) && paragraph.type === 'code' && !places.has(placeOf(paragraph))) added.add(paragraph);
  }
}

/**
 * What `more` says and `text` lacks goes into the section of the same name, after the paragraph that it followed. With
 * `rewords`, it takes the place of a paragraph that says nearly the same. No other line of `text` changes.
 */
export function joinParagraphs(text: string, more: string, { rewords = false } = {}): Joined {
  const [ours, theirs] = [paragraphsOf(text), paragraphsOf(more)];
  const [ourKeys, theirKeys] = [ours, theirs].map((all) => new Set(all.filter(saysSomething).map(({ key }) => key)));
  const fresh = theirs.filter((each) => saysSomething(each) && !ourKeys?.has(each.key));
  if (fresh.length === 0 && ours.length > 0) return { text, reworded: [] };
  const pairs = pairUp(
    fresh,
    ours.filter((each) => saysSomething(each) && !theirKeys?.has(each.key)),
  );
  const reworded = [...pairs.keys()];
  if (fresh.length === theirs.filter(saysSomething).length && !(rewords && pairs.size > 0))
    return { text: [text, more].filter(Boolean).join('\n\n'), reworded };

  const comments = new Set(ours.map(({ key }) => key));
  const added = new Set([...fresh, ...theirs.filter(({ type, key }) => type === 'comment' && !comments.has(key))]);
  withCompanions(added, theirs, ours);
  const indexes = new Map(ours.map((each, index) => [each, index]));
  const sections = Map.groupBy(ours, ({ section }) => section);
  const places = new Map(ours.toReversed().map((each) => [`${each.section}\0${each.key}`, each]));
  const nextOf = (paragraph: Paragraph) => ours[(indexes.get(paragraph) ?? 0) + 1];
  const lastWhile = (from: Paragraph, goesOn: (next: Paragraph, last: Paragraph) => boolean) => {
    let last = from;
    for (let next = nextOf(last); next && goesOn(next, last); next = nextOf(last)) last = next;
    return last;
  };

  const inserted = new Map<Paragraph | undefined, Paragraph[]>();
  const replaced = new Map<Paragraph, Paragraph>();
  /** The anchor is the last paragraph of `text` that `more` has reached, and new sections wait for their first line. */
  let anchor: Paragraph | undefined;
  let waiting: Paragraph[] = [];
  for (const paragraph of theirs) {
    const section = sections.get(paragraph.section);
    const twin = places.get(`${paragraph.section}\0${paragraph.key}`) ?? pairs.get(paragraph);
    if (paragraph.type === 'heading') {
      waiting = section ? [] : [...waiting.filter(({ level }) => level < paragraph.level), paragraph];
      anchor = section?.[0] ?? anchor;
      continue;
    }
    anchor = twin ?? anchor;
    if (twin && rewords && pairs.has(paragraph)) replaced.set(twin, paragraph);
    else if (added.has(paragraph)) {
      let after = anchor ?? section?.at(-1) ?? ours.at(-1);
      const [opened] = waiting;
      if (after && opened) after = lastWhile(after, (next) => next.type !== 'heading' || next.level > opened.level);
      else if (after && paragraph.type !== 'item')
        after = lastWhile(
          after,
          (next, last) => next.type === 'item' && (last.type === 'item' || last.key.endsWith(':')),
        );
      const list = inserted.get(after) ?? [];
      list.push(...waiting, paragraph);
      inserted.set(after, list);
      [anchor, waiting] = [after, []];
    }
  }

  const lines = text.split('\n');
  const parts = ours.flatMap((paragraph, index) => {
    let last = paragraph;
    const gapBefore = (next: Paragraph) => (last.type === 'item' && next.type === 'item' ? [] : ['']);
    const own = [replaced.get(paragraph)?.text ?? paragraph.text];
    for (const each of inserted.get(paragraph) ?? []) {
      // Another bullet would start another list.
      const bullet = each.type === 'item' && last.type === 'item' && BULLET.exec(paragraph.text)?.[0];
      own.push(...gapBefore(each), bullet ? each.text.replace(BULLET, bullet) : each.text);
      last = each;
    }
    const next = ours[index + 1];
    if (!next) return own;
    return [...own, ...(last === paragraph ? lines.slice(paragraph.end, next.start) : gapBefore(next))];
  });
  return { text: parts.join('\n'), reworded };
}

/** One blank line stands between the two. */
export function appendParagraphs(text: string, more: string): string {
  const gap = !text || /\n\r?\n$/.test(text) ? '' : text.endsWith('\n') ? '\n' : '\n\n';
  return `${text}${gap}${more}\n`;
}

/** All of `part` must stand in `text`, as whole lines. */
export const hasParagraphs = (text: string, part: string) => `\n${text.trim()}\n`.includes(`\n${part}\n`);
