// Skills and commands use the placeholders of Claude Code: https://code.claude.com/docs/en/skills
import { valueByFoldedKey } from '../formats/names.ts';
import type { ResolvedEntryOf } from '../protocol/entry.ts';

/** A skill can ask for these facts about the run that loads it. */
export interface SkillContext {
  /** The agent works in this folder. */
  folder: string;
  sessionId?: string;
  effort?: string;
}

type Invoked = ResolvedEntryOf<'skill'> | ResolvedEntryOf<'command'>;

/** A quote counts only at the start of a word or after `=`, so that an apostrophe is text. */
const ARGUMENT_PART = /(?<![^\s=])(?:"((?:\\"|[^"])*)"|'([^']*)'|“([^“”]*)”)|\\([ "'])|(\s+)|[^\s\\=]+|[\\=]/g;
/** A number takes in its decimals, so that `$0.20` is seen as a price. */
const PLACEHOLDER =
  /(?<backslashes>\\{0,2})\$(?:\{(?<variable>CLAUDE_\w+)\}|ARGUMENTS\[(?<index>\d+)\]|(?<number>\d+(?:[.,]\d+)*)(?!\w|[.,]\d)|(?<word>[\p{L}_][\p{L}\p{N}_-]*))/gu;
/** The pattern matches Markdown's fenced blocks and code spans. */
const CODE = /^[ \t]*(```+|~~~+)[^`\n]*$.*?(?:^[ \t]*\1|(?!.))|`[^`\n]+`/gms;
const ALL = 'ARGUMENTS';

/**
 * Arguments are split as a shell would split them, but nothing expands, and a Windows path keeps its
 * backslashes.
 */
export function splitArguments(text: string): string[] {
  const words = text ? [''] : [];
  for (const [part, double, single, curly, escaped, space] of text.matchAll(ARGUMENT_PART)) {
    if (space) words.push('');
    else words.push(`${words.pop()}${double?.replaceAll('\\"', '"') ?? single ?? curly ?? escaped ?? part}`);
  }
  return words;
}

/** The front matter's `arguments` is a list, or names with spaces between them. */
function namesOf({ extra }: Invoked): string[] {
  const declared = valueByFoldedKey(extra, 'arguments');
  if (typeof declared === 'string') return declared.match(/[^\s,]+/g) ?? [];
  return Array.isArray(declared) ? declared.map((name) => (typeof name === 'string' ? name : '')) : [];
}

/**
 * `$1` may be an argument, but it may as well be a shell's, awk's or a price. So a skill that declares no arguments has
 * them only outside code, and only as far as it counts up from the first with no gap. A command counts from `$1`, and a
 * skill from `$0`.
 */
function shortForms(body: string, { kind, extra }: Invoked) {
  const everywhere = { isInCode: () => false, count: Number.POSITIVE_INFINITY };
  if (kind === 'command') return { ...everywhere, first: 1 };
  if (['arguments', 'argumenthint'].some((key) => valueByFoldedKey(extra, key) !== undefined))
    return { ...everywhere, first: 0 };
  const prose = body.replace(CODE, (code) => ' '.repeat(code.length));
  const isInCode = (offset: number) => prose[offset] === ' ';
  const used = new Set<string | undefined>();
  for (const { index: offset, groups: { backslashes, index, number } = {} } of body.matchAll(PLACEHOLDER))
    if (backslashes !== '\\' && (index || !isInCode(offset))) used.add(index ?? number);
  let count = 0;
  while (used.has(String(count))) count++;
  return { isInCode, count, first: 0 };
}

/** The body is filled in one pass, so that what is put in stays text. The arguments follow it if one is left over. */
export function fillPlaceholders(
  body: string,
  typed: string,
  invoked: Invoked,
  skillFolder: string | undefined,
  { folder, sessionId, effort }: SkillContext,
): string {
  const given = typed.trim();
  const words = splitArguments(given);
  const names = namesOf(invoked);
  const short = shortForms(body, invoked);
  const variables: Record<string, string | undefined> = {
    CLAUDE_SKILL_DIR: skillFolder,
    CLAUDE_PROJECT_DIR: folder,
    CLAUDE_SESSION_ID: sessionId,
    CLAUDE_EFFORT: effort,
  };
  const unplaced = new Set(words.keys());
  const wordAt = (position: number) => {
    unplaced.delete(position);
    return words[position];
  };
  const named = (name: string) => {
    if (name !== ALL) return wordAt(names.indexOf(name)) ?? '';
    unplaced.clear();
    return given;
  };

  function fill({ 0: whole, index: offset, groups = {} }: RegExpExecArray): string {
    const { backslashes, variable, index, number, word } = groups;
    if (variable) return variables[variable] === undefined ? whole : `${backslashes}${variables[variable]}`;
    // The name may end before the word does, as in `$issue-fix`, or in a script that has no spaces.
    const starts = word ? [word, word.split('-', 1)[0], /^\w+/.exec(word)?.[0]] : [];
    const name = starts.find((it) => it && (it === ALL || names.includes(it)));
    if (word ? !name : number && short.isInCode(offset)) return whole;
    if (backslashes === '\\') return whole.slice(1);
    if (name) return `${backslashes}${named(name)}${word?.slice(name.length)}`;
    if (number && (/\D/.test(number) || Number(number) >= short.count)) return whole;
    const value = wordAt(index ? Number(index) : Number(number) - short.first);
    return value === undefined ? whole : backslashes + value;
  }

  let [filled, end] = ['', 0];
  for (const match of body.matchAll(PLACEHOLDER)) {
    filled += body.slice(end, match.index) + fill(match);
    end = match.index + match[0].length;
  }
  return `${filled}${body.slice(end)}${unplaced.size > 0 ? `\n\nArguments: ${given}` : ''}`;
}
