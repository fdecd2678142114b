// This file finds the files that an item's commands, or one script, name. It adds to the search for a server's scripts
// what hooks need: the tools' variables, a fuller reading of shell, and a script's imports.
import path from 'node:path';
import { isInside } from '../../../fs/confinement.ts';
import { expandPath } from '../../../fs/paths.ts';
import type { Command } from '../../../tools/audit/item.ts';
import { locate } from '../../file-hashes.ts';
import { CODE, isData } from '../../found-scripts.ts';
import { MAX_DEPTH, MAX_FOLDERS, programName, ScriptSearch, UNKNOWN } from '../../script-search.ts';
import {
  ASSIGNMENT,
  type Call,
  callOf,
  DECLARATION,
  isSourcing,
  type Language,
  oneOf,
  operandsOf,
  PRINTS_FILE,
  READS_NO_FILE,
  upstreamOf,
  whatRuns,
} from '../commands/programs.ts';
import { commandFrom, type Expansion, parseShell, partsOfWord, type ShellCommand } from '../commands/shell-syntax.ts';
import {
  commandsStartedIn,
  javaScriptImportsIn,
  loadsByPath,
  pathsIn,
  pythonImportsIn,
} from '../commands/source-code.ts';
import type { Launch, NamedFiles } from './named-files.ts';

export interface SearchContext {
  root: string;
  home: string;
  /** In the user's own set-up the project is whichever is open, so there is none. */
  project: string | undefined;
  variables: Readonly<Record<string, string>>;
  /** The text that is searched stands in this file. */
  file: string;
}

const PROJECT_VARIABLE = /^([A-Z]+_PROJECT_(DIR|ROOT)|workspace(Folder|Root|Path)|GITHUB_WORKSPACE)$/;
const HOME_VARIABLE = /^(HOME|USERPROFILE|userHome)$/;
/** Programs load the files that these variables name, whatever those are called. */
const LOADED_VARIABLE = /^(LD_PRELOAD|LD_AUDIT|DYLD_INSERT_LIBRARIES|ENV|PYTHONSTARTUP)$/;
/** Programs run the value of such a variable as a command. */
const COMMAND_VARIABLE = /(^|_)(COMMAND|CMD|SHELL|SHELL_PREFIX|EDITOR|VISUAL|PAGER|BROWSER|ASKPASS|SSH|EXTERNAL_DIFF)$/;
/** Each folder of such a variable can stand in for any program or module. */
const SEARCH_VARIABLE = /^(PATH|PYTHONPATH|NODE_PATH|(DY)?LD_LIBRARY_PATH)$/i;
/** These programs check or format the code that they are given, and do not run it. */
const CHECKER = oneOf(`prettier eslint(_d)? biome oxlint oxfmt dprint stylelint tsc ruff black isort flake8 pylint mypy
  pyright shellcheck shfmt gofmt goimports rustfmt rubocop clang-format wc diff cmp (md5|sha\\d*)sum`);
const RUNNER_WORD = oneOf('npx bunx pnpx uvx npm pnpm yarn bun uv poetry pipx bundle exec dlx run python3?');
const CODE_OPTION = /^(-[crf]|--(config|plugin|require|parser|formatter|pre|file))$/;
const PATTERN_OPTION = /^(-i?(name|path)|--(include|exclude|glob))$/;
const MAX_VALUES = 64;
const MAX_PATH_LENGTH = 4096;

const fits = (pattern: string, text: string) =>
  pattern.length === text.length && pattern.split('').every((char, at) => char === '?' || char === text[at]);

function onlyLooksAt({ name, args }: Call): boolean {
  if (name === 'git') return /^(add|diff|log|show|status|blame|ls-files|checkout|restore|grep)$/.test(args[0] ?? '');
  const tool = [name, ...operandsOf(args).map(programName)].find((word) => !RUNNER_WORD.test(word)) ?? '';
  return PRINTS_FILE.test(name) || CHECKER.test(tool.replace(/@.*/, ''));
}

export class ItemSearch extends ScriptSearch {
  readonly #files: NamedFiles;
  readonly #context: SearchContext;
  /** A variable keeps every value that it is given, since any branch may be the one that runs. */
  readonly #assigned = new Map<string, { written: string[]; values: string[] }>();
  /** A script is started by one of these paths. An item's own command has none. */
  #names: readonly string[] = [];
  readonly #entered = new Set<string>();
  /** The words of the present command are data, and name no code. */
  #dataWords = new Set<string>();

  constructor(context: SearchContext, files: NamedFiles) {
    super(context.root, context.home, files);
    this.#files = files;
    this.#context = context;
    files.folders = () => this.folders;
  }

  run({ run, cwd, env = {} }: Command, start: readonly string[]): void {
    this.folders = [...start];
    if (cwd) this.folders = this.#foldersAt(cwd);
    for (const [name, value] of Object.entries(env)) {
      this.variable(name, value, 0);
      this.#assign(name, [value]);
      if (run.length === 0 && SEARCH_VARIABLE.test(name)) this.#searchedFolders(value);
    }
    // A tool that starts a server with no shell takes the whole text for the program's path.
    if (typeof run === 'string' && run.includes('/') && run.length < MAX_PATH_LENGTH) this.#addAny(run);
    this.#start(run, 0);
  }

  script(text: string, language: Language, { folders, names }: Launch): void {
    const { file } = this.#context;
    this.#names = names;
    // A Windows script joins its own folder to a name in ways that are not read here.
    this.folders = [...folders, ...(/\.(psm?1|bat|cmd)$/i.test(file) ? [path.dirname(file)] : [])];
    if (language === 'shell') this.shell(text, 0);
    else this.#source(text, language);
  }

  #start(run: Command['run'], depth: number): void {
    if (typeof run === 'string') this.shell(run, depth);
    else this.#commands([commandFrom(run)], depth);
  }

  #limited<T>(values: readonly T[], limit: number): T[] {
    const distinct = [...new Set(values)];
    this.#files.isTruncated ||= distinct.length > limit;
    return distinct.slice(0, limit);
  }

  /** `paths` works out the variables, since a word may have several values. */
  protected override expand(text: string): string {
    return text;
  }

  #values(word: string, depth = 0): string[] {
    if (!this.#files.spend(1 + word.length / 100)) return [];
    // The root's own name may hold a dollar sign.
    const known = word.startsWith(this.workspace) ? this.workspace : '';
    let values = [known];
    for (const part of partsOfWord(word.slice(known.length))) {
      const ends = typeof part === 'string' ? [part] : depth > MAX_DEPTH ? [UNKNOWN] : this.#expansion(part, depth + 1);
      if (!this.#files.spend((values.length * ends.length * (1 + (ends[0]?.length ?? 0) / 100)) / 10)) return [];
      const joined = values.flatMap((start) => ends.map((end) => start + end));
      values = joined.map((each) => (each.length > MAX_PATH_LENGTH ? UNKNOWN : each));
      // Many values of a text that is no path, such as a message, lose nothing.
      values = /\s/.test(word) ? [...new Set(values)].slice(0, MAX_VALUES) : this.#limited(values, MAX_VALUES * 2);
    }
    return values;
  }

  #expansion({ name, rest = '', commands = [] }: Expansion, depth: number): string[] {
    if (name === undefined) return this.#output(commands, depth);
    const values = this.#variableValues(name);
    const fallback = /^:?[-=](.*)$/s.exec(rest)?.[1];
    if (fallback !== undefined) return [...values, ...this.#values(fallback, depth)];
    if (rest === '%/*') return values.map((value) => (value === UNKNOWN ? value : path.dirname(value)));
    return /^(:?\?.*|%\/)?$/s.test(rest) ? values : [UNKNOWN];
  }

  #variableValues(name: string): string[] {
    const { project, variables, file, home } = this.#context;
    const assigned = this.#assigned.get(name)?.values ?? [];
    if (Object.hasOwn(variables, name)) return [variables[name] ?? '', ...assigned];
    if (PROJECT_VARIABLE.test(name)) return [...(project ? [project] : []), ...assigned];
    if (HOME_VARIABLE.test(name)) return [home, ...assigned];
    if (/^(PWD|CD|cwd)$/.test(name)) return this.folders;
    if (/^(\/|pathSeparator)$/.test(name)) return ['/'];
    if (this.#names.length > 0 && /^(0|BASH_SOURCE)$/.test(name)) return [...this.#names];
    if (this.#names.length > 0 && /^(PSScriptRoot|~dp0)$/i.test(name)) return [path.dirname(file) + path.sep];
    return this.#assigned.has(name) ? assigned : [UNKNOWN];
  }

  /** The result is what a substitution prints, where its commands only work out a folder. */
  #output(commands: readonly ShellCommand[], depth: number): string[] {
    const outer = this.folders;
    const printed = commands.flatMap(({ words }) => {
      const { name, args } = callOf(words);
      const values = () => this.#values(operandsOf(args)[0] ?? '', depth);
      if (name === 'cd') this.folders = this.#foldersAt(operandsOf(args)[0] ?? '~', depth);
      if (/^(cd|true|:|exit)$/.test(name)) return [];
      if (name === 'pwd') return this.folders;
      if (name === 'git' && args.includes('--show-toplevel')) return this.#repositories();
      if (name === 'dirname') return values().map((value) => (value === UNKNOWN ? value : path.dirname(value)));
      return /^(echo|realpath|g?readlink)$/.test(name) ? values() : [UNKNOWN];
    });
    this.folders = outer;
    return this.#limited(printed, MAX_VALUES);
  }

  #repositories(): string[] {
    const { project, root } = this.#context;
    if (!project) return [];
    return [this.#foldersAbove(project).find((folder) => locate(path.join(folder, '.git'))) ?? root];
  }

  /** The folder itself comes first. The home is left out, since a variable that stands for it is known. */
  #foldersAbove(start: string): string[] {
    const folders: string[] = [];
    for (let folder = start; isInside(folder, this.workspace); folder = path.dirname(folder)) {
      if (folder !== this.workspace || this.#context.project) folders.push(folder);
      if (folder === this.workspace) break;
    }
    return folders;
  }

  /** A variable that is not known may hold any of these. */
  #likelyFolders(): string[] {
    const { file, variables } = this.#context;
    return [...new Set([...this.folders, ...Object.values(variables), ...this.#foldersAbove(path.dirname(file))])];
  }

  protected override paths(word: string, depth = 0): string[] {
    const spellings = this.#values(word, depth).flatMap((value) =>
      value.includes('\\') ? [value, value.replaceAll('\\', '/'), value.replaceAll('\\', '')] : value,
    );
    // A set of characters is read as any one character, and also as the name that it may be.
    const wild = spellings.map((value) => value.replace(/\[[^[\]/]*\]/g, '?'));
    const paths = [...new Set([...spellings, ...wild])].flatMap((value) => this.#resolved(value));
    // Windows would ask another machine about a path that starts with two separators.
    const local = paths.filter((each) => !each.startsWith('\\\\') || isInside(each, this.workspace));
    return this.#files.spend(local.length) ? [...new Set(local)].flatMap((each) => this.#matching(each)) : [];
  }

  #resolved(value: string): string[] {
    const last = value.lastIndexOf('/');
    // A script that runs `hooks/$1.sh` may run any of them.
    const name = value.slice(last + 1).replaceAll(UNKNOWN, last > 0 && CODE.test(value) ? '*' : UNKNOWN);
    if (value === '' || name.includes(UNKNOWN)) return [];
    const text = value.slice(0, last + 1) + name;
    if (text.includes(UNKNOWN)) {
      const rest = text.slice(text.indexOf('/', text.lastIndexOf(UNKNOWN)));
      return rest.startsWith('/*') ? [] : this.#likelyFolders().map((folder) => path.join(folder, rest));
    }
    const bases = path.isAbsolute(text) || /^~($|\/)/.test(text) ? [this.workspace] : this.folders;
    return bases.map((folder) => expandPath(text, folder, this.home));
  }

  #matching(file: string): string[] {
    const star = file.search(/[*?]/);
    if (star === -1) return [file];
    const [from, to] = [file.lastIndexOf(path.sep, star), (file + path.sep).indexOf(path.sep, star)];
    const [folder, pieces] = [file.slice(0, from), file.slice(from + 1, to).split('*')];
    const [start = '', end = ''] = [pieces[0], pieces.at(-1)];
    const matches = this.#files
      .namesIn(folder)
      .filter((name) => fits(start, name.slice(0, start.length)) && fits(end, name.slice(name.length - end.length)))
      .filter((name) => (pieces.length > 1 || name.length === start.length) && !/[*?]/.test(name))
      .filter((name) => start !== '' || !name.startsWith('.'))
      .flatMap((name) => this.#matching(path.join(folder, name) + file.slice(to)));
    // A file's own name may hold such a character.
    return [file, ...matches];
  }

  #foldersAt(word: string, depth = 0): string[] {
    const guessed = this.#values(word, depth).includes(UNKNOWN) ? this.#likelyFolders() : [];
    const real = [...this.paths(word, depth), ...guessed].map(locate);
    return this.#limited(
      real.flatMap((each) => (each?.stats.isDirectory() ? each.realPath : [])),
      MAX_FOLDERS,
    );
  }

  #searchedFolders(value: string): void {
    for (const folder of this.#listed(value).flatMap((each) => this.paths(each)))
      for (const name of this.#files.namesIn(folder)) this.found.addIfCode(path.join(folder, name));
  }

  #listed(value: string): string[] {
    return this.#values(value).flatMap((each) => each.split(/;|(?<!(?:^|;)[a-z]):/i));
  }

  #assign(name: string, written: readonly string[]): void {
    const known = this.#assigned.get(name);
    const values = [...written.flatMap((word) => this.#values(word)), ...(known?.values ?? [])];
    const distinct = [...new Set(values)];
    // A message or a counter may have many values, of which none is a loss.
    const dropped = distinct.splice(MAX_VALUES);
    this.#files.isTruncated ||= dropped.some((value) => CODE.test(value));
    this.#assigned.set(name, {
      written: [...new Set([...written, ...(known?.written ?? [])])].slice(0, MAX_VALUES),
      values: dropped.length > 0 ? [...distinct, UNKNOWN] : distinct,
    });
  }

  protected override variable(name: string, value: string, depth: number): void {
    if (/^(PYTHON)?PATH$/i.test(name)) {
      const folders = this.#listed(value).flatMap((each) => this.paths(each));
      const own = folders.filter((each) => isInside(each, this.workspace) && !this.searched.includes(each));
      this.searched.push(...this.#limited(own, MAX_FOLDERS * 4 - this.searched.length));
    } else if (LOADED_VARIABLE.test(name)) {
      for (const word of this.#listed(value).flatMap((each) => [each, ...each.split(' ')])) this.#addAny(word);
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
        current = this.#foldersAt(operandsOf(call.args).at(-1) ?? '~');
        if (call.args.includes('-')) current = possible;
        possible = this.#limited([...current, ...possible], MAX_FOLDERS);
      } else if (call.name === 'popd') current = possible;
      else this.#command(command, call, depth);
    }
    [this.folders, this.#dataWords] = [outer, dataWords];
  }

  #command(command: ShellCommand, call: Call, depth: number): void {
    const { name, program, args } = call;
    const isDeclaration = DECLARATION.test(name) || name === 'set';
    for (const word of [...call.assignments, ...(isDeclaration ? args : [])]) {
      const [, key, value = ''] = ASSIGNMENT.exec(word) ?? [];
      if (!key) continue;
      // Any other variable counts where it is used, since it may only name a file to check.
      if (name === 'export' || (program && !isDeclaration) || SEARCH_VARIABLE.test(key))
        this.variable(key, value, depth);
      this.#assign(key, [value]);
    }
    if (name === 'for')
      this.#assign(
        args[0] ?? '',
        args.slice(2).flatMap((word) => this.#splitVariable(word)),
      );
    if (!program || isDeclaration) return;
    const isOwn = /[/\\]/.test(program) || this.searched.length > 0;
    if (READS_NO_FILE.test(name) && !isSourcing(call)) {
      if (isOwn) this.command([program], depth);
      return;
    }
    if (onlyLooksAt(call))
      this.#dataWords = new Set(
        args.filter((word, at) => !word.startsWith('-') && !CODE_OPTION.test(args[at - 1] ?? '')),
      );
    for (const [at, word] of args.entries()) if (PATTERN_OPTION.test(args[at - 1] ?? '')) this.#dataWords.add(word);
    if (/awk$|^sed$/.test(name) && args.includes('-f')) this.#addAny(args[args.indexOf('-f') + 1] ?? '');
    this.#fedCode(command, call, depth);
    this.#commandInVariable(call, depth);

    const known = new Set(this.#files.launches.keys());
    if (isSourcing(call) || /[$%`\\]/.test(program) || CODE.test(program))
      this.#addAny(isSourcing(call) ? (args[0] ?? '') : program);
    const runs = whatRuns(call);
    if (runs && 'file' in runs && !isData(runs.file)) this.#addAny(runs.file, runs.language);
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
    const written = this.#writtenFor(word);
    return written.length > 0 ? written.flatMap((each) => (each.includes('$(') ? each : each.split(' '))) : [word];
  }

  #writtenFor(word: string): string[] {
    const [part, other] = partsOfWord(word);
    if (typeof part !== 'object' || other !== undefined || part.name === undefined) return [];
    const fallback = /^:?-(.+)$/s.exec(part.rest ?? '')?.slice(1) ?? [];
    return [...(this.#assigned.get(part.name)?.written ?? []), ...fallback];
  }

  /** Code may reach a shell through its input, a substitution or a variable, from a file of any name. */
  #fedCode(command: ShellCommand, call: Call, depth: number): void {
    const runs = whatRuns(call);
    const feeders: ShellCommand[] = [];
    const words = [call.program, ...Object.values(runs ?? {}).filter((each) => typeof each === 'string')];
    for (const word of words.filter((each) => /^(`|[$<]\()/.test(each)))
      feeders.push(...(parseShell(word).commands[0]?.inner.slice(0, MAX_VALUES) ?? []));
    if (runs && 'isInput' in runs) {
      feeders.push(command, ...upstreamOf(command));
      const echoed = callOf(command.pipedFrom?.words ?? []);
      const text = command.body ?? (/^(echo|printf)$/.test(echoed.name) ? operandsOf(echoed.args).join(' ') : '');
      if (runs.language === 'shell') this.shell(text, depth);
      else this.inlineCode(text, runs.language === 'python');
    }
    for (const { words: written, input } of feeders) {
      const { name, args } = callOf(written);
      for (const word of [...(input ? [input] : []), ...(PRINTS_FILE.test(name) ? operandsOf(args) : [])])
        this.#addAny(word);
    }
    if (runs && 'code' in runs && /^(eval|trap|iex|invoke-expression)$/.test(call.name)) this.shell(runs.code, depth);
  }

  /** A variable may hold a program with its first arguments, and may name itself, as in `RUN="$RUN --fast"`. */
  #commandInVariable({ program, args }: Call, depth: number): void {
    if (this.#entered.has(program)) return;
    this.#entered.add(program);
    for (const written of this.#writtenFor(program)) {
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
      for (const folder of this.#likelyFolders()) this.found.addIfCode(path.join(folder, word));
    for (const { run } of commandsStartedIn(code)) this.#start(run, MAX_DEPTH - 2);
  }

  #source(code: string, language: Language): void {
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
      for (const base of dots > 0 ? [path.resolve(folder, '../'.repeat(dots - 1))] : this.#foldersAbove(folder)) {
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
