// This file lists the commands that a text runs, also within `sh -c`, `eval` and a script's calls of other programs.

import { commandFrom, parseShell, partsOfWord, type ShellCommand } from '../../../formats/shell-syntax.ts';
import type { Command } from '../../../tools/audit/item.ts';
import {
  ASSIGNMENT,
  type Call,
  type Code,
  callOf,
  DECLARATION,
  echoedBy,
  type Language,
  type Runs,
  whatRuns,
} from './programs.ts';
import { commandsStartedIn, withoutComments } from './source-code.ts';

/** An invocation's words have the values of the variables that were assigned before it. */
export interface Invocation extends Call {
  line: number;
  runs: Runs | undefined;
  input: string | undefined;
  body: string | undefined;
  outputs: string[];
  pipedFrom: Invocation | undefined;
  pipedTo?: Invocation;
}

/** A stretch of another language than shell starts on this line. It has no comments. */
export interface Source {
  text: string;
  line: number;
}

const MAX_DEPTH = 6;
const MAX_VALUE_LENGTH = 2000;
/** Variables and shells within shells can make a short text long, so only this many characters are read. */
const MAX_CHARACTERS = 2 ** 20;

export class Invocations {
  readonly all: Invocation[] = [];
  readonly sources: Source[] = [];
  readonly #variables = new Map<string, string>();
  #left = MAX_CHARACTERS;

  static ofCommands(commands: readonly Command[]): Invocations {
    const invocations = new Invocations();
    for (const { run, env = {} } of commands) {
      for (const [name, value] of Object.entries(env)) invocations.#variables.set(name, value);
      invocations.#start(run, 0, 1);
    }
    return invocations;
  }

  static ofCode(text: string, language: Language): Invocations {
    const invocations = new Invocations();
    invocations.#code(text, language, 0);
    return invocations;
  }

  #start(run: Command['run'], depth: number, line: number): void {
    if (typeof run === 'string') this.#code(run, 'shell', depth, line);
    else this.#commands([commandFrom(run)], depth, line);
  }

  /** All of a text that stands within a command counts as on that command's line. */
  #code(code: string, language: Language, depth: number, line?: number): void {
    this.#left -= code.length;
    if (depth > MAX_DEPTH || this.#left < 0) return;
    if (language === 'shell') {
      this.#commands(parseShell(code).commands, depth, line);
      return;
    }
    const text = withoutComments(code);
    this.sources.push({ text, line: line ?? 1 });
    for (const started of commandsStartedIn(text)) this.#start(started.run, depth + 1, line ?? started.line);
  }

  #filledIn(word: string): string {
    const filled = partsOfWord(word).map((part) => {
      if (typeof part === 'string') return part;
      if (part.name === undefined) return part.written.replace(/\$\w+|\$\{\w+\}/g, (each) => this.#filledIn(each));
      const fallback = /^:?[-=](.+)$/s.exec(part.rest ?? '')?.[1];
      const known = !part.rest || fallback ? this.#variables.get(part.name) : undefined;
      const value = known !== undefined && known.length <= MAX_VALUE_LENGTH && this.#left > 0 ? known : undefined;
      this.#left -= value?.length ?? 0;
      return value ?? part.written;
    });
    return filled.join('');
  }

  #commands(commands: readonly ShellCommand[], depth: number, outerLine?: number): void {
    const invocations = new Map<ShellCommand | undefined, Invocation>();
    for (const command of commands) {
      this.#commands(command.inner, depth, outerLine);
      const fill = (word: string) => this.#filledIn(word);
      const call = callOf(command.words.map(fill));
      const invocation: Invocation = {
        ...call,
        line: outerLine ?? command.line,
        runs: whatRuns(call),
        input: command.input && fill(command.input),
        body: command.body && fill(command.body),
        outputs: command.outputs.map(fill),
        pipedFrom: invocations.get(command.pipedFrom),
      };
      if (invocation.pipedFrom) invocation.pipedFrom.pipedTo = invocation;
      invocations.set(command, invocation);
      this.all.push(invocation);
      for (const word of [...call.assignments, ...(DECLARATION.test(call.name) ? call.args : [])]) {
        const [, name, value = ''] = ASSIGNMENT.exec(word) ?? [];
        if (name) this.#variables.set(name, value);
      }
      this.#within(invocation, call.program !== callOf(command.words).program, depth + 1);
    }
  }

  #within({ program, args, runs, body, pipedFrom, line }: Invocation, isFromVariable: boolean, depth: number): void {
    // A variable may hold a program with its first arguments.
    if (isFromVariable && /^[^\s$`]+\s/.test(program)) this.#code([program, ...args].join(' '), 'shell', depth, line);
    if (runs && 'code' in runs) this.#code(runs.code, runs.language, depth, line);
    if (!runs || !('isInput' in runs)) return;
    this.#code(body ?? (pipedFrom ? echoedBy(pipedFrom) : ''), runs.language, depth, line);
  }
}

const known = new WeakMap<Code, Invocations>();

/** Many items have the same script, which is read once. */
export function invocationsOf(code: Code): Invocations {
  const invocations = known.get(code) ?? Invocations.ofCode(code.text, code.language);
  known.set(code, invocations);
  return invocations;
}
