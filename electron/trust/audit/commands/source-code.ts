// This file reads what a JavaScript, TypeScript or Python script plainly imports and starts. It is no parser: each
// pattern starts at a fixed word and reads a bounded stretch.
import path from 'node:path';
import { positionsIn } from '../../../formats/positions.ts';
import { CODE } from '../../found-scripts.ts';
import { callOf, type Language, languageOfProgram } from './programs.ts';

/** These files hold many recipes, of which a command runs few. */
const RECIPES = /^(GNUmakefile|makefile|\.?justfile|taskfile\.ya?ml|(docker-)?compose.*\.ya?ml)$|\.(mk|just)$/i;

/** A shell runs any file that it is given, whatever that is called. */
export function languageOf(file: string, text: string, isRun: boolean): Language | undefined {
  const firstLine = /^#!(.{0,200})/.exec(text)?.[1];
  if (/\.([cm]?[jt]s|[jt]sx)$/i.test(file)) return 'javascript';
  if (/\.pyw?$/i.test(file)) return 'python';
  if (firstLine) return languageOfProgram(callOf(firstLine.trim().split(/\s+/)).name);
  if (/\.((ba|z)?sh|fish|psm?1|bat|cmd)$/i.test(file)) return 'shell';
  if (CODE.test(file)) return 'other';
  return isRun && !RECIPES.test(path.basename(file)) ? 'shell' : undefined;
}

/** Lines stay lines. A remark that follows code on its line is kept. */
export function withoutComments(code: string): string {
  return code.replace(/^[ \t]*(?:\/\/|#|\/\*(?!.*\*\/)|\*(?:[ \t]|$)).*/gm, '');
}

const IMPORT = /\b(?:from|import|require)\s{0,40}(?:\(\s{0,80})?["'`](\.\.?(?:\/[^"'`\n]{0,300})?)["'`]/g;

export function javaScriptImportsIn(code: string): string[] {
  const run = code.replace(/^(?:import|export) type [^;'"]{0,500}["'].*/gm, '');
  return [...run.matchAll(IMPORT)].map(([, name = '']) => name);
}

const PYTHON_IMPORT = /(?:^|[;:])[ \t]{0,80}(?:from +([\w.]+) +)?import +(\([^()]{0,2000}|[\w., \t*]+)/gm;

/** A name in `from a import b` may be a module too, so the result has both `a` and `a.b`. */
export function pythonImportsIn(code: string): string[] {
  return [...code.matchAll(PYTHON_IMPORT)].flatMap(([, from, list = '']) => {
    const names = list.split(',').flatMap((each) => /[\w.]+/.exec(each)?.[0] ?? []);
    return from ? [from, ...names.map((name) => (from.endsWith('.') ? from + name : `${from}.${name}`))] : names;
  });
}

const LITERAL = /"((?:[^"\\\n]|\\.){0,1000})"|'((?:[^'\\\n]|\\.){0,1000})'|`([^`\n]{0,1000})`/g;
const textOf = (match: RegExpMatchArray) => (match[1] ?? match[2] ?? match[3] ?? '').replace(/\\(["'\\])/g, '$1');

/** Texts that follow each other, as in `join('a', 'b.js')` or `root / "a" / "b.py"`, also come as one path. */
export function pathsIn(code: string): string[] {
  const paths: string[] = [];
  let [joined, end] = ['', 0];
  for (const match of code.matchAll(LITERAL)) {
    const text = textOf(match);
    const follows = joined && joined.length < 300 && /^ ?[,/] ?$/.test(code.slice(end, match.index));
    [joined, end] = [follows ? `${joined}/${text}` : text, match.index + match[0].length];
    paths.push(...new Set([text, joined]));
  }
  return paths;
}

const START =
  /(?:(?<![\w.])|\b(?:child_process|childProcess|cp|Bun)\.|child_process["']\)\.)(?:exec|execFile|spawn|execa|execaCommand|fork)(?:Sync)?\(|\b(?:subprocess\.\w{1,20}|os\.(?:system|popen)|Popen)\(|\$(?=`)/g;
const LOAD = /\b(?:require|import)\((?!\s{0,80}["'])|\b(?:importlib|runpy)\b/;

/** The script starts a program, or loads a module whose path it works out. */
export const loadsByPath = (code: string) => LOAD.test(code) || code.search(START) !== -1;

const ARGUMENT = new RegExp(`[\\s,[]{0,200}(?:f?(?:${LITERAL.source})|([\\w.]{1,80})(?=\\s{0,80}[,\\]]))`, 'y');

/** A script starts a line of shell, or a program with arguments. One that the script works out is a variable here. */
export function commandsStartedIn(code: string): { run: string | string[]; line: number }[] {
  const positionOf = positionsIn(code);
  return [...code.matchAll(START)].flatMap(({ 0: call, index }) => {
    const words: string[] = [];
    ARGUMENT.lastIndex = index + call.length;
    for (let match = ARGUMENT.exec(code); match && words.length < 40; match = ARGUMENT.exec(code))
      words.push(match[4] ? '$_' : textOf(match));
    const [first] = words;
    return first ? { run: /\s/.test(first) ? first : words, line: positionOf(index).line } : [];
  });
}
