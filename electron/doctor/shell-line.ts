// This file follows a line of shell as it would run on this machine, so that what the line itself sets or tests for is not
// taken to be missing. It reads no script that the line runs.
import { type Expansion, parseShell, partsOfWord, type ShellCommand, withoutMarks } from '../formats/shell-syntax.ts';
import { UNKNOWN } from '../tools/launches/launch.ts';
import { isToolsVariable } from '../tools/launches/variables.ts';
import { ASSIGNMENT, type Call, callOf, DECLARATION, oneOf, operandsOf } from '../trust/audit/commands/programs.ts';
import { BUILTIN, checkCommand } from './arguments.ts';
import { literal, type Needs, type Scope, type Word } from './needs.ts';

const SET_BY_SHELL =
  oneOf(`\\d+ [@*_/] (BASH|ZSH)\\w* OLDPWD RANDOM SECONDS LINENO PPID E?UID HOSTNAME (OS|HOST|MACH)TYPE
  IFS REPLY OPT(ARG|IND) PIPESTATUS FUNCNAME SHLVL SHELL EPOCH\\w+ TMPDIR COLUMNS LINES`);
const TEST = oneOf('test \\[\\[?');
const FILE_TEST = /^-[defLhrswx]$/;
const ASKS_FOR_PROGRAM = oneOf('command which type hash');
const ASKS_FOR_SYSTEM = /\buname\b|\$\{?OS(TYPE)?\b|\/proc\/version/;
/** After `||`, these commands only deal with a failure, and are no other way to do the work. */
const GIVES_UP = oneOf('true : false exit return echo printf continue break cat pwd');
const MAKES_FILES = oneOf('make cp mv ln mkdir touch tee curl wget tsc chmod tar unzip');
const SOURCES = oneOf('\\. source eval');
const BUILDS = /^(build(:.*)?|compile|install|ci|clone|venv|sync)$/;
const SETS_VARIABLES = oneOf('read for select mapfile readarray getopts local declare typeset');
const FUNCTION = /(?<![\w:.-])([\w:.-]{1,100})\s*\(\s*\)|\bfunction\s+([\w:.-]+)/g;
const ARITHMETIC = /(\$?)\(\((?:[^()]|\([^()]*\)){0,500}\)\)/g;
const MAX_DEPTH = 6;
const MAX_COMMANDS = 500;
const MAX_VALUE_LENGTH = 4096;

const hangsOn = ({ isChained, lead, block }: ShellCommand, earlier: ShellCommand | undefined) =>
  earlier !== undefined && (isChained || lead === '||' || (block !== undefined && block === earlier.block));

const mayMake = ({ name, program, args }: Call) =>
  MAKES_FILES.test(name) || (!BUILTIN.test(program) && args.some((each) => BUILDS.test(each)));

class Line {
  readonly #needs: Needs;
  readonly #outer: Scope;
  readonly #depth: number;
  readonly #functions: Set<string>;
  /** The line sets these somewhere, which in a loop or a function may be further on. */
  readonly #assignable: Set<string>;
  readonly #assigned = new Map<string, string>();
  readonly #outputs = new Set<string>();
  #cwd: string;
  /** A file that was sourced may have set any variable, and defined any function. */
  #hasSourced = false;

  #isOver = false;

  constructor(needs: Needs, text: string, outer: Scope, depth: number) {
    this.#needs = needs;
    this.#outer = outer;
    this.#depth = depth;
    this.#cwd = outer.cwd;
    this.#functions = new Set([...text.matchAll(FUNCTION)].map(([, name, other]) => name ?? other ?? ''));
    this.#assignable = new Set([...text.matchAll(/\b(\w{1,100})(?:\+|:)?=/g)].map(([, name = '']) => name));
  }

  get #scope(): Scope {
    return { cwd: this.#cwd, get: (name) => this.#get(name) };
  }

  #get(name: string): string | undefined {
    if (name === 'PWD') return this.#cwd;
    if (this.#hasSourced && name === 'PATH') return UNKNOWN;
    const isUnknown = this.#hasSourced || SET_BY_SHELL.test(name);
    return this.#assigned.get(name) ?? this.#outer.get(name) ?? (isUnknown ? UNKNOWN : undefined);
  }

  #printedBy([first]: readonly ShellCommand[]): string {
    const words = first?.words.join(' ');
    if (words === 'pwd') return this.#cwd;
    return (words === 'git rev-parse --show-toplevel' && this.#needs.around.gitRoot) || UNKNOWN;
  }

  #valueOf({ written, name, rest = '', commands = [] }: Expansion, isNeeded: boolean): string {
    if (name === undefined) return this.#printedBy(commands);
    if (name === '') return UNKNOWN;
    if (written.startsWith('%')) return this.#needs.around.machine.platform === 'win32' ? UNKNOWN : written;
    const value = this.#get(name);
    const [, operator, operand = ''] = /^:?([-=+?])(.*)$/s.exec(rest) ?? [];
    if (operator === '-' || operator === '=') return value || this.#word(operand, isNeeded).value;
    if (rest && operator !== '?') return UNKNOWN;
    if (value === undefined && isNeeded && !this.#assignable.has(name)) this.#needs.variable(name);
    return value ?? UNKNOWN;
  }

  #word(text: string, isNeeded = true): Word {
    const parts = partsOfWord(text).map((part) => (typeof part === 'string' ? part : this.#valueOf(part, isNeeded)));
    const value = withoutMarks(parts.join(''));
    return { written: withoutMarks(text), value: value.length > MAX_VALUE_LENGTH ? UNKNOWN : value };
  }

  /** The result says whether a test of this machine passes. It is undefined for any other command, such as a test of the input. */
  #guard({ words: texts }: ShellCommand): boolean | undefined {
    const [first = '', option = ''] = texts;
    const words = () => texts.slice(1).map((text) => this.#word(text, false));
    if (ASKS_FOR_PROGRAM.test(first) && (first !== 'command' || /^-[vV]$/.test(option)))
      return operandsOf(words().map(({ value }) => value)).every((name) =>
        name.includes('/')
          ? this.#needs.find(literal(name), this.#scope).type === 'file'
          : this.#needs.isOnPath(name, this.#scope),
      );
    if (ASKS_FOR_SYSTEM.test(texts.join(' ')) && first !== 'echo') return false;
    if (!TEST.test(first) && first !== 'case') return undefined;
    const names = texts.flatMap(partsOfWord).flatMap((part) => (typeof part === 'string' ? [] : (part.name ?? [])));
    // No user sets such a variable, so a test of it always goes one way.
    if (!texts.some((text) => /^-[nz]$|:-/.test(text)))
      for (const name of names) if (isToolsVariable(name) && this.#get(name) === undefined) this.#needs.variable(name);
    const tested = words().filter((_, at) => FILE_TEST.test(texts[at] ?? ''));
    const found = tested.map((word) => this.#needs.find(word, this.#scope));
    // A test of the user's variables may go either way.
    if (tested.length === 0)
      return names.some((name) => !this.#assigned.has(name) && !/^\d/.test(name)) ? false : undefined;
    if (found.every(({ type }) => type === 'unknown') && names.every((name) => this.#assigned.has(name)))
      return undefined;
    const { machine } = this.#needs.around;
    const passes = found.every(
      (each) =>
        each.type !== 'absent' &&
        each.type !== 'unknown' &&
        (!texts.includes('-x') || machine.isExecutable(each.realPath)),
    );
    return passes && !texts.includes('!');
  }

  read(commands: readonly ShellCommand[]): void {
    const { lacks } = this.#needs;
    /** This many lacks were known before the last command. */
    let before = lacks.length;
    /** This command did not run, or was a test that failed, and so neither does what hangs on it. */
    let skipped: ShellCommand | undefined;
    let passed: ShellCommand | undefined;
    for (const [index, command] of commands.entries()) {
      if (this.#isOver) return;
      const { lead, words } = command;
      const isOtherWay = (lead === '||' || lead === 'else') && !GIVES_UP.test(words[0] ?? ':');
      if (!hangsOn(command, passed)) passed = undefined;
      else if (passed) passed = command;
      if (hangsOn(command, skipped) || (isOtherWay && passed)) {
        skipped = command;
        this.#passOver(command, index < commands.length - 1);
        continue;
      }
      const passes = this.#guard(command);
      skipped = passes === false || (passes && lead === '!') ? command : undefined;
      if (passes) passed = command;
      if (passes !== undefined) continue;
      const isFallback = isOtherWay && lead === '||' && !TEST.test(commands[index - 1]?.words[0] ?? '');
      const failed = isFallback ? lacks.splice(before) : [];
      if (!command.pipedFrom) before = lacks.length;
      this.#command(command);
      // A fallback is needed only where the first choice is missing, and the first choice is then what to name.
      if (isFallback) lacks.splice(before, Infinity, ...(lacks.length > before ? failed : []));
    }
  }

  /** A branch that is not followed may still be the one that runs, so whatever it would change is no longer known. */
  #passOver({ words }: ShellCommand, hasMore: boolean): void {
    const call = callOf(words);
    for (const word of words) this.#assigned.set(ASSIGNMENT.exec(word)?.[1] ?? '', UNKNOWN);
    if (call.program === 'cd') this.#cwd = UNKNOWN;
    this.#hasSourced ||= SOURCES.test(call.program);
    this.#needs.mayBeMade ||= mayMake(call);
    this.#isOver = /^(exit|return|exec)$/.test(words[0] ?? '');
    if (this.#isOver && hasMore) this.#needs.doubt(literal('the rest of the line'), 'depends on a test of its own');
  }

  #command(command: ShellCommand): void {
    const needs = this.#needs;
    const cwd = this.#cwd;
    this.read(command.inner);
    this.#cwd = cwd;
    const isTest = TEST.test(command.words[0] ?? '');
    const words = command.words.map((text) => this.#word(text, !isTest));
    const call = callOf(words.map(({ value }) => value));
    const [name, args] = [call.program, words.slice(words.length - call.args.length)];
    const [operand] = args.filter(({ value }) => !value.startsWith('-'));
    const scope = this.#scope;

    if (name === 'cd' || name === 'pushd') this.#cwd = (operand && needs.path(operand, scope, 'folder')) || UNKNOWN;
    else if (name === 'popd') this.#cwd = UNKNOWN;
    else if (SOURCES.test(name)) {
      if (operand && name !== 'eval' && !needs.isOnPath(operand.value, scope)) needs.path(operand, scope);
      this.#hasSourced = true;
    } else if (!this.#outputs.has(name) && !this.#outputs.has(operand?.value ?? '')) this.#run(words, name);

    const declared = DECLARATION.test(name) ? call.args : name ? [] : call.assignments;
    if (SETS_VARIABLES.test(name) || (name === 'printf' && call.args[0] === '-v'))
      for (const each of call.args) this.#assigned.set(each, UNKNOWN);
    for (const word of declared) {
      const [, variable, value = ''] = ASSIGNMENT.exec(word) ?? [];
      // Which of two assignments holds may depend on a branch.
      const isAgain = variable !== 'PATH' && this.#assigned.has(variable ?? '');
      if (variable) this.#assigned.set(variable, isAgain ? UNKNOWN : value);
    }
    for (const output of command.outputs) this.#outputs.add(this.#word(output).value);
    needs.mayBeMade ||= mayMake(call);
  }

  #run(words: Word[], name: string): void {
    const needs = this.#needs;
    const at = words.findIndex(({ value }) => value === name);
    const program = words[at];
    const isWindows = needs.around.machine.platform === 'win32';
    const isBare = !/[/\\]/.test(name);
    // A variable may hold a program with its arguments, and a pattern may match any.
    if (program && (/[*?{]/.test(name) || (program.written !== name && /\s/.test(name) && isBare) || name === UNKNOWN))
      needs.doubt(program, 'is known only when it runs');
    else if (program && isWindows && isBare && !BUILTIN.test(name) && !needs.isOnPath(name, this.#scope))
      needs.doubt(program, "is not on the PATH, but may be the shell's own");
    else {
      const readInner = (line: string, scope: Scope) => checkLine(needs, line, scope, this.#depth + 1);
      checkCommand(needs, words, this.#scope, readInner, (each) => BUILTIN.test(each) || this.#functions.has(each));
    }
  }
}

export function checkLine(needs: Needs, text: string, scope: Scope, depth = 0): void {
  const plain = text.replace(ARITHMETIC, (_, sign: string) => (sign ? '0' : ':'));
  const { commands, isTruncated } = parseShell(plain, { marksQuoted: true });
  if (isTruncated || commands.length > MAX_COMMANDS || depth > MAX_DEPTH)
    needs.doubt(literal('its command'), 'is too long or too deeply nested to follow');
  else new Line(needs, text, scope, depth).read(commands);
}
