// Each tool spells a command's arguments and shell lines in its own way. The text of `.agents` is translated here.
import { isDeepStrictEqual } from 'node:util';
import { type ShellLine, shellLinesOf } from '../../formats/shell-lines.ts';
import { shellLinesOfSkill } from '../audit/skills.ts';
import { bracedIn } from './braces.ts';
import {
  argumentsOf,
  asRequest,
  fitsInSpan,
  type Inline,
  inlinesOf,
  isArgument,
  isLiteral,
  isShell,
  type Shell,
  type Syntax,
  type Token,
  tokenize,
} from './command-tokens.ts';
import { UntranslatableError, unlessUntranslatable } from './errors.ts';

export interface CommandText {
  description: string;
  argumentHint: string;
  body: string;
}

/** A text is read with its hint, and with the names that its `arguments` key gives to the words. */
export type Prompt = Omit<CommandText, 'description'> & Pick<Syntax, 'names'>;

/** A writer spells the tokens of a command for one reader, which is a tool or Dotdeck. */
interface Writer {
  /** `next` is the token that follows. */
  inline(token: Exclude<Inline, string>, next: Token | undefined): string;
  /** The result is undefined for a line that the reader cannot run safely, which the model is then asked to run. */
  shell?(command: string, line: Shell): string | undefined;
  /** The result lists all that the reader would run in this text. */
  runs?(text: string): string[];
}

/** A reader is told this of the file, and of the entry that it was exported from. */
type Known = Pick<Syntax, 'isDeclared' | 'names' | 'written' | 'literals'>;

export interface Dialect {
  writerFor(tokens: readonly Token[], isDeclared: boolean): Writer;
  /** Where the model reads the placeholders, this last step of an export explains them. */
  finish?(text: string, tokens: readonly Token[]): string;
  read(text: string, known: Known): Token[];
}

const ALL = '$ARGUMENTS';
const commandsOf = (lines: ShellLine[]) => lines.map(({ command }) => command);
const linesBy = (pattern: RegExp) => (text: string) =>
  [...text.matchAll(pattern)].flatMap(({ 0: all, 1: one, 2: other, index }): ShellLine | [] => {
    const command = (one ?? other)?.trim();
    return command ? { command, offset: index, length: all.length } : [];
  });
const runsOn = (next: Token | undefined) => typeof next === 'string' && /^(?:\w|[.,]\d)/.test(next);
const asIndex = (argument: number) => `${ALL}[${argument - 1}]`;
const asShellLine = (command: string) => (fitsInSpan(command) ? `!\`${command}\`` : `\`\`\`!\n${command}\n\`\`\``);
const takesArguments = ({ shell }: Shell) => shell.some(isArgument);
/** Only Dotdeck hands a shell line its arguments as the shell's own. */
const NEEDS_SHELL_ARGUMENTS = /\$\{?[@*]|\$#|\$\{(?:[1-9]|ARGUMENTS)/;

/** No tool can escape the delimiters of a shell line, so a space keeps text that has them from being run. */
const escapeDelimiters = (text: string) =>
  text
    .replace(/```(?=(?:\$ARGUMENTS|\$\d)*!)/g, '``` ')
    .replace(/!(?=(?:\$ARGUMENTS|\$\d)*[`{])/g, '! ')
    .replace(/@(?=\{[^{}]*(?:\{|$))/g, '@ ');

/** The result is the text and the line after it. A shell line needs a space before it, and a fence its own lines. */
function between(before = '', text: string, after = ''): string {
  const opened = before.startsWith('```') && /^[^\n]/.test(text) ? `\n${text}` : text;
  if (!opened && !before) return after;
  const lastLine = opened.slice(opened.lastIndexOf('\n') + 1);
  if (after.startsWith('```')) return opened + (opened && !lastLine.trim() ? '' : '\n') + after;
  return opened + (after.startsWith('!`') && !/\s/.test(opened.at(-1) ?? '') ? ' ' : '') + after;
}

function spell(tokens: readonly Token[], writer: Writer): { text: string; written: Map<string, Shell> } {
  const inline = (token: Inline, next: Token | undefined) =>
    typeof token === 'string' ? token : writer.inline(token, next);
  const written = new Map<string, Shell>();
  const lines: { command: string; line: string }[] = [];
  /** One text stands before each line, and one after the last. */
  const texts = [''];
  for (const [index, token] of tokens.entries()) {
    if (!isShell(token)) {
      texts.push(texts.pop() + inline(token, tokens[index + 1]));
      continue;
    }
    const command = token.shell.map((each, at) => inline(each, token.shell[at + 1])).join('');
    const line = writer.shell?.(command, token);
    if (line === undefined) written.set(asRequest(command), token);
    else lines.push({ command, line });
    texts.push(...(line === undefined ? [texts.pop() + asRequest(command)] : ['']));
  }
  const joined = (all: string[]) => all.map((text, at) => between(lines[at - 1]?.line, text, lines[at]?.line)).join('');
  // Only the lines that were approved may run, also when an argument between two delimiters is empty.
  const wanted = lines.map(({ command }) => command);
  const runsOnlyThose = (text: string) =>
    !writer.runs ||
    (isDeepStrictEqual(writer.runs(text), wanted) &&
      writer.runs(text.replace(/\$ARGUMENTS|\$\d/g, '')).length <= wanted.length);
  const plain = joined(texts);
  if (runsOnlyThose(plain)) return { text: plain, written };
  const text = joined(texts.map(escapeDelimiters));
  if (runsOnlyThose(text)) return { text, written };
  throw new UntranslatableError(
    'Its shell lines cannot be told from the text around them. Give each a line of its own.',
  );
}

function asOwnArgument(argument: number, next: Token | undefined): string {
  return argument === 0 ? ALL : argument > 9 || runsOn(next) ? asIndex(argument) : `$${argument}`;
}

const ownTokens = ({ body, argumentHint, names }: Prompt) =>
  tokenize(body, { shellLinesOf, first: 1, isDeclared: Boolean(argumentHint), names, fillsBlocks: true });

/** Dotdeck's agent would fill in a `$5` that is text, so that gets a backslash. A shell line is left to the shell. */
function ownText(tokens: readonly Token[]): string {
  const inShell = new Set(inlinesOf(tokens.filter(isShell)));
  const inline: Writer['inline'] = (token, next) => {
    if (isArgument(token)) return asOwnArgument(token.argument, next);
    return /^\$(?:[1-9]$|ARGUMENTS)/.test(token.literal) && !inShell.has(token) ? `\\${token.literal}` : token.literal;
  };
  return spell(tokens, { inline, shell: asShellLine, runs: (text) => commandsOf(shellLinesOf(text)) }).text;
}

/** The model reads the placeholders itself, so a backslash is needed only where one spelling has two meanings. */
function forModel(tokens: readonly Token[]): Writer['inline'] {
  const used = new Set([...argumentsOf(tokens)].map((argument) => asOwnArgument(argument, undefined)));
  return (token, next) => {
    if (isArgument(token)) return asOwnArgument(token.argument, next);
    return used.has(token.literal) && !token.isInCode ? `\\${token.literal}` : token.literal;
  };
}

const claudeLinesOf = linesBy(/```!([\s\S]*?)```|(?<=^|\s)!`([^`]+)`/g);
const readFrom = (first: 0 | 1, text: string, known: Known) =>
  tokenize(text, { ...known, shellLinesOf: claudeLinesOf, first, escapesShell: true });

/** Claude Code once counted from `$1`, and a command that has `$1` and never `$0` was written for that. */
export function countsFromOne(text: string, known: Known): boolean {
  if (!text.includes('$1') || text.includes(`${ALL}[`) || known.names?.length) return false;
  return !argumentsOf(readFrom(0, text, known)).has(1) && argumentsOf(readFrom(1, text, known)).has(1);
}

export const claudeDialect: Dialect = {
  writerFor(tokens, isDeclared) {
    const hasFirst = argumentsOf(tokens).has(1);
    return {
      inline(token, next) {
        if (isLiteral(token)) return /^\$(?:\d+$|ARGUMENTS)/.test(token.literal) ? `\\${token.literal}` : token.literal;
        if (token.argument === 0) return ALL;
        // The long form cannot be mistaken for a price, for a script's own, or for one that counts from 1.
        const isPlain = hasFirst && token.argument < 11 && !runsOn(next) && (isDeclared || !token.isInCode);
        return isPlain ? `$${token.argument - 1}` : asIndex(token.argument);
      },
      // Claude Code pastes an argument into a shell line as it was typed, where a `;` starts another command.
      // It does so after two backslashes too.
      shell: (command, line) =>
        takesArguments(line) || /```|\\\\\$(?:\d|ARGUMENTS)/.test(command) ? undefined : asShellLine(command),
      runs: (text) =>
        shellLinesOfSkill(text)
          .sort((one, other) => one.offset - other.offset)
          .map(({ command }) => command),
    };
  },
  read: (text, known) => readFrom(countsFromOne(text, known) ? 1 : 0, text, known),
};

const opencodeLinesOf = linesBy(/!`([^`]+)`/g);

export const opencodeDialect: Dialect = {
  writerFor: () => ({
    inline(token, next) {
      if (isArgument(token)) {
        if (token.argument === 0) return ALL;
        return `$${token.argument}${typeof next === 'string' && /^\d/.test(next) ? ' ' : ''}`;
      }
      // OpenCode fills in every `$` that has a digit after it, even in `$1.50`. A space is harmless in prose alone.
      if (!token.isInCode) return token.literal.replace('$', '$ ');
      throw new UntranslatableError(
        `OpenCode would put an argument in place of the ${token.literal} in its code, and has no way to escape that.`,
      );
    },
    // OpenCode too pastes arguments as they were typed, and asks about no shell line.
    shell: (command, line) => (takesArguments(line) || command.includes('`') ? undefined : `!\`${command}\``),
    runs: (text) => commandsOf(opencodeLinesOf(text)),
  }),
  read(text, known) {
    const closedUp = text.replace(/\$ (ARGUMENTS|\d+(?:[.,]\d+)*\w*)/g, (all, word) =>
      known.literals?.has(`$${word}`) ? `$${word}` : all,
    );
    return tokenize(closedUp, { ...known, shellLinesOf: opencodeLinesOf, first: 1, fillsBlocks: true });
  },
};

const LEGEND_START = '\n\nIn the text above, ';
const LEGEND_END = " of what the user typed after the command's name";

/** Where a tool fills in no argument, the model gets what was typed and a sentence that says what stands for it. */
function legendFor(used: ReadonlySet<number>): string {
  const meanings = [...used]
    .sort((one, other) => one - other)
    .map((argument) => (argument === 0 ? `${ALL} is all` : `$${argument} is word ${argument}`));
  return `${LEGEND_START}${meanings.join(' and ')}${LEGEND_END}`;
}

function withoutLegend(text: string, end: string): string {
  const at = text.lastIndexOf(LEGEND_START);
  const isLegend = at >= 0 && text.endsWith(LEGEND_END + end) && !text.includes('\n', at + LEGEND_START.length);
  return isLegend ? text.slice(0, at) : text;
}

/** Cursor, VS Code and Codex send the text as it is. */
export const plainDialect: Dialect = {
  writerFor: (tokens) => ({ inline: forModel(tokens) }),
  finish(text, tokens) {
    const used = argumentsOf(tokens);
    return used.size > 0 ? `${text}${legendFor(used)}.` : text;
  },
  read(text, known) {
    const rest = withoutLegend(text, '.');
    return tokenize(rest, { ...known, shellLinesOf: () => [], first: 1, fillsBlocks: rest !== text });
  },
};

const GEMINI_ALL = '{{args}}';
const GEMINI_LEGEND_END = `, which is: ${GEMINI_ALL}`;
/** Claude Code and OpenCode embed a file that is named in this way. The extension tells it from a person or a package. */
const FILE_NAME = String.raw`[\w./-]{1,200}\.[a-z]{1,8}`;
const MENTION = new RegExp(
  String.raw`(\x60[^\x60]*\x60|!\{[^}]{0,2000}\})|(?<=^|\s)@(${FILE_NAME})(?![\w/-]|\.\w)`,
  'gi',
);
const EMBEDDING = new RegExp(String.raw`(?<=^|\s)@\{(${FILE_NAME})\}(?![\w/-]|\.\w)`, 'gi');

function geminiRuns(text: string): string[] {
  const unclosed = (['!{', '@{'] as const).filter((opening) => {
    const last = bracedIn(text, opening).at(-1);
    return text.includes(opening, last ? last.offset + last.length : 0);
  });
  return [...commandsOf(bracedIn(text, '!{')), ...unclosed];
}

export const geminiDialect: Dialect = {
  writerFor(tokens) {
    const own = forModel(tokens);
    return {
      inline: (token, next) => (isArgument(token) && token.argument === 0 ? GEMINI_ALL : own(token, next)),
      shell(command, { shell }) {
        const line = `!{${command}}`;
        // Gemini CLI quotes its arguments as one word, which is safe only outside every other kind of quoting.
        const isQuoted = command.includes(GEMINI_ALL) && /["'`\\#]|<<|\$[({[]|\(\(|\[\[/.test(command);
        const takesOneWord = shell.some((token) => isArgument(token) && token.argument > 0);
        const isWhole = bracedIn(line, '!{')[0]?.length === line.length && !command.includes('@{');
        return isWhole && !isQuoted && !takesOneWord ? line : undefined;
      },
      runs: geminiRuns,
    };
  },
  finish(text, tokens) {
    const words = argumentsOf(tokens);
    words.delete(0);
    const embedding = text.replace(MENTION, (all, code, file) => (code ? all : `@{${file}}`));
    const safe = isDeepStrictEqual(geminiRuns(embedding), geminiRuns(text)) ? embedding : text;
    return words.size > 0 ? safe + legendFor(words) + GEMINI_LEGEND_END : safe;
  },
  read(text, { written = new Map(), ...known }) {
    const inOwnWords = (each: string) => each.replaceAll(GEMINI_ALL, () => ALL);
    return tokenize(inOwnWords(withoutLegend(text, GEMINI_LEGEND_END)).replace(EMBEDDING, '@$1'), {
      ...known,
      written: new Map([...written].map(([request, line]) => [inOwnWords(request), line])),
      shellLinesOf: (each) => bracedIn(each, '!{'),
      first: 1,
      fillsBlocks: text.endsWith(GEMINI_LEGEND_END),
    });
  },
};

/** `written` holds each request to the model that stands in the text for a shell line. */
export function toToolText(dialect: Dialect, prompt: Prompt) {
  const tokens = ownTokens(prompt);
  const writer = dialect.writerFor(tokens, Boolean(prompt.argumentHint));
  const shell: Writer['shell'] = (command, line) =>
    NEEDS_SHELL_ARGUMENTS.test(command) ? undefined : writer.shell?.(command, line);
  const { text, written } = spell(tokens, { ...writer, shell });
  return { text: dialect.finish?.(text, tokens) ?? text, written, tokens };
}

/** `current` is the entry that the text replaces, which tells what an export had to spell in another way. */
export function fromToolText(dialect: Dialect, { body, argumentHint, names }: Prompt, current?: Prompt): string {
  const exported = current && unlessUntranslatable(() => toToolText(dialect, current));
  if (current && exported?.text === body) return current.body;
  const tokens = exported?.tokens ?? [];
  const used = new Set([...argumentsOf(tokens)].map((argument) => asOwnArgument(argument, undefined)));
  // Claude Code's text has its own escapes, and other numbers.
  const unescaped = dialect === claudeDialect ? [] : inlinesOf(tokens).filter(isLiteral);
  const literals = new Set(unescaped.map(({ literal }) => literal).filter((literal) => !used.has(literal)));
  const known = { isDeclared: Boolean(argumentHint), names, written: exported?.written, literals };
  return ownText(dialect.read(body, known)).trim();
}
