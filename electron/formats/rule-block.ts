// Rules go into a file of instructions in a block of their own. Each is one line that names its file, or its whole text.
import { DotdeckError } from '../../shared/errors.ts';
import { compareText } from '../../shared/order.ts';
import { normalizeId } from './names.ts';
import { appendParagraphs } from './paragraphs.ts';

const BEGIN = '<!-- dotdeck:rules:begin (exported from .agents/rules; edit them there) -->';
const END = '<!-- dotdeck:rules:end -->';
const TEXT_END = '<!-- dotdeck:rule:end -->';
const MARKER = /^<!-- dotdeck:rules:(begin|end)\b.*(?:\r?\n|$)/gm;
const TEXT_BEGIN = /^<!-- dotdeck:rule (.+) -->$/;
const BULLET = /^[-*+] +/;
const RULE_FILE = /(?:^|\/)rules\/(.+)\.mdc?$/i;

export interface BlockRule {
  name: string;
  /** The text is the rule's own, rather than a line of the index. */
  isWhole: boolean;
  text: string;
}

/** An item has no rule if it was added by hand. */
interface Item {
  written: string;
  id?: string;
  rule?: BlockRule;
}

export function splitRuleBlock(text: string): { before: string; block: string; inside: string; after: string } {
  const [begin, end, ...more] = text.includes('dotdeck:rules:') ? text.matchAll(MARKER) : [];
  if (!begin) return { before: text, block: '', inside: '', after: '' };
  if (begin[1] !== 'begin' || end?.[1] !== 'end' || more.length > 0)
    throw new DotdeckError(
      'parse_error',
      'The file needs one "dotdeck:rules:begin" comment and, after it, one "dotdeck:rules:end".',
    );
  const stop = end.index + end[0].length;
  return {
    before: text.slice(0, begin.index),
    block: text.slice(begin.index, stop),
    inside: text.slice(begin.index + begin[0].length, end.index),
    after: text.slice(stop),
  };
}

/** A line ends with its rule's file. */
function lineRuleOf(line: string): BlockRule | undefined {
  const file = line.split('`').at(-2) ?? '';
  const name = RULE_FILE.exec(file.slice(file.lastIndexOf('.agents/') + 1).slice(-1000))?.[1]?.replaceAll('/', '-');
  return name ? { name, isWhole: false, text: line.replace(BULLET, '') } : undefined;
}

function itemsOf(inside: string): Item[] {
  const lines = inside.split('\n').map((line) => line.replace(/\r$/, ''));
  const items: Item[] = [];
  const seen = new Set<string>();
  for (let at = 0; at < lines.length; at++) {
    const [start, line] = [at, lines[at]?.trimEnd() ?? ''];
    const name = TEXT_BEGIN.exec(line)?.[1];
    let rule: BlockRule | undefined;
    if (name) {
      do at++;
      while (at < lines.length && !lines[at]?.startsWith('<!-- dotdeck:rule'));
      if (lines[at]?.trimEnd() !== TEXT_END)
        throw new DotdeckError('parse_error', `The rule "${name}" needs a "dotdeck:rule:end" comment after its text.`);
      const text = lines.slice(start + 1, at).join('\n');
      rule = { name, isWhole: true, text: text.trim() };
    } else {
      // A formatter may wrap a long line, and indents the rest of it.
      while (BULLET.test(line) && /^ +\S/.test(lines[at + 1] ?? '')) at++;
      const wrapped = lines.slice(start, at + 1).map((each) => each.trimStart());
      rule = BULLET.test(line) ? lineRuleOf(wrapped.join(' ').trimEnd()) : undefined;
    }
    const written = lines.slice(start, at + 1).join('\n');
    const [id, last] = [rule && normalizeId(rule.name), items.at(-1)];
    if (id !== undefined && !seen.has(id)) {
      seen.add(id);
      items.push({ written, id, rule });
    } else if (last && !last.rule) last.written += `\n${written}`;
    else if (line) items.push({ written });
  }
  return items;
}

const joined = (texts: string[]) => texts.flatMap((text) => text.trimEnd() || []).join('\n\n');

/** `added` is the text in the block that belongs to no rule. */
export function readRuleBlock(text: string): { rules: Map<string, BlockRule>; added: string } {
  const items = itemsOf(splitRuleBlock(text).inside);
  return {
    rules: new Map(items.flatMap(({ id, rule }) => (id !== undefined && rule ? [[id, rule] as const] : []))),
    added: joined(items.flatMap(({ rule, written }) => (rule ? [] : written))),
  };
}

/** The text takes the block's place, or goes to the end of a file that has none. An empty one takes the gap with it. */
function replaceRuleBlock(text: string, replacement: string): string {
  const { before, block, after } = splitRuleBlock(text);
  if (!replacement)
    return !block ? text : after ? before + after.replace(/^\r?\n/, '') : before.replace(/(?<=\n)\r?\n$/, '');
  return block ? `${before}${replacement.trimEnd()}\n${after}` : appendParagraphs(text, replacement.trimEnd());
}

/**
 * Each change sets the rule with its ID, and null removes it. The rules are sorted and stand a blank line apart, so
 * that Git merges changes to different ones. What was added by hand stays, even once the block has gone.
 */
export function editRuleBlock(text: string, changes: ReadonlyMap<string, BlockRule | null>): string {
  const items = itemsOf(splitRuleBlock(text).inside);
  const present = new Set(items.map(({ id }) => id));
  const itemOf = (id: string, rule: BlockRule | null | undefined): Item[] => {
    if (!rule) return [];
    const written = rule.isWhole ? `<!-- dotdeck:rule ${rule.name} -->\n${rule.text}\n${TEXT_END}` : `- ${rule.text}`;
    return [{ id, rule, written }];
  };
  const fresh = [...changes.keys()]
    .filter((id) => !present.has(id))
    .sort(compareText)
    .reverse();
  const edited: Item[] = [];
  const addUpTo = (limit?: string) => {
    for (let id = fresh.at(-1); id !== undefined && (!limit || compareText(id, limit) < 0); id = fresh.at(-1)) {
      edited.push(...itemOf(id, changes.get(id)));
      fresh.pop();
    }
  };
  for (const item of items) {
    if (item.id !== undefined) addUpTo(item.id);
    edited.push(...(item.id !== undefined && changes.has(item.id) ? itemOf(item.id, changes.get(item.id)) : [item]));
  }
  addUpTo();
  const texts = edited.map(({ written }) => written);
  return replaceRuleBlock(text, joined(edited.some(({ rule }) => rule) ? [BEGIN, ...texts, END] : texts));
}

/** The result keeps what was added to the block by hand. A block that cannot be read stays whole. */
export function withoutRules(text: string): string {
  try {
    return replaceRuleBlock(text, readRuleBlock(text).added);
  } catch (error) {
    if (error instanceof DotdeckError) return text;
    throw error;
  }
}
