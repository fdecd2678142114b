// This file finds the files that an item's commands, or one script, name. It adds to the search for a server's scripts
// what hooks need: the tools' variables, a fuller reading of shell, and a script's imports.
import path from 'node:path';
import { commandFrom, parseShell, type ShellCommand } from '../../../formats/shell-syntax.ts';
import { isInside } from '../../../fs/confinement.ts';
import type { Command } from '../../../tools/audit/item.ts';
import { locate } from '../../file-hashes.ts';
import { CODE, isData } from '../../found-scripts.ts';
import { MAX_DEPTH, MAX_FOLDERS, ScriptSearch } from '../../script-search.ts';
import {
  ASSIGNMENT,
  type Call,
  callOf,
  DECLARATION,
  dataWordsOf,
  echoedBy,
  isSourcing,
  type Language,
  operandsOf,
  PRINTS_FILE,
  READS_NO_FILE,
  upstreamOf,
  whatRuns,
} from '../commands/programs.ts';
import {
  commandsStartedIn,
  javaScriptImportsIn,
  loadsByPath,
  pathsIn,
  pythonImportsIn,
} from '../commands/source-code.ts';
import type { Launch, NamedFiles } from './named-files.ts';
import { MAX_PATH_LENGTH, MAX_VALUES, type SearchContext, WordExpander } from './word-expansion.ts';

/** Programs load the files that these variables name, whatever those are called. */
const LOADED_VARIABLE = /^(LD_PRELOAD|LD_AUDIT|DYLD_INSERT_LIBRARIES|ENV|PYTHONSTARTUP)$/;
/** Programs run the value of such a variable as a command. */
const COMMAND_VARIABLE = /(^|_)(COMMAND|CMD|SHELL|SHELL_PREFIX|EDITOR|VISUAL|PAGER|BROWSER|ASKPASS|SSH|EXTERNAL_DIFF)$/;
/** Each folder of such a variable can stand in for any program or module. */
const SEARCH_VARIABLE = /^(PATH|PYTHONPATH|NODE_PATH|(DY)?LD_LIBRARY_PATH)$/i;

export class ItemSearch extends ScriptSearch {
  readonly #files: NamedFiles;
  readonly #context: SearchContext;
  readonly #words: WordExpander;
  /** These variables are being read as commands. */
  readonly #entered = new Set<string>();
  /** The words of the present command are data, and name no code. */
  #dataWords = new Set<string>();

  constructor(context: SearchContext, files: NamedFiles) {
    super(context.root, context.home, files);
    this.#files = files;
    this.#context = context;
    this.#words = new WordExpander(context, files);
    files.folders = () => this.folders;
  }

  run({ run, cwd, env = {} }: Command, start: readonly string[]): void {
    this.folders = [...start];
    if (cwd) this.folders = this.#words.foldersAt(cwd, this.folders);
    for (const [name, value] of Object.entries(env)) {
      this.variable(name, value, 0);
      this.#words.assign(name, [value], this.folders);
      if (run.length === 0 && SEARCH_VARIABLE.test(name)) this.#addProgramsIn(value);
    }
    // A tool that starts a server with no shell takes the whole text for the program's path.
    if (typeof run === 'string' && run.includes('/') && run.length < MAX_PATH_LENGTH) this.#addAny(run);
    this.#start(run, 0);
  }

  script(text: string, language: Language, { folders, names }: Launch): void {
    const { file } = this.#context;
    this.#words.scriptPaths = names;
    // A Windows script joins its own folder to a name in ways that are not read here.
    this.folders = [...folders, ...(/\.(psm?1|bat|cmd)$/i.test(file) ? [path.dirname(file)] : [])];
    if (language === 'shell') this.shell(text, 0);
    else this.#sourceCode(text, language);
  }

  #start(run: Command['run'], depth: number): void {
    if (typeof run === 'string') this.shell(run, depth);
    else this.#commands([commandFrom(run)], depth);
  }

  /** `paths` works out the variables, since a word may have several values. */
  protected override expand(text: string): string {
    return text;
  }

  protected override paths(word: string): string[] {
    return this.#words.paths(word, this.folders);
  }

  #addProgramsIn(list: string): void {
    for (const folder of this.#words.listed(list, this.folders).flatMap((each) => this.paths(each)))
      for (const name of this.#files.namesIn(folder)) this.found.addIfCode(path.join(folder, name));
  }

  protected override variable(name: string, value: string, depth: number): void {
    if (/^(PYTHON)?PATH$/i.test(name)) {
      const folders = this.#words.listed(value, this.folders).flatMap((each) => this.paths(each));
      const own = folders.filter((each) => isInside(each, this.workspace) && !this.searched.includes(each));
      this.searched.push(...this.#files.atMost(own, MAX_FOLDERS * 4 - this.searched.length));
    } else if (LOADED_VARIABLE.test(name)) {
      for (const word of this.#words.listed(value, this.folders).flatMap((each) => [each, ...each.split(' ')]))
        this.#addAny(word);
    } else {
      if (COMMAND_VARIABLE.test(name)) this.shell(value, depth + 1);
      super.variable(name, value, depth);
    }
  }

  #addAny(word: string, language?: Language): void {
    for (const file of this.paths(word)) this.#files.add(file, language);
  }

  protected override anyWord(word: string): void {
    if (this.#dataWords.has(word)) return;
    for (const part of new Set([word, ...word.split(/[=,;]|(?<!^[a-z]|\$\{?env):(?!-)/i)]))
      for (const file of /[*?]|\[(?![\d@]\])/.test(part) && !CODE.test(part) ? [] : this.paths(part))
        this.found.addIfCode(file);
  }

  protected override shell(line: string, depth: number): void {
    if (!this.#files.spend(line.length / 100)) return;
    const { commands, isTruncated } = parseShell(line);
    this.#files.isTruncated ||= isTruncated;
    this.#commands(commands, depth + 1);
  }

  /** After `cd x &&` the folder is certain. Further on, the `cd` may have failed or have been in a branch. */
  #commands(commands: readonly ShellCommand[], depth: number): void {
    this.#files.isTruncated ||= depth > MAX_DEPTH && commands.length > 0;
    if (depth > MAX_DEPTH) return;
    const [outer, dataWords] = [this.folders, this.#dataWords];
    let [possible, current] = [outer, outer];
    for (const command of commands) {
      if (!this.#files.spend(1 + command.words.length / 10)) break;
      if (!command.isChained) current = possible;
      [this.folders, this.#dataWords] = [current, new Set()];
      this.#commands(command.inner, depth + 1);
      const call = callOf(command.words);
      if (/^(cd|pushd|set-location)$/.test(call.name)) {
        current = this.#words.foldersAt(operandsOf(call.args).at(-1) ?? '~', this.folders);
        if (call.args.includes('-')) current = possible;
        possible = this.#files.atMost([...current, ...possible], MAX_FOLDERS);
      } else if (call.name === 'popd') current = possible;
      else this.#command(command, call, depth);
    }
    [this.folders, this.#dataWords] = [outer, dataWords];
  }

  #assignments(call: Call, isDeclaration: boolean, depth: number): void {
    const { name, program, args } = call;
    for (const word of [...call.assignments, ...(isDeclaration ? args : [])]) {
      const [, key, value = ''] = ASSIGNMENT.exec(word) ?? [];
      if (!key) continue;
      // Any other variable counts where it is used, since it may only name a file to check.
      if (name === 'export' || (program && !isDeclaration) || SEARCH_VARIABLE.test(key))
        this.variable(key, value, depth);
      // `+=` adds an item to an array, or an end to a path.
      const longer = word.startsWith(`${key}+`) && /^[\w./][\w./-]*$/.test(value) ? [`\${${key}}${value}`] : [];
      this.#words.assign(key, [value, ...longer], this.folders);
    }
    if (name === 'for') {
      const items = args.slice(2).flatMap((word) => this.#splitVariable(word));
      this.#words.assign(args[0] ?? '', items, this.folders);
    }
  }

  #command(command: ShellCommand, call: Call, depth: number): void {
    const { name, program, args } = call;
    const isDeclaration = DECLARATION.test(name) || name === 'set';
    this.#assignments(call, isDeclaration, depth);
    if (!program || isDeclaration) return;
    if (name === 'mkdir')
      for (const folder of operandsOf(args).flatMap((word) => this.paths(word))) this.#words.madeFolders.add(folder);
    const isOwn = /[/\\]/.test(program) || this.searched.length > 0;
    if (READS_NO_FILE.test(name) && !isSourcing(call)) {
      if (isOwn) this.command([program], depth);
      return;
    }
    this.#dataWords = new Set(dataWordsOf(call));
    if (/awk$|^sed$/.test(name) && args.includes('-f')) this.#addAny(args[args.indexOf('-f') + 1] ?? '');
    this.#codeFromInput(command, call, depth);
    this.#commandInVariable(call, depth);
    this.#filesFromListing(command, call);

    const known = new Set(this.#files.launches.keys());
    if (isSourcing(call) || /[$%`\\]/.test(program) || CODE.test(program))
      this.#addAny(isSourcing(call) ? (args[0] ?? '') : program);
    const runs = whatRuns(call);
    // After a long option a data file is that option's value, as in `node --env-file .env`.
    const isValue = (file: string) => isData(file) && /^--[\w-]+$/.test(args[args.indexOf(file) - 1] ?? '');
    if (runs && 'file' in runs && (runs.language === 'shell' || !isValue(runs.file)))
      this.#addAny(runs.file, runs.language);
    this.command(command.words, depth);
    if (command.words[0] !== program) this.command([program], depth);
    // A script that starts others is mostly given the name of one beside it, as in `run-hook.cmd session-start`.
    const folders = [...this.#files.launches.keys()]
      .filter((file) => !known.has(file))
      .map((file) => path.dirname(file));
    for (const folder of new Set(folders))
      for (const word of args.filter((each) => /^\w[\w.-]*$/.test(each) && !this.#dataWords.has(each)))
        for (const ending of ['', '.sh', '.js', '.py']) this.found.addIfCode(path.join(folder, word + ending));
  }

  /** A word that is one variable stands for the words that were assigned to it. */
  #splitVariable(word: string): string[] {
    const written = this.#words.assignedTo(word);
    return written.length > 0 ? written.flatMap((each) => (each.includes('$(') ? each : each.split(' '))) : [word];
  }

  /** Code may reach a shell through its input, a substitution or a variable, from a file of any name. */
  #codeFromInput(command: ShellCommand, call: Call, depth: number): void {
    const runs = whatRuns(call);
    const inputs: ShellCommand[] = [];
    const words = [call.program, ...Object.values(runs ?? {}).filter((each) => typeof each === 'string')];
    for (const word of words.filter((each) => /^(`|[$<]\()/.test(each)))
      inputs.push(...(parseShell(word).commands[0]?.inner.slice(0, MAX_VALUES) ?? []));
    if (runs && 'isInput' in runs) {
      inputs.push(command, ...upstreamOf(command));
      const text = command.body ?? echoedBy(callOf(command.pipedFrom?.words ?? []));
      if (runs.language === 'shell') this.shell(text, depth);
      else this.inlineCode(text, runs.language === 'python');
    }
    for (const { words: written, input } of inputs) {
      const { name, args } = callOf(written);
      for (const word of [...(input ? [input] : []), ...(PRINTS_FILE.test(name) ? operandsOf(args) : [])])
        this.#addAny(word);
    }
    if (runs && 'code' in runs && /^(eval|trap|iex|invoke-expression)$/.test(call.name)) this.shell(runs.code, depth);
  }

  /** `run-parts`, `find -exec` and `xargs` may run each file of a list. */
  #filesFromListing({ pipedFrom }: ShellCommand, call: Call): void {
    if (call.name === 'run-parts') for (const word of operandsOf(call.args)) this.#addAny(`${word}/*`);
    const exec = call.name === 'find' ? call.args.findIndex((word) => /^-exec(dir)?$/.test(word)) : -1;
    if (exec === -1 && !call.takesArguments) return;
    const end = call.args.findIndex((word, at) => at > exec && /^[;+]$/.test(word));
    const runner = exec === -1 ? call : callOf(call.args.slice(exec + 1, end === -1 ? undefined : end));
    const runs = whatRuns({ ...runner, args: [...runner.args, '{}'] });
    if (runner.program !== '{}' && !(runs && 'file' in runs && runs.file === '{}')) return;
    const { name, args } = exec === -1 ? callOf(pipedFrom?.words ?? []) : call;
    if (/^(ls|echo|printf)$/.test(name)) for (const word of operandsOf(args)) this.#addAny(word);
    if (name !== 'find') return;
    const [start = '.'] = args;
    const pattern = args.includes('-name') ? args[args.indexOf('-name') + 1] : '*';
    for (const folder of this.paths(start.startsWith('-') ? '.' : start).flatMap((each) => this.#files.foldersIn(each)))
      this.#addAny(`${folder}/${pattern}`);
  }

  /** A variable may hold a program with its first arguments, and may name itself, as in `RUN="$RUN --fast"`. */
  #commandInVariable({ program, args }: Call, depth: number): void {
    if (this.#entered.has(program)) return;
    this.#entered.add(program);
    for (const written of this.#words.assignedTo(program)) {
      const [first, ...rest] = this.#files.spend(written.length / 10) ? parseShell(written).commands : [];
      if (first) this.#commands([{ ...first, words: [...first.words, ...args] }, ...rest], depth + 1);
    }
    this.#entered.delete(program);
  }

  protected override launcher(name: string, args: string[], depth: number): void {
    const [verb] = operandsOf(args);
    const isInstall = verb ? /^(i|ci|install)$/.test(verb) : name === 'yarn' && args.length === 0;
    // An install runs these scripts of the package itself.
    if (isInstall && /^(npm|pnpm|yarn|bun)$/.test(name)) super.launcher(name, ['install', 'prepare'], depth);
    if (this.#files.spend(args.length)) super.launcher(name, args, depth);
  }

  protected override inlineCode(code: string, isPython: boolean): void {
    super.inlineCode(code, isPython);
    for (const word of pathsIn(code).filter((each) => each.includes('/') && CODE.test(each)))
      for (const folder of this.#words.likelyFolders(this.folders)) this.found.addIfCode(path.join(folder, word));
    for (const { run } of commandsStartedIn(code)) this.#start(run, MAX_DEPTH - 2);
  }

  #sourceCode(code: string, language: Language): void {
    const folder = path.dirname(this.#context.file);
    this.#files.spend(code.length / 100);
    for (const name of language === 'javascript' ? new Set(javaScriptImportsIn(code)) : []) {
      const file = path.resolve(folder, name);
      // Node runs a required file of any other ending as JavaScript.
      if (!name.endsWith('.json')) this.found.add(file);
      // TypeScript imports its own files by the names that they will have once compiled.
      this.javaScriptModule(locate(file)?.stats.isFile() ? file : file.replace(/\.[cm]?jsx?$/, ''));
    }
    for (const name of language === 'python' ? new Set(pythonImportsIn(code)) : []) {
      const dots = /^\.*/.exec(name)?.[0].length ?? 0;
      const parts = name
        .slice(dots)
        .split('.')
        .filter(Boolean)
        .slice(0, MAX_DEPTH * 2);
      // A script often puts a folder above its own on the path.
      for (const base of dots > 0 ? [path.resolve(folder, '../'.repeat(dots - 1))] : this.#words.foldersAbove(folder)) {
        for (let count = dots > 0 ? 0 : 1; count <= parts.length; count += 1)
          this.found.add(path.join(base, ...parts.slice(0, count), '__init__.py'));
        if (parts.length > 0) this.found.add(`${path.join(base, ...parts)}.py`);
      }
    }
    // A script that starts or loads others builds their paths in many ways, but their names are there as texts.
    const texts = loadsByPath(code) ? pathsIn(code).map((each) => each.replace(/^\$?\{[^{}]*\}\//, '')) : [];
    for (const word of new Set(texts))
      if (CODE.test(word) && !/[\s*]/.test(word)) this.found.addIfCode(path.join(folder, word));
    for (const { run } of commandsStartedIn(code)) this.#start(run, 0);
  }
}
