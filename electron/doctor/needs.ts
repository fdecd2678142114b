// This class checks the programs, paths and variables that one launch needs. What it notes holds only texts as written.
import path from 'node:path';
import type { Missing } from '../../shared/doctor.ts';
import { expandHome } from '../fs/paths.ts';
import { UNKNOWN } from '../tools/launches/launch.ts';
import type { Found, Machine } from './machine.ts';

/** Only a word's written form may be shown, since its value may come from a variable. */
export interface Word {
  written: string;
  value: string;
  /** Nothing puts the home in place of a leading `~`. */
  keepsTilde?: boolean;
}

export interface Lack {
  kind: Missing['kind'];
  written: string;
  /** Lacks of one kind with the same cause are one finding. It may hold a variable's value, and is never shown. */
  cause: string;
  /** The cause is this many folders above what is written. */
  depth?: number;
  /** The entry would have to name the variable under this key. */
  key?: string;
  /** The lack is of a sort that has its own advice. */
  detail?:
    | 'line-endings'
    | 'has-arguments'
    | 'dangling'
    | 'not-a-folder'
    | 'not-a-file'
    | 'empty-folder'
    | 'unexpanded'
    | 'withheld'
    | 'not-passed'
    | 'other-tools';
}

export interface Surroundings {
  machine: Machine;
  home: string;
  gitRoot: string | null;
  /** The script was named by the first path, and has the second. */
  mayOpen(file: string, realPath: string): boolean;
}

/** A program starts in this folder, with these variables. Any of them may be `UNKNOWN`. */
export interface Scope {
  cwd: string;
  get(name: string): string | undefined;
}

const WINDOWS_ENDINGS = ['.exe', '.cmd', '.bat', '.com'];

export const literal = (text: string): Word => ({ written: text, value: text });

export class Needs {
  readonly lacks: Lack[] = [];
  /** Each text goes on from the entry's name, and says what could not be judged. */
  readonly doubts: string[] = [];
  readonly around: Surroundings;
  /** An earlier command of the line may have made or installed what the later ones need. */
  mayBeMade = false;

  constructor(around: Surroundings) {
    this.around = around;
  }

  doubt({ written }: Word, why: string): void {
    this.doubts.push(`${written} ${why}`);
  }

  variable(name: string): void {
    this.lacks.push({ kind: 'variable', written: name, cause: name });
  }

  #lack(word: Word, lack: Omit<Lack, 'written'>): void {
    if (this.mayBeMade) this.doubt(word, 'is not there, but an earlier command may make it');
    else this.lacks.push({ ...lack, written: word.written });
  }

  /** The result is undefined where the path depends on what is not known. It is not normal, as `..` may follow a link. */
  pathOf({ value }: Word, { cwd }: Scope): string | undefined {
    const file = value === '~' ? this.around.home : expandHome(value, this.around.home);
    const whole = path.isAbsolute(file) || file.startsWith('\\\\') ? file : `${cwd}${path.sep}${file}`;
    return whole.includes(UNKNOWN) ? undefined : whole;
  }

  /** The first of the path's `endings` that is there counts. */
  find(word: Word, scope: Scope, endings: readonly string[] = []): Found {
    const file = this.pathOf(word, scope);
    if (file === undefined) return { type: 'unknown', why: 'is known only when it runs' };

    const found = this.around.machine.find(file);
    const others = found.type === 'absent' ? endings.map((ending) => this.around.machine.find(file + ending)) : [];
    return others.find(({ type }) => type === 'file') ?? found;
  }

  /** The result is the real path of what is there. */
  path(word: Word, scope: Scope, wanted?: 'file' | 'folder', endings?: readonly string[]): string | undefined {
    const found = this.find(word, scope, endings);
    const isUnexpanded =
      (word.keepsTilde && /^~([/\\]|$)/.test(word.value)) ||
      (found.type === 'absent' && word.value === word.written && /\$[{A-Z]/.test(word.value));
    if (isUnexpanded) this.#lack(word, { kind: 'path', cause: word.written, detail: 'unexpanded' });
    else if (found.type === 'unknown') this.doubt(word, found.why);
    else if (found.type === 'absent') {
      const { cause, realPath, isLink } = found;
      const depth = isLink ? 0 : found.depth;
      this.#lack(word, {
        kind: 'path',
        cause: isLink ? realPath : cause,
        depth,
        ...(isLink && { detail: 'dangling' }),
      });
    } else if (wanted && found.type !== wanted)
      this.#lack(word, { kind: 'path', cause: `${found.realPath} ${wanted}`, detail: `not-a-${wanted}` });
    else return found.realPath;
    return undefined;
  }

  isOnPath(name: string, scope: Scope): boolean | null {
    if (name.includes(UNKNOWN)) return null;
    return this.around.machine.isOnPath(name, { PATH: scope.get('PATH'), PATHEXT: scope.get('PATHEXT') }, scope.cwd);
  }

  program(word: Word, scope: Scope): void {
    const isWindows = this.around.machine.platform === 'win32';
    // The rest of a command that holds its arguments is not shown, since it may hold a key.
    const [, first] = /^([^\s/\\]+)\s/.exec(word.written) ?? [];
    if (first && !first.includes('$') && this.find(word, scope).type !== 'file')
      this.#lack(literal(`${first} …`), { kind: 'command', cause: `${first} …`, detail: 'has-arguments' });
    else if (/[/\\]/.test(word.value)) {
      const realPath = this.path(word, scope, 'file', isWindows ? WINDOWS_ENDINGS : []);
      if (realPath && !isWindows) this.#script(word, realPath, scope);
    } else {
      const isFound = this.isOnPath(word.value, scope);
      if (isFound === null) this.doubt(word, 'is looked for on a PATH that is known only when it runs');
      else if (!isFound) this.#lack(word, { kind: 'command', cause: word.value });
    }
  }

  #script(word: Word, realPath: string, scope: Scope): void {
    const { machine, mayOpen } = this.around;
    if (!machine.isExecutable(realPath))
      this.#lack(word, { kind: 'permission', cause: path.dirname(realPath), depth: 1 });
    const line = mayOpen(path.resolve(this.pathOf(word, scope) ?? ''), realPath)
      ? machine.interpreterLine(realPath)
      : undefined;
    if (!line) return;
    const [program = '', ...rest] = line.split(/[ \t]+/).filter(Boolean);
    const isEnv = path.basename(program) === 'env';
    const named = isEnv ? rest.find((each, at) => !/^-|=/.test(each) && rest[at - 1] !== '-u') : undefined;
    const lack = (written: string, detail?: Lack['detail']) =>
      this.lacks.push({ kind: 'interpreter', written, cause: detail ?? written, detail });
    if ((named ?? program).endsWith('\r')) lack(word.written, 'line-endings');
    else if (this.find(literal(program), scope).type === 'absent') lack(program);
    else if (named && !named.includes('/') && this.isOnPath(named, scope) === false)
      this.lacks.push({ kind: 'command', written: named, cause: named });
  }
}
