// This file knows which of a program's arguments must be there before it starts. Any other may be an output or a package.
import path from 'node:path';
import { UNKNOWN } from '../tools/launches/launch.ts';
import { ASSIGNMENT, callOf, isInterpreter, oneOf, whatRuns } from '../trust/audit/commands/programs.ts';
import { programName } from '../trust/script-search.ts';
import type { Needs, Scope, Word } from './needs.ts';

/** A shell within a command reads this line, with those variables. */
export type ReadLine = (line: string, scope: Scope) => void;

export const BUILTIN =
  oneOf(`: \\. \\[ \\[\\[ alias bg break builtin case cd command compgen continue declare dirs disown
  echo enable eval exec exit export false fg for function getopts hash jobs kill let local mapfile popd print printf pushd
  pwd read readarray readonly return select set setopt shift shopt source test time times trap true type typeset ulimit
  umask unalias unset wait`);

const SCRIPT = /\.([cm]?[jt]sx?|py|rb|php|pl|lua|(ba|z)?sh|ps1)$/i;
const POSIX_SHELL = /^(ba|da|z|k|a)?sh$/;
const RUNNER = oneOf('npx bunx pnpx npm pnpm yarn bun uv uvx poetry pipenv pdm');
const FOLDER_OPTION = /^(-C|--(directory|dir|cwd))$/;
/** With these options a runner works in a package's folder, which its name does not give. */
const PACKAGE_OPTION = /^(-[wFr]|--(filter|workspaces?|recursive|prefix)|workspace)(=|$)/;
const VALUE_OPTION =
  /^(-[pC]|--(with(-\w+)?|python|package|from|project|directory|dir|cwd|env-file|extra|group|index))$/;
/** The rest of these commands runs in a container, or on another machine. */
const ELSEWHERE = oneOf('docker podman nerdctl container kubectl ssh wsl');
const FILESYSTEM_SERVER = /(server-filesystem|mcp-filesystem-server)(@[^/]*|[/\\]dist[/\\]index\.js)?$/;
const MODULE_ENDINGS = ['.js', '.cjs', '.mjs', '.ts', '.json'];

/** The result has the values of an option, whether they follow a space or an equals sign. */
function valuesOf(args: readonly Word[], option: RegExp): Word[] {
  const afterSign = (text: string) => text.slice(text.indexOf('=') + 1);
  return args.flatMap(({ written, value }, at) => {
    if (option.test(value)) return args[at + 1] ?? [];
    return option.test(value.split('=')[0] ?? '') ? { written: afterSign(written), value: afterSign(value) } : [];
  });
}

const indexOfOperand = (args: readonly Word[]) =>
  args.findIndex(
    ({ value }, at) => !/^(-|(run|exec|dlx|x)$)/.test(value) && !VALUE_OPTION.test(args[at - 1]?.value ?? ''),
  );

function checkInterpreter(needs: Needs, name: string, args: readonly Word[], scope: Scope, readLine: ReadLine): void {
  const values = args.map(({ value }) => value);
  const runs = whatRuns(callOf([name, ...values]));
  if (!runs || 'isInput' in runs || name === 'cmd') return;
  const at = values.indexOf('code' in runs ? runs.code : runs.file);
  const [word, options] = [args[at], values.slice(0, at)];
  if (!word) return;
  if ('code' in runs) {
    // A login shell reads the user's profile, which may set any variable.
    const readsProfile = options.some((each) => /^(-[a-z]*[li][a-z]*|--login)$/.test(each));
    if (POSIX_SHELL.test(name)) readLine(word.written, readsProfile ? { ...scope, get: () => UNKNOWN } : scope);
    return;
  }
  for (const file of valuesOf(args.slice(0, at), /^--env-file$/)) needs.path(file, scope);
  const isModule = options.some((each) => /^(-[a-zA-Z]*m|-S|--run)$/.test(each)) && !POSIX_SHELL.test(name);
  if (isModule || /^(@|[a-z]{2,}:)|[*?]/.test(word.value)) return;
  const isPlainly = SCRIPT.test(word.value) || (at === 0 && (/[/\\]/.test(word.value) || POSIX_SHELL.test(name)));
  const isOnPath = POSIX_SHELL.test(name) && !word.value.includes('/') && needs.isOnPath(word.value, scope);
  if (isPlainly && !isOnPath) needs.path(word, scope, undefined, runs.language === 'javascript' ? MODULE_ENDINGS : []);
}

/** A runner finds its package or program by itself, so only its folder and a script that it is given are checked. */
function checkRunner(needs: Needs, name: string, args: readonly Word[], outer: Scope, readLine: ReadLine): void {
  const at = indexOfOperand(args);
  const [own, operand] = [at < 0 ? args : args.slice(0, at), args[at]];
  const [folder] = valuesOf(own, FOLDER_OPTION);
  const cwd = folder ? needs.path(folder, outer, 'folder') : outer.cwd;
  if (!cwd || !operand || [...own, operand].some(({ value }) => PACKAGE_OPTION.test(value))) return;
  const scope = { ...outer, cwd };
  for (const file of valuesOf(own, /^--env-file$/)) needs.path(file, scope);
  for (const project of valuesOf(own, /^--project$/)) needs.path(project, scope);
  const program = programName(operand.value.replace(/(?<=.)@[^/]*$/, ''));
  const isScript = SCRIPT.test(operand.value) && !/^(@|[a-z]{2,}:)/.test(operand.value);
  const runsScripts =
    /^(uv|bun|pdm)$/.test(name) && own[0]?.value !== 'x' && !own.some(({ value }) => /^(-m|--module)$/.test(value));
  // A runner's own folders join the PATH.
  const within = { cwd, get: (each: string) => (each === 'PATH' ? UNKNOWN : scope.get(each)) };
  if (isInterpreter(program)) checkInterpreter(needs, program, args.slice(at + 1), within, readLine);
  else if (isScript && (runsScripts || /^[./~]/.test(operand.value))) needs.path(operand, scope);
}

function checkArguments(needs: Needs, program: Word, args: readonly Word[], scope: Scope, readLine: ReadLine): void {
  const name = programName(program.value);
  if (name === 'cmd' && /^\/c$/i.test(args[0]?.value ?? '') && args.length > 2 && RUNNER.test(args[1]?.value ?? '')) {
    checkCommand(needs, args.slice(1), scope, readLine);
    return;
  }
  if (ELSEWHERE.test(name)) {
    if (args[0]?.value === 'run')
      for (const file of valuesOf(args, /^--env-file$/).slice(0, 1)) needs.path(file, scope);
    return;
  }
  if (RUNNER.test(name)) checkRunner(needs, name, args, scope, readLine);
  else if (isInterpreter(name)) checkInterpreter(needs, name, args, scope, readLine);
  else if (name === 'java') for (const file of valuesOf(args, /^-jar$/)) needs.path(file, scope);
  const server = [program, ...args].findLastIndex(({ value }) => FILESYSTEM_SERVER.test(value));
  // This server expands `~` by itself.
  for (const folder of server < 0 ? [] : args.slice(server))
    if (!folder.value.startsWith('-')) needs.path({ ...folder, keepsTilde: false }, scope);
}

/** In a shell, `isOwn` tells its builtins and functions from programs. */
export function checkCommand(
  needs: Needs,
  words: readonly Word[],
  outer: Scope,
  readLine: ReadLine,
  isOwn: (name: string) => boolean = () => false,
): void {
  const { program: value, args, assignments } = callOf(words.map((word) => word.value));
  const at = words.length - args.length - 1;
  const program = words[at];
  if (!program || !value) return;
  const set = new Map(assignments.map((each) => [ASSIGNMENT.exec(each)?.[1], ASSIGNMENT.exec(each)?.[2]]));
  const movesOn = words.slice(0, at).some((word) => /^(-C|--chdir)/.test(word.value));
  const scope = { cwd: movesOn ? UNKNOWN : outer.cwd, get: (name: string) => set.get(name) ?? outer.get(name) };
  // Such a program as `timeout` starts the real one, and may itself be missing.
  const wrapper = words.slice(0, at).find((word) => !ASSIGNMENT.test(word.value));
  if (wrapper && !isOwn(wrapper.value)) needs.program(wrapper, outer);
  if (isOwn(value)) return;
  needs.program(program, scope);
  if (path.basename(value) !== UNKNOWN) checkArguments(needs, program, words.slice(at + 1), scope, readLine);
}
