// This file finds the workspace's scripts and programs that a command line names. It reads no variable of the process,
// so the app, a daemon and a command all find the same ones. Stored approvals depend on what it finds for a server, so
// the audit reads further in a subclass.
import path from 'node:path';
import type { FieldsOf } from '../../shared/manifest.ts';
import { VARIABLE_REFERENCE } from '../formats/variables.ts';
import { isInside } from '../fs/confinement.ts';
import { expandPath } from '../fs/paths.ts';
import { locate } from './file-hashes.ts';
import { asMap, CODE, FoundScripts, isData, type Script } from './found-scripts.ts';

export const SHELL = /^((ba|da|z|k|a|fi)?sh|cmd|pwsh|powershell)$/;
const JAVASCRIPT = /^(node(js|mon)?|bun|deno|tsx|ts-node|vite-node|jiti)$/;
const PYTHON = /^(pythonw?[\d.]*|pypy[\d.]*|py)$/;
const OTHER_INTERPRETER = /^(ruby|perl|php|lua(jit)?|rscript|julia|elixir)$/;
const PACKAGE_RUNNER = /^(npm|npx|pnpm|pnpx|yarn|bunx?|node|deno)$/;
const PYTHON_RUNNER = /^(uvx?|pipx|poetry|pdm|hatch|rye|pipenv)$/;
const PYTHON_APP_SERVER = /^(uvicorn|gunicorn|hypercorn|daphne|granian)$/;
export const INTERPRETERS = [SHELL, JAVASCRIPT, PYTHON, OTHER_INTERPRETER];
const LAUNCHERS = [...INTERPRETERS, PACKAGE_RUNNER, PYTHON_RUNNER, PYTHON_APP_SERVER, /^(go|java)$/];
export const SHELL_CODE_OPTION = /^(-[a-z]*c|\/[ck]|-command)$/i;
const FOLDER_OPTION = /^(cd|pushd|-C|--(directory|dir|prefix|cwd|chdir|project|from|workspace)|-w)$/;
const PACKAGE_OPTION = /^(-w|-F|--filter|(--)?workspace)$/;
const PRELOAD_OPTION = /^(-r|--(require|import|preload|(experimental-)?loader))$/;

/** These programs run such files without being told their names. */
const IMPLIED_FILES = new Map(
  Object.entries({
    make: ['GNUmakefile', 'makefile', 'Makefile'],
    just: ['justfile', 'Justfile', '.justfile'],
    task: ['Taskfile.yml', 'Taskfile.yaml'],
    cargo: ['build.rs', 'src/main.rs'],
    dotnet: ['Program.cs'],
    compose: ['compose.yaml', 'compose.yml', 'docker-compose.yaml', 'docker-compose.yml'],
  }),
);
const MODULE_ENDINGS = ['.js', '.cjs', '.mjs', '.ts', '.cts', '.mts', '.tsx', '.node'];
const PROGRAM_ENDINGS = ['', '.exe', '.cmd', '.bat', '.com'];

/** This character stands for a variable's value, since no path can hold it. */
export const UNKNOWN = '\0';
const SHELL_VARIABLE = /\$\{[^{}]*\}|\$\w+|\$\([^()]*\)(?=\/)|`pwd`|%\w+%/g;
const SHELL_TOKEN = /[;&|()`\n]+|>+&?|(?:"[^"]*"|'[^']*'|\\ |[^\s;&|()`<>"'])+/g;
/** Shells and packages' scripts are followed into each other to this depth. */
export const MAX_DEPTH = 8;
/** A hostile command line must not make the search slow. */
export const MAX_FOLDERS = 16;

/** The result has the words of each command in a line of shell, less the files that output goes to. */
function commandsIn(line: string): string[][] {
  const commands: string[][] = [[]];
  const tokens = line.match(SHELL_TOKEN) ?? [];
  for (const [index, token] of tokens.entries()) {
    if (/^[;&|()`\n]/.test(token)) commands.push([]);
    else if (!token.startsWith('>') && !tokens[index - 1]?.startsWith('>'))
      commands.at(-1)?.push(token.replace(/"([^"]*)"|'([^']*)'|\\( )/g, '$1$2$3'));
  }
  return commands;
}

export const programName = (word: string) =>
  (word.split(/[/\\]/).at(-1) ?? '').toLowerCase().replace(/\.(exe|cmd)$/, '');
const isOption = (word = '') => word.startsWith('-');
const valuesOf = (args: string[], option: RegExp) => args.filter((_word, index) => option.test(args[index - 1] ?? ''));
const textsOf = (values: Iterable<unknown>) => [...values].filter((value) => typeof value === 'string');

export class ScriptSearch {
  readonly found: FoundScripts;
  protected readonly workspace: string;
  protected readonly home: string;
  /** A relative path may start at the working folder, or at any that the command line changes to. */
  protected folders: string[];
  /** The server's own `PATH` and `PYTHONPATH` add these folders. */
  protected readonly searched: string[] = [];
  readonly #visited = new Set<string>();

  constructor(workspace: string, home: string, found = new FoundScripts(workspace)) {
    this.found = found;
    this.workspace = workspace;
    this.home = home;
    this.folders = [workspace];
  }

  server({ command, args, cwd, env }: FieldsOf<'mcp-server'>): void {
    if (cwd) this.folders = this.paths(cwd).map((folder) => locate(folder)?.realPath ?? folder);
    for (const [name, value] of Object.entries(env)) this.variable(name, value, 0);
    this.command([command ?? '', ...args], 0);
  }

  protected expand(text: string): string {
    const standIn = (name: string) => (/^\W*(HOME|USERPROFILE)\W*$/.test(name) ? this.home : UNKNOWN);
    return text
      .replace(VARIABLE_REFERENCE, (_all, name: string, fallback?: string) => fallback || standIn(name))
      .replace(SHELL_VARIABLE, standIn);
  }

  /** A word may mean several paths. A variable at its start may hold the workspace, or a folder above it. */
  protected paths(word: string): string[] {
    const text = this.expand(word);
    if (!text.includes(UNKNOWN)) return this.folders.map((folder) => expandPath(text, folder, this.home));
    const rest = text.slice(text.lastIndexOf(UNKNOWN) + 1).split(/[/\\]/);
    const below = rest.slice(rest.indexOf(path.basename(this.workspace)) + 1);
    return [...this.folders, this.workspace].flatMap((folder) =>
      [rest, below].map((each) => path.join(folder, ...each)),
    );
  }

  protected variable(name: string, value: string, depth: number): void {
    if (/^(PYTHON)?PATH$/i.test(name)) {
      const folders = this.expand(value).split(path.delimiter);
      const named = folders.filter((folder) => folder !== UNKNOWN).slice(0, MAX_FOLDERS * 4);
      this.searched.push(
        ...named.flatMap((folder) => this.paths(folder)).filter((each) => isInside(each, this.workspace)),
      );
    } else if (name === 'NODE_OPTIONS') this.command(['node', ...commandsIn(value).flat()], depth + 1);
    else if (name === 'BASH_ENV') for (const file of this.paths(value)) this.found.add(file);
    else for (const word of new Set([value, ...value.split(/\s+/)])) this.anyWord(word);
  }

  /** Whatever takes it, a word counts if it names code, as in `-javaagent:x.jar`, `server.py:app` or `lib/*.js`. */
  protected anyWord(word: string): void {
    for (const part of new Set([word, ...this.expand(word).split(/[=,;]|(?<!^[a-z]):/i)])) {
      for (const file of this.paths(part)) {
        const [folder, name] = [path.dirname(file), path.basename(file)];
        const [start = '', end] = name.split('*');
        const matches =
          end === undefined
            ? []
            : this.found.namesIn(folder).filter((each) => each.startsWith(start) && each.endsWith(end));
        for (const each of [name, ...(CODE.test(name) ? matches : [])]) this.found.addIfCode(path.join(folder, each));
      }
    }
  }

  protected shell(line: string, depth: number): void {
    // Several shells in one command line would each bring the same line here.
    const visit = JSON.stringify([line, this.folders]);
    if (this.#visited.has(visit)) return;
    this.#visited.add(visit);
    for (const words of commandsIn(this.expand(line))) {
      const start = words.findIndex((word) => !/^(\w+=|(exec|then|else|do|if|\{)$)/.test(word));
      const [program = '', operand = ''] = start < 0 ? [] : words.slice(start);
      for (const word of start < 0 ? words : words.slice(0, start)) this.#assignment(word, depth);
      if (program === '.' || program === 'source') for (const file of this.paths(operand)) this.found.add(file);
      if (program) this.command(words.slice(start), depth + 1);
    }
  }

  #assignment(word: string, depth: number): void {
    const [, name, value = ''] = /^(\w+)=(.*)$/s.exec(word) ?? [];
    if (name) this.variable(name, value, depth + 1);
  }

  protected command(written: string[], depth: number): void {
    if (depth > MAX_DEPTH) return;
    const words = written.flatMap((word) => /^(--[\w-]+)=(.*)$/s.exec(word)?.slice(1) ?? word);
    for (const [index, word] of words.entries()) {
      const folders = FOLDER_OPTION.test(words[index - 1] ?? '') ? this.paths(word) : [];
      const real = folders.map(locate).flatMap((each) => (each?.stats.isDirectory() ? each.realPath : []));
      this.folders = [...new Set([...this.folders, ...real])].slice(0, MAX_FOLDERS);
    }
    const [command = ''] = words;
    const programs = /[/\\]/.test(command)
      ? this.paths(command)
      : this.searched.map((folder) => path.join(folder, command));
    for (const file of programs) for (const ending of PROGRAM_ENDINGS) this.found.add(file + ending);

    const launchers = new Set<string>();
    for (const [index, word] of words.entries()) {
      // A bare command is looked for in PATH, and never means a file in the folder.
      if (index > 0) this.anyWord(word);
      this.#assignment(word, depth);
      // A launcher may stand anywhere, as in `env A=1 timeout 60 uv run python x`.
      const name = programName(word).replace('docker-compose', 'compose');
      const isLauncher = IMPLIED_FILES.has(name) || LAUNCHERS.some((each) => each.test(name));
      if (!isLauncher || launchers.has(name)) continue;
      launchers.add(name);
      this.launcher(name, words.slice(index + 1), depth);
    }
  }

  protected launcher(name: string, args: string[], depth: number): void {
    const operands = args.filter((word) => !isOption(word));
    const implied = IMPLIED_FILES.get(name);
    const chosen = valuesOf(args, /^(-f|--(make|just|task)?file)$/);
    if (implied && /^(cargo|dotnet)$/.test(name)) {
      if (args.includes('run')) this.#project(implied, args);
    } else if (implied)
      for (const file of (chosen.length > 0 ? chosen : implied).flatMap((each) => this.paths(each)))
        this.found.add(file);
    if (name === 'go' && operands[0] === 'run')
      for (const folder of this.paths(operands[1] ?? '.')) this.found.addFolder(folder, /(?<!_test)\.go$/, false);
    if (name === 'java') {
      const [classPath = '.'] = valuesOf(args, /^--?(cp|class-?path)$/);
      for (const folder of classPath
        .split(path.delimiter)
        .slice(0, MAX_FOLDERS)
        .flatMap((each) => this.paths(each))) {
        if (path.basename(folder) === '*') this.found.addFolder(path.dirname(folder), /\.jar$/i, false);
        for (const word of operands) this.found.add(path.join(folder, `${word.replaceAll('.', '/')}.class`));
      }
    }
    if (PACKAGE_RUNNER.test(name) && (name !== 'node' || args.includes('--run')))
      this.#packageRunner(name, args, depth);
    if (PYTHON_APP_SERVER.test(name))
      for (const word of operands) if (/^[\w.]+:[\w.]+$/.test(word)) this.pythonModule(word);
    if (PYTHON_RUNNER.test(name)) this.#pythonRunner(args);
    if (INTERPRETERS.some((each) => each.test(name))) this.#interpreter(name, args, depth);
  }

  /** `cargo run` and `dotnet run` choose a project, crate, program or example, whose entry points count. */
  #project(implied: string[], written: string[]): void {
    const args = written.slice(0, written.includes('--') ? written.indexOf('--') : undefined);
    const roots = [
      '.',
      ...valuesOf(args, /^--(manifest-path|project)$/).flatMap((file) =>
        path.extname(file) ? path.dirname(file) : [],
      ),
      ...valuesOf(args, /^(-p|--package)$/).flatMap((crate) => [crate, `crates/${crate}`]),
    ];
    const targets = [
      ...valuesOf(args, /^--bin$/).map((name) => `src/bin/${name}`),
      ...valuesOf(args, /^--example$/).map((name) => `examples/${name}`),
    ].flatMap((stem) => [`${stem}.rs`, `${stem}/main.rs`]);
    for (const root of roots.slice(0, MAX_FOLDERS).flatMap((each) => this.paths(each)))
      for (const file of [...implied, ...targets.slice(0, MAX_FOLDERS)]) this.found.add(path.join(root, file));
  }

  /** An interpreter runs its first operand, whatever that is called. The words after it are that script's data. */
  #interpreter(name: string, args: string[], depth: number): void {
    const [isJavaScript, isPython] = [JAVASCRIPT.test(name), PYTHON.test(name)];
    for (const [index, word] of args.entries()) {
      const [before = '', next = ''] = [args[index - 1], args[index + 1]];
      if (SHELL.test(name) && SHELL_CODE_OPTION.test(word)) {
        // Windows' shells take all the rest as the command; the others take one word, and pass on the rest as "$@".
        const rest = args.slice(index + 1).filter((each, at) => at > 0 || each !== '--');
        this.shell(rest.join(/^(cmd|pwsh|powershell)$/.test(name) ? ' ' : '\n'), depth);
        return;
      }
      const module = isPython ? /^-[A-Za-ln-z]*m(.*)$/.exec(word) : null;
      if (module) this.pythonModule(module[1] || next);
      const isInline = !SHELL.test(name) && (isPython ? /^-[a-zA-Z]*c$/ : /^(-e|-p|--eval|--print|eval)$/).test(word);
      if (isInline) this.inlineCode(next, isPython);
      if (module || isInline) return;
      // Some take a subcommand first, as in `deno run`, and cmd's options begin with a slash.
      if (isOption(word) || (/^(\/[a-z]|run|watch)$/i.test(word) && !/^(node|.*sh|py.*)$/.test(name))) continue;
      // After an option it may be that option's value, and then the script is still to come.
      const mayBeValue = isOption(before) && before !== '--';
      if (PRELOAD_OPTION.test(before) && isJavaScript && !/[/\\]/.test(word)) continue;
      if (mayBeValue && isData(word)) continue;
      const count = this.found.size;
      for (const file of this.paths(word)) {
        this.found.add(file);
        if (isJavaScript) this.javaScriptModule(file);
        if (isPython) this.found.add(path.join(file, '__main__.py'));
      }
      if (!mayBeValue || (!PRELOAD_OPTION.test(before) && (CODE.test(word) || this.found.size > count))) return;
    }
  }

  protected inlineCode(code: string, isPython: boolean): void {
    for (const [, text = ''] of code.matchAll(/['"`]([^'"`]+)(?=['"`])/g)) {
      this.anyWord(text);
      if (!isPython && /^\.\.?\//.test(text)) for (const file of this.paths(text)) this.javaScriptModule(file);
    }
    if (isPython)
      for (const [, name = ''] of code.matchAll(/(?:^|[;\n])[ \t]*(?:from|import) +([\w.]+)/g)) this.pythonModule(name);
  }

  /** Node finds a module without its ending, and in a folder by `main` or as `index`. */
  protected javaScriptModule(file: string): void {
    const main = textsOf([this.found.readJson(path.join(file, 'package.json')).get('main')]).map((each) =>
      path.resolve(file, each),
    );
    for (const each of main) this.found.add(each);
    for (const stem of [file, ...main].flatMap((each) => [each, path.join(each, 'index')]))
      for (const ending of MODULE_ENDINGS) this.found.add(stem + ending);
  }

  /** The whole package counts, since its `__main__.py` seldom holds more than an import. */
  protected pythonModule(name: string): void {
    const [top = ''] = name.split(/[.:]/);
    if (!top) return;
    for (const folder of [...this.folders.flatMap((each) => [each, path.join(each, 'src')]), ...this.searched]) {
      this.found.add(path.join(folder, `${top}.py`));
      this.found.addFolder(path.join(folder, top), /\.py$/, true);
    }
  }

  /** `uv run serve` runs the function that `pyproject.toml` gives for `serve`. */
  #pythonRunner(args: string[]): void {
    const isInProject = args.some((word) => word === 'run' || /^\.($|[./])/.test(word) || FOLDER_OPTION.test(word));
    for (const file of isInProject ? this.folders.map((folder) => path.join(folder, 'pyproject.toml')) : []) {
      for (const [, key = '', target = ''] of this.found
        .readOwn(file)
        .matchAll(/^[ \t]*["']?([\w.-]+)["']? *= *["']([\w.]+:[\w.]+)["']/gm)) {
        if (args.includes(key) && this.found.addText(`${this.found.nameOf(file)}: ${key}`, target))
          this.pythonModule(target);
      }
    }
    const [module] = valuesOf(args, /^(-m|--module)$/);
    if (module) this.pythonModule(module);
  }

  /** The named script's line counts, and what that names in turn, but not the rest of `package.json`. */
  #packageRunner(runner: string, args: string[], depth: number): void {
    const words = args.slice(0, args.includes('--') && args.includes('run') ? args.indexOf('--') : undefined);
    const operands = words.filter((word) => !isOption(word));
    const isExec = runner.endsWith('x') || /^(exec|x|dlx)$/.test(operands[0] ?? '');
    const roots = this.folders.map((each) => this.#packageFolder(each));
    for (const folder of [...roots, ...this.#members(roots, valuesOf(words, PACKAGE_OPTION))]) {
      const file = path.join(folder, 'package.json');
      const own = this.found.readJson(file);
      for (const word of operands) {
        // npx prefers the programs that the workspace has installed, and the workspace's own, to a download.
        if (!/[/\\]|^\.+$/.test(word)) this.found.add(path.join(folder, 'node_modules', '.bin', word));
        if (!isExec) continue;
        if (own.get('name') === word || asMap(own.get('bin')).has(word)) this.#packagePrograms(folder);
        if (word === operands[runner.endsWith('x') ? 0 : 1] && /^[./~]/.test(word))
          for (const each of this.paths(word)) this.#packagePrograms(each);
      }
      if (isExec) continue;
      const names = operands.flatMap((word) => [`pre${word}`, word, `post${word}`]);
      const sources = runner === 'deno' ? ['deno.json', 'deno.jsonc', 'package.json'] : ['package.json'];
      for (const source of sources.map((name) => path.join(folder, name))) {
        const scripts = asMap(source === file ? own.get('scripts') : this.found.readJson(source).get('tasks'));
        if (source === file && operands.includes('start') && !scripts.has('start'))
          this.found.add(path.join(folder, 'server.js'));
        for (const name of names) {
          const [line] = textsOf([scripts.get(name), asMap(scripts.get(name)).get('command')]);
          if (line === undefined || !this.found.addText(`${this.found.nameOf(source)}: ${name}`, line)) continue;
          const outer = this.folders;
          this.folders = [folder];
          this.shell(line, depth);
          this.folders = outer;
        }
      }
    }
    const [call] = valuesOf(args, /^(-c|--call)$/);
    if (isExec && call) this.shell(call, depth);
  }

  /** A monorepo's package is chosen by its name, with or without its scope, or by its path. */
  #members(roots: string[], names: string[]): string[] {
    if (names.length === 0) return [];
    const below = (folder: string) =>
      this.found.namesIn(folder).flatMap((name) => (/^(\.|node_modules$)/.test(name) ? [] : path.join(folder, name)));
    const near = [...new Set(roots)].filter((root) => isInside(root, this.workspace)).flatMap(below);
    const named = [...near, ...near.flatMap(below)].filter((folder) => {
      const [name] = textsOf([this.found.readJson(path.join(folder, 'package.json')).get('name')]);
      return name !== undefined && (names.includes(name) || names.includes(name.replace(/^@.*\//, '')));
    });
    const given = names.filter((name) => name.startsWith('.')).flatMap((name) => this.paths(name));
    return [...named, ...given].slice(0, MAX_FOLDERS);
  }

  /** Package managers look upwards for `package.json`. */
  #packageFolder(start: string): string {
    for (let folder = start; isInside(folder, this.workspace); folder = path.dirname(folder)) {
      if (['package.json', 'deno.json', 'deno.jsonc'].some((name) => locate(path.join(folder, name)))) return folder;
      if (folder === this.workspace) break;
    }
    return start;
  }

  #packagePrograms(folder: string): void {
    const bin = this.found.readJson(path.join(folder, 'package.json')).get('bin');
    for (const file of textsOf([bin, ...asMap(bin).values()])) this.found.add(path.resolve(folder, file));
  }
}

/** The result lists the scripts that exist now, sorted by name. `workspace` is a real path. */
export function scriptsOfServer(server: FieldsOf<'mcp-server'>, workspace: string, userHome: string): Script[] {
  if (server.transport !== 'stdio') return [];
  const search = new ScriptSearch(workspace, userHome);
  search.server(server);
  return search.found.sorted();
}
