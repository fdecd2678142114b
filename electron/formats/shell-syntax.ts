// This file splits shell text into commands, so that what runs can be told from a comment, a pattern or a quoted text.
// It reads any text without failing, and reads PowerShell and batch files as far as they look like a POSIX shell's.
// A parser for Bash alone would drop the backslashes of their paths, and give up at their brackets.
import { positionsIn } from './positions.ts';

/** A word is without its quotes. Its variables and substitutions are as written. */
export interface ShellCommand {
  words: string[];
  line: number;
  /** These commands stand in the words' substitutions, and run first. */
  inner: ShellCommand[];
  /** The command reads this file, as in `sh < x`. */
  input?: string;
  /** It reads this text, as from a here-document. */
  body?: string;
  outputs: string[];
  pipedFrom?: ShellCommand;
  /** It runs only if the command before it succeeded, or beside it in a pipe. */
  isChained: boolean;
  /** It follows one of these words, which say that it runs only after a failure, or turn its result round. */
  lead?: '||' | 'else' | '!';
  /** The commands of one outermost `if`, `case`, loop or group share this number. */
  block?: number;
}

/** A variable has a name, and a substitution has commands. */
export interface Expansion {
  written: string;
  name?: string;
  /** The rest follows the name in braces, as `:-.` does in `${A:-.}`. */
  rest?: string;
  commands?: ShellCommand[];
}

/** With `marksQuoted`, these stand for a `$` and a backtick that quotes or a backslash keep from expanding. */
const QUOTED_SIGNS = { $: '\ue000', '`': '\ue001' };
export const withoutMarks = (word: string) => word.replaceAll('\ue000', '$').replaceAll('\ue001', '`');

const MAX_NESTING = 24;
const MAX_WORDS = 30_000;
/** Each here-document that never ends costs a search of the whole text. */
const MAX_UNENDED = 8;
const KEYWORD = /^(if|then|elif|else|fi|do|done|while|until|!|\{|\})$/;
const BLANKS = /(?:[ \t\r]|\\\r?\n)+|#[^\n]*/y;
const REDIRECTION = /(?:\d{0,2}|&)(<<<|<<-?|[<>]&|>[>|]?(?!\()|<(?!\())[ \t]*/y;
const OPERATOR = /;;&?|;&|&&|\|[|&]?|[;&()\n]/y;
const PLAIN = /[^\s;&|()<>"'`$\\]+/y;
const QUOTED_PLAIN = /[^"'`$\\%{}]+/y;
const VARIABLE = /\$(?:env:(?=\w))?([A-Za-z_]\w*|[\d@*])|%(~dp0)|%([A-Za-z_]\w+)%|\{env:(\w+)\}/iy;
const IN_BRACES = /^(?:env:(?=\w))?(\w+|\/)(?:\[[^\]]*\])?(.*)$/is;

/** Bash's `$'…'` may give a character by its number, as in `\x61` or `\141`. */
const withCodesDecoded = (text = '') =>
  text.replace(/\\(?:x([\da-fA-F]{1,2})|u([\da-fA-F]{1,4})|([0-7]{1,3})|.)/gs, (all, byte, unit, octal) =>
    (byte ?? unit ?? octal) ? String.fromCharCode(Number.parseInt(byte ?? unit ?? octal, octal ? 8 : 16)) : all,
  );

class Reader {
  isTruncated = false;
  marksQuoted = false;
  readonly #text: string;
  readonly #lineAt: (offset: number) => number;
  #at = 0;
  #depth: number;
  #unended = 0;
  #words = 0;
  #documents: { command: ShellCommand; end: string; isQuoted: boolean }[] = [];

  constructor(text: string, lineAt: (offset: number) => number, depth = 0) {
    this.#text = text;
    this.#lineAt = lineAt;
    this.#depth = depth;
  }

  #take(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.#at;
    const match = pattern.exec(this.#text);
    if (match) this.#at = pattern.lastIndex;
    return match;
  }

  #literal(text = ''): string {
    return this.marksQuoted ? text.replace(/[$`]/g, (sign) => QUOTED_SIGNS[sign as '$' | '`']) : text;
  }

  /** An expansion counts as a word too. */
  #count(): void {
    this.#words += 1;
    this.isTruncated ||= this.#words > MAX_WORDS;
  }

  /** The commands end at the closing character, or with the text. */
  commands(closer = ''): ShellCommand[] {
    const all: ShellCommand[] = [];
    const blank = (): ShellCommand => ({ words: [], line: 0, inner: [], outputs: [], isChained: false });
    let [command, open, cases, isPattern] = [blank(), 0, 0, false];
    let [blocks, block] = [0, 0];
    const finish = (operator: string) => {
      if (blocks + cases + open > 0 || operator === ')') command.block = block;
      const isEmpty = command.words.length + command.inner.length === 0 && command.input === undefined;
      if (!isEmpty) all.push(command);
      // A pipe goes on over a line break, and into a bracket.
      if (isEmpty && /^[\n(]$/.test(operator)) return;
      const isPipe = /^\|&?$/.test(operator);
      command = { ...blank(), pipedFrom: isPipe ? all.at(-1) : undefined, isChained: isPipe || operator === '&&' };
      if (operator === '||') command.lead = operator;
    };
    while (this.#at < this.#text.length && !this.isTruncated) {
      if (this.#take(BLANKS)) continue;
      const { words } = command;
      const next = this.#text[this.#at];
      if (next === closer && (closer === '`' || (open === 0 && !isPattern))) break;
      command.line ||= next === '\n' ? 0 : this.#lineAt(this.#at);
      const isTest = words[0] === '[[' && words.at(-1) !== ']]' && next !== '\n';
      if (!isTest && this.#redirection(command, closer)) continue;
      const operator = this.#take(OPERATOR)?.[0];
      if (operator === '\n') this.#readDocuments();
      if (operator && isTest) continue;
      if (operator && isPattern) isPattern = operator !== ')';
      else if (operator) {
        open = Math.max(0, open + Number(operator === '(') - Number(operator === ')'));
        isPattern = cases > 0 && /^;[;&]/.test(operator);
        finish(operator);
      } else {
        const word = this.#word(command.inner, closer);
        if (word === 'esac' && words.length === 0) [cases, isPattern] = [Math.max(0, cases - 1), false];
        else if (word === '{' && words[0] === 'function') words.length = 0;
        else if (word === 'in' && words[0] === 'case') {
          block += Number(blocks + cases === 0);
          [cases, isPattern] = [cases + 1, true];
          finish(';');
        } else if (!isPattern && (words.length > 0 || !KEYWORD.test(word))) words.push(word);
        else if (/^(!|else|elif)$/.test(word)) command.lead = word === '!' ? word : 'else';
        else if (/^(if|do|\{)$/.test(word)) [block, blocks] = [block + Number(blocks + cases === 0), blocks + 1];
        else if (/^(fi|done|\})$/.test(word)) blocks = Math.max(0, blocks - 1);
      }
    }
    finish(';');
    return all;
  }

  #redirection(command: ShellCommand, closer: string): boolean {
    const operator = this.#take(REDIRECTION)?.[1];
    if (!operator) return false;
    const isQuoted = /["'\\]/.test(this.#text[this.#at] ?? '');
    const word = this.#word(command.inner, closer);
    if (operator === '<') command.input = word;
    else if (operator === '<<<') command.body = word;
    else if (operator.startsWith('<<')) this.#documents.push({ command, end: word.replace(/^\\/, ''), isQuoted });
    else if (!operator.endsWith('&')) command.outputs.push(word);
    return true;
  }

  /** One that never ends is taken for a shift, as in `$((1 << 2))`, so that it hides nothing. */
  #readDocuments(): void {
    for (const { command, end, isQuoted } of this.#documents.splice(0)) {
      const start = this.#at;
      if (this.#unended >= MAX_UNENDED || !/^\D/.test(end)) continue;
      let [line, stop] = [this.#take(/.*\r?\n?/y)?.[0], start];
      for (; line && line.trim() !== end; line = this.#take(/[^\n]*\n?/y)?.[0]) stop = this.#at;
      if (!line) {
        this.#unended += 1;
        this.#at = start;
        continue;
      }
      command.body = this.#text.slice(start, stop);
      const body = new Reader(isQuoted ? '' : command.body, (offset) => this.#lineAt(start + offset), this.#depth + 1);
      for (const part of body.parts()) if (typeof part !== 'string') append(command.inner, part.commands);
      this.isTruncated ||= body.isTruncated;
    }
  }

  #word(inner: ShellCommand[], closer: string): string {
    const [text, start] = [this.#text, this.#at];
    let word = '';
    this.#count();
    while (this.#at < text.length && !this.isTruncated) {
      const [char = '', next = ''] = [text[this.#at], text[this.#at + 1]];
      const plain = this.#take(PLAIN)?.[0];
      if (plain) word += plain;
      else if (char === '`' && closer === '`') break;
      else if (char === '"') word += this.#quoted('"', inner);
      else if (char === '\\') word += this.#escaped(/[^\w.]/);
      else if (char === "'" || (char === '$' && next === "'")) {
        const quoted = this.#take(char === '$' ? /\$'((?:[^'\\]|\\.){0,8192})'/sy : /'([^']*)'/y);
        word += quoted ? this.#literal(char === '$' ? withCodesDecoded(quoted[1]) : quoted[1]) : text[this.#at++];
      } else if (char === '$' || char === '`' || (/[<>]/.test(char) && next === '(')) {
        const expansion = this.#expansion();
        append(inner, expansion?.commands);
        word += expansion?.written ?? text[this.#at++];
      } else if (char === '(' && text[this.#at - 1] === '=' && this.#at > start) {
        // An array's items are no commands.
        const items = this.#nested(1, () => this.commands(')')) ?? [];
        for (const item of items) append(inner, item.inner);
        word += items.flatMap(({ words }) => words).join(' ');
      } else if (this.#at === start && char !== '\n') this.#at += 1;
      else break;
    }
    return word;
  }

  /** A backslash before any other character stays, since it also parts the folders of a Windows path. */
  #escaped(escapable: RegExp): string {
    const [written = '', char = ''] = this.#take(/\\(\r?\n|.)?/sy) ?? [];
    return char.endsWith('\n') ? '' : escapable.test(char) ? this.#literal(char) : written;
  }

  /** The text runs from an opening character to the closing one. */
  #quoted(closer: '"' | '}', inner: ShellCommand[]): string {
    let text = '';
    for (this.#at += 1; this.#at < this.#text.length && this.#text[this.#at] !== closer; ) {
      const char = this.#text[this.#at];
      const expansion = char === '$' || char === '`' ? this.#expansion() : undefined;
      append(inner, expansion?.commands);
      if (expansion) text += expansion.written;
      else if (char === '\\') text += this.#escaped(/["`$\\]/);
      else if (char === '"') text += this.#quoted('"', inner);
      else text += this.#take(QUOTED_PLAIN)?.[0] ?? this.#text[this.#at++];
    }
    this.#at += 1;
    return text;
  }

  /** The work starts after the opening characters, and stops before the closing one. */
  #nested<T>(opening: number, read: () => T): T | undefined {
    if (this.#depth >= MAX_NESTING) {
      [this.isTruncated, this.#at] = [true, this.#text.length];
      return undefined;
    }
    [this.#at, this.#depth] = [this.#at + opening, this.#depth + 1];
    const result = read();
    [this.#at, this.#depth] = [this.#at + 1, this.#depth - 1];
    return result;
  }

  #expansion(): Expansion | undefined {
    const start = this.#at;
    const opening = this.#text.slice(start, start + 2);
    this.#count();
    const written = () => this.#text.slice(start, this.#at);
    if (/^(`|[$<>]\()/.test(opening)) {
      const closer = opening.startsWith('`') ? '`' : ')';
      const commands = this.#nested(closer === '`' ? 1 : 2, () => this.commands(closer)) ?? [];
      return { written: written(), commands };
    }
    if (opening === '${') {
      const commands: ShellCommand[] = [];
      const [, name = '', rest] = IN_BRACES.exec(this.#nested(1, () => this.#quoted('}', commands)) ?? '') ?? [];
      // Both of those steps passed over the closing brace.
      if (!this.isTruncated) this.#at -= 1;
      return { written: written(), name, rest, commands };
    }
    const name = this.#take(VARIABLE)?.slice(1).find(Boolean);
    return name ? { written: written(), name } : undefined;
  }

  parts(): (string | Expansion)[] {
    const parts: (string | Expansion)[] = [];
    while (this.#at < this.#text.length) {
      const part = this.#take(/(?:[^`$%{\\]|\\`){1,4096}/y)?.[0] ?? this.#expansion() ?? this.#text[this.#at++] ?? '';
      const last = parts.at(-1);
      if (typeof part === 'string' && typeof last === 'string') parts[parts.length - 1] = last + part;
      else parts.push(part);
    }
    return parts;
  }
}

/** A hostile text has more commands than one call can take as arguments. */
function append(list: ShellCommand[], more: readonly ShellCommand[] = []): void {
  for (const command of more) list.push(command);
}

/** The text `isTruncated` where it has too many words or nests too deep, and the rest of it is then not read. */
export function parseShell(
  text: string,
  { marksQuoted = false } = {},
): { commands: ShellCommand[]; isTruncated: boolean } {
  const positionOf = positionsIn(text);
  const reader = new Reader(text, (offset) => positionOf(offset).line);
  reader.marksQuoted = marksQuoted;
  return { commands: reader.commands(), isTruncated: reader.isTruncated };
}

/** The result has a word's plain stretches and its expansions, as any shell or tool writes a variable. */
export function partsOfWord(word: string): (string | Expansion)[] {
  return /[$`%{]/.test(word) ? new Reader(word, () => 1).parts() : [word];
}

/** A program and its arguments, which no shell reads, are one command. */
export function commandFrom(words: readonly string[]): ShellCommand {
  return { words: [...words], line: 1, inner: [], outputs: [], isChained: false };
}
