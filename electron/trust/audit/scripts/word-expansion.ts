// This file works out the paths that a word of shell may stand for, through its variables, substitutions and wildcards.
import path from 'node:path';
import { type Expansion, partsOfWord, type ShellCommand } from '../../../formats/shell-syntax.ts';
import { isInside } from '../../../fs/confinement.ts';
import { expandPath } from '../../../fs/paths.ts';
import { locate } from '../../file-hashes.ts';
import { CODE } from '../../found-scripts.ts';
import { MAX_DEPTH, MAX_FOLDERS, UNKNOWN } from '../../script-search.ts';
import { callOf, operandsOf } from '../commands/programs.ts';
import type { NamedFiles } from './named-files.ts';

export interface SearchContext {
  root: string;
  home: string;
  /** In the user's own set-up the project is whichever is open, so there is none. */
  project: string | undefined;
  /** The tool sets these variables. */
  variables: Readonly<Record<string, string>>;
  /** The text that is searched stands in this file. */
  file: string;
}

/** A command runs in one of these folders. */
type Folders = readonly string[];

const PROJECT_VARIABLE = /^([A-Z]+_PROJECT_(DIR|ROOT)|workspace(Folder|Root|Path)|GITHUB_WORKSPACE)$/;
const HOME_VARIABLE = /^(HOME|USERPROFILE|userHome)$/;
const BRACES = /(?<!\$)\{([^{}\s,]{0,200}(?:,[^{}\s,]{0,200}){1,32})\}/;
export const MAX_VALUES = 64;
export const MAX_PATH_LENGTH = 4096;

const parentOf = (value: string) => (value === UNKNOWN ? value : path.dirname(value));
const fits = (pattern: string, text: string) =>
  pattern.length === text.length && pattern.split('').every((char, at) => char === '?' || char === text[at]);

/** The result has the word, and each that `{a,b}` makes of it. */
function withBracesExpanded(word: string): string[] {
  const words = [word];
  for (const each of words) {
    const match = words.length < MAX_VALUES ? BRACES.exec(each) : null;
    for (const choice of match?.[1]?.split(',') ?? []) words.push(each.replace(BRACES, () => choice));
  }
  return words;
}

/** A value that cannot be known is `UNKNOWN`. All work counts against the limits of `files`. */
export class WordExpander {
  /** A script is started by one of these paths, which `$0` stands for. An item's own command has none. */
  scriptPaths: readonly string[] = [];
  /** The commands make these folders, which need not exist yet, as in `mkdir out && cd out && ../build.sh`. */
  readonly madeFolders = new Set<string>();
  readonly #context: SearchContext;
  readonly #files: NamedFiles;
  /** A variable keeps every value that it is given, since any branch may be the one that runs. */
  readonly #assigned = new Map<string, { written: string[]; values: string[] }>();

  constructor(context: SearchContext, files: NamedFiles) {
    this.#context = context;
    this.#files = files;
  }

  assign(name: string, written: readonly string[], folders: Folders): void {
    const known = this.#assigned.get(name);
    const values = [...new Set([...written.flatMap((word) => this.values(word, folders)), ...(known?.values ?? [])])];
    // A message or a counter may have many values, of which none is a loss.
    const dropped = values.splice(MAX_VALUES);
    this.#files.isTruncated ||= dropped.some((value) => CODE.test(value));
    this.#assigned.set(name, {
      written: [...new Set([...written, ...(known?.written ?? [])])].slice(0, MAX_VALUES),
      values: dropped.length > 0 ? [...values, UNKNOWN] : values,
    });
  }

  /** If the word is one variable, the result has the texts that were assigned to it, as they are written. */
  assignedTo(word: string): string[] {
    const [part, other] = partsOfWord(word);
    if (typeof part !== 'object' || other !== undefined || part.name === undefined) return [];
    const fallback = /^:?-(.+)$/s.exec(part.rest ?? '')?.slice(1) ?? [];
    return [...(this.#assigned.get(part.name)?.written ?? []), ...fallback];
  }

  values(word: string, folders: Folders, depth = 0): string[] {
    if (!this.#files.spend(1 + word.length / 100)) return [];
    // The root's own name may hold a dollar sign.
    const known = word.startsWith(this.#context.root) ? this.#context.root : '';
    let values = [known];
    for (const part of partsOfWord(word.slice(known.length))) {
      const ends = typeof part === 'string' ? [part] : this.#valuesOf(part, folders, depth + 1);
      if (!this.#files.spend((values.length * ends.length * (1 + (ends[0]?.length ?? 0) / 100)) / 10)) return [];
      const joined = values.flatMap((start) => ends.map((end) => start + end));
      values = joined.map((each) => (each.length > MAX_PATH_LENGTH ? UNKNOWN : each));
      // Many values of a text that is no path, such as a message, lose nothing.
      values = /\s/.test(word) ? [...new Set(values)].slice(0, MAX_VALUES) : this.#files.atMost(values, MAX_VALUES * 2);
    }
    return values;
  }

  #valuesOf({ name, rest = '', commands = [] }: Expansion, folders: Folders, depth: number): string[] {
    if (depth > MAX_DEPTH) return [UNKNOWN];
    if (name === undefined) return this.#printedBy(commands, folders, depth);
    const values = this.#valuesOfVariable(name, folders);
    const [, operator, operand = ''] = /^:?([-=+])(.*)$/s.exec(rest) ?? [];
    if (operator) return [...(operator === '+' ? [''] : values), ...this.values(operand, folders, depth)];
    if (rest === '%/*') return values.map(parentOf);
    return /^(:?\?.*|%\/)?$/s.test(rest) ? values : [UNKNOWN];
  }

  #valuesOfVariable(name: string, folders: Folders): string[] {
    const { project, variables, file, home } = this.#context;
    const assigned = this.#assigned.get(name)?.values ?? [];
    if (Object.hasOwn(variables, name)) return [variables[name] ?? '', ...assigned];
    if (PROJECT_VARIABLE.test(name)) return [...(project ? [project] : []), ...assigned];
    if (HOME_VARIABLE.test(name)) return [home, ...assigned];
    if (/^(PWD|CD|cwd)$/.test(name)) return [...folders];
    if (/^(\/|pathSeparator)$/.test(name)) return ['/'];
    if (this.scriptPaths.length > 0 && /^(0|BASH_SOURCE)$/.test(name)) return [...this.scriptPaths];
    if (this.scriptPaths.length > 0 && /^(PSScriptRoot|~dp0)$/i.test(name)) return [path.dirname(file) + path.sep];
    return this.#assigned.has(name) ? assigned : [UNKNOWN];
  }

  /** The result is what a substitution prints, where its commands only work out a path. */
  #printedBy(commands: readonly ShellCommand[], start: Folders, depth: number): string[] {
    let folders = start;
    const printed = commands.flatMap(({ words }) => {
      const { name, args } = callOf(words);
      const [operand] = operandsOf(args);
      if (name === 'cd') folders = this.foldersAt(operand ?? '~', folders, depth);
      if (/^(cd|true|:|exit)$/.test(name)) return [];
      if (name === 'pwd') return folders;
      if (name === 'git' && args.includes('--show-toplevel')) return this.#repositoryRoot();
      if (name === 'dirname') return this.values(operand ?? '', folders, depth).map(parentOf);
      return /^(echo|ls|realpath|g?readlink)$/.test(name) ? this.values(operand ?? '', folders, depth) : [UNKNOWN];
    });
    return this.#files.atMost(printed, MAX_VALUES);
  }

  #repositoryRoot(): string[] {
    const { project, root } = this.#context;
    if (!project) return [];
    return [this.foldersAbove(project).find((folder) => locate(path.join(folder, '.git'))) ?? root];
  }

  /** The folder itself comes first. The home is left out, since a variable that stands for it is known. */
  foldersAbove(start: string): string[] {
    const { project, root } = this.#context;
    const folders: string[] = [];
    for (let folder = start; isInside(folder, root); folder = path.dirname(folder)) {
      if (folder !== root || project) folders.push(folder);
      if (folder === root) break;
    }
    return folders;
  }

  /** A variable that is not known may hold any of these. */
  likelyFolders(folders: Folders): string[] {
    const { file, variables } = this.#context;
    return [...new Set([...folders, ...Object.values(variables), ...this.foldersAbove(path.dirname(file))])];
  }

  paths(word: string, folders: Folders, depth = 0): string[] {
    const spellings = this.values(word, folders, depth)
      .flatMap((value) =>
        value.includes('\\') ? [value, value.replaceAll('\\', '/'), value.replaceAll('\\', '')] : value,
      )
      .flatMap(withBracesExpanded);
    // A set of characters is read as any one character, and also as the name that it may be.
    const wild = spellings.map((value) => value.replace(/\[[^[\]/]*\]/g, '?'));
    const paths = [...new Set([...spellings, ...wild])].flatMap((value) => this.#resolved(value, folders));
    const local = paths.filter((each) => this.#isLocal(each));
    return this.#files.spend(local.length) ? [...new Set(local)].flatMap((each) => this.#matching(each)) : [];
  }

  /** Windows would ask another machine about a path that starts with two separators. */
  #isLocal(file: string): boolean {
    return !file.startsWith('\\\\') || isInside(file, this.#context.root);
  }

  #resolved(value: string, folders: Folders): string[] {
    const last = value.lastIndexOf('/');
    // A script that runs `hooks/$1.sh` may run any of them.
    const name = value.slice(last + 1).replaceAll(UNKNOWN, last > 0 && CODE.test(value) ? '*' : UNKNOWN);
    if (value === '' || name.includes(UNKNOWN)) return [];
    const text = value.slice(0, last + 1) + name;
    if (text.includes(UNKNOWN)) {
      const rest = text.slice(text.indexOf('/', text.lastIndexOf(UNKNOWN)));
      return rest.startsWith('/*') ? [] : this.likelyFolders(folders).flatMap((each) => this.#joined(each, `.${rest}`));
    }
    const bases = path.isAbsolute(text) || /^~($|\/)/.test(text) ? [this.#context.root] : folders;
    return bases.flatMap((folder) => this.#joined(folder, text));
  }

  /** After a link, the system takes `..` from where the link leads, while `cd` takes it from the path as written. */
  #joined(folder: string, text: string): string[] {
    const asWritten = expandPath(text, folder, this.#context.home);
    const end = text.lastIndexOf('/../') + '/..'.length;
    if (!text.includes('/../') || !this.#isLocal(asWritten)) return [asWritten];
    const head = text.slice(0, end).replace(/^~(?=\/)/, () => this.#context.home);
    const real = locate(path.isAbsolute(head) ? head : `${folder}/${head}`);
    return real ? [asWritten, path.join(real.realPath, text.slice(end))] : [asWritten];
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

  /** The result has the folders that `cd` may change to. */
  foldersAt(word: string, folders: Folders, depth = 0): string[] {
    const guessed = this.values(word, folders, depth).includes(UNKNOWN) ? this.likelyFolders(folders) : [];
    const paths = [...this.paths(word, folders, depth), ...guessed];
    const real = paths.flatMap((each) => {
      const found = locate(each);
      return found?.stats.isDirectory() ? found.realPath : this.madeFolders.has(each) ? each : [];
    });
    return this.#files.atMost(real, MAX_FOLDERS);
  }

  /** The word is a list of paths, as `PATH` is. */
  listed(word: string, folders: Folders): string[] {
    return this.values(word, folders).flatMap((each) => each.split(/;|(?<!(?:^|;)[a-z]):/i));
  }
}
