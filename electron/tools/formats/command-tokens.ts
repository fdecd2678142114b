// A command's text is split into tokens here: plain text, arguments and shell lines. Each tool's spelling is made from those.
import type { ShellLine } from '../../formats/shell-lines.ts';

/** The first word is 1, and all of them together are 0. */
export interface Argument {
  argument: number;
  isInCode?: boolean;
}

/** This looks like an argument and is none, as a price or awk's `$2` is. */
export interface Literal {
  literal: string;
  isInCode: boolean;
}

export type Inline = string | Argument | Literal;
export interface Shell {
  shell: Inline[];
}
export type Token = Inline | Shell;

export interface Syntax {
  shellLinesOf(text: string): ShellLine[];
  /** The first word has this number after its `$`. */
  first: 0 | 1;
  /** The command says that it takes arguments, so each of `$1` to `$9` is one. */
  isDeclared: boolean;
  /** A number may be an argument in a fenced block too, where it is more often a script's own. */
  fillsBlocks?: boolean;
  /** The tool takes the backslash off a `\$1` before the shell sees it. */
  escapesShell?: boolean;
  /** The entry that the text was exported from has these only as text. */
  literals?: ReadonlySet<string>;
  /** Each of these names stands for the word in its place. */
  names?: readonly string[];
  /** An export wrote each of these texts in place of a shell line. */
  written?: ReadonlyMap<string, Shell>;
}

export const isShell = (token: Token): token is Shell => typeof token === 'object' && 'shell' in token;
export const isArgument = (token: Token): token is Argument => typeof token === 'object' && 'argument' in token;
export const isLiteral = (token: Token): token is Literal => typeof token === 'object' && 'literal' in token;

export const inlinesOf = (tokens: readonly Token[]) =>
  tokens.flatMap((token) => (isShell(token) ? token.shell : token));
export const argumentsOf = (tokens: readonly Token[]) =>
  new Set(inlinesOf(tokens).flatMap((token) => (isArgument(token) ? token.argument : [])));

export const fitsInSpan = (command: string) => !/[`\n]/.test(command);

/** The model gets this in place of a shell line that its tool cannot run. */
export const asRequest = (command: string) =>
  fitsInSpan(command)
    ? `(run \`${command}\` and use its output here)`
    : `Run this, and use its output here:\n\`\`\`\`sh\n${command}\n\`\`\`\``;
const REQUEST = /\(run `[^`\n]+` and use its output here\)|Run this, and use its output here:\n`{4}sh\n[\s\S]*?\n`{4}/g;

const DOLLAR = /(\\{0,2})\$(ARGUMENTS(?:\[(\d+)\])?|\d+(?:[.,]\d+)*\w*|[A-Za-z_]\w*)/g;
const CODE = /^[ \t]*(`{3,}|~{3,})[^`\n]*$[\s\S]*?(?:^[ \t]*\1|(?![\s\S]))|`[^`\n]+`/gm;
/** Each match is one segment of shell code, and the group is one in single quotes. */
const SHELL_SEGMENT = /\\.?|"(?:[^"\\\n]|\\.)*"?|('[^'\n]*'?)|[^"'\\]+/g;
/** In prose, a number up to this is an argument even with none before it. A higher one is more likely a price. */
const MAX_LONE_NUMBER = 3;

/** A number is an argument or not by what else the command has, so it waits until all of the text is read. */
type Undecided = Inline | (Literal & { mayBe: number; isInBlock: boolean });

/** Each character of the result says where the text's own lies: in prose, a span, a block or quotes within code. */
function contextsIn(text: string, isShellLine: boolean): string {
  const marked = (code: string, mark: string) =>
    code.replace(SHELL_SEGMENT, (all, single) => (single ? 'q' : mark).repeat(all.length));
  if (isShellLine) return marked(text, 's');
  let contexts = '';
  for (const { 0: code, 1: fence, index } of text.matchAll(CODE))
    contexts = contexts.padEnd(index, 'p') + marked(code, fence ? 'b' : 's');
  return contexts.padEnd(text.length, 'p');
}

function cut(text: string, isShellLine: boolean, syntax: Syntax): Undecided[] {
  if (!text.includes('$')) return [text];
  const contexts = contextsIn(text, isShellLine);
  const tokens: Undecided[] = [];
  let end = 0;
  for (const { 0: all, 1: backslashes = '', 2: word = '', 3: index, index: start } of text.matchAll(DOLLAR)) {
    const [isNumber, named] = [/^\d/.test(word), syntax.names?.indexOf(word) ?? -1];
    if (!isNumber && named < 0 && !word.startsWith('ARGUMENTS')) continue;
    const offset = start + backslashes.length;
    const [place, isEscaped] = [contexts[offset], backslashes.length === 1];
    // In a shell line, the backslash is the shell's own, except in Claude Code.
    tokens.push(text.slice(end, isEscaped && (!isShellLine || syntax.escapesShell) ? start : offset));
    end = start + all.length;
    const literal = { literal: `$${word}`, isInCode: place !== 'p' };
    // Single quotes are where awk has its fields.
    const mayBe = /^\d$/.test(word) && place !== 'q' ? Number(word) + 1 - syntax.first : 0;
    if (isEscaped || syntax.literals?.has(literal.literal) || (isNumber && mayBe === 0)) tokens.push(literal);
    else if (isNumber) tokens.push({ ...literal, mayBe, isInBlock: place === 'b' });
    else tokens.push({ argument: index ? Number(index) + 1 : named + 1, isInCode: literal.isInCode });
  }
  return [...tokens, text.slice(end)];
}

/** `$5` may as well be a price. Unless arguments are declared, they count up from the first with no gap. */
function resolveNumbers(
  undecided: (Undecided | { shell: Undecided[] })[],
  { isDeclared, fillsBlocks }: Syntax,
): Token[] {
  const isUndecided = (token: Undecided) => typeof token === 'object' && 'mayBe' in token;
  const all: Undecided[] = inlinesOf(undecided);
  const numbers = all.filter(isUndecided).filter(({ isInBlock }) => fillsBlocks || !isInBlock);
  const used = new Set([...argumentsOf(undecided), ...numbers.map(({ mayBe }) => mayBe)]);
  let count = 0;
  while (used.has(count + 1)) count += 1;
  function resolve(token: Undecided): Inline {
    if (!isUndecided(token)) return token;
    const { mayBe, isInCode } = token;
    const isTaken = isDeclared || mayBe <= count || (!isInCode && mayBe <= MAX_LONE_NUMBER);
    return isTaken ? { argument: mayBe, isInCode } : token;
  }
  return undecided.map((token) => (isShell(token) ? { shell: token.shell.map(resolve) } : resolve(token)));
}

export function tokenize(text: string, syntax: Syntax): Token[] {
  const lines = syntax.shellLinesOf(text).map((line) => ({ ...line, shell: cut(line.command, true, syntax) }));
  for (const { 0: request, index } of syntax.written?.size ? text.matchAll(REQUEST) : []) {
    const line = syntax.written?.get(request);
    if (line) lines.push({ ...line, command: '', offset: index, length: request.length });
  }
  const tokens: (Undecided | { shell: Undecided[] })[][] = [];
  let end = 0;
  for (const { offset, length, shell } of lines.sort((one, other) => one.offset - other.offset)) {
    if (offset < end) continue;
    tokens.push(cut(text.slice(end, offset), false, syntax), [{ shell }]);
    end = offset + length;
  }
  tokens.push(cut(text.slice(end), false, syntax));
  return resolveNumbers(
    tokens.flat().filter((token) => token !== ''),
    syntax,
  );
}
