// This file knows what common programs do with their words: which start another, run a text, or only look at a file.
import { INTERPRETERS, programName, SHELL, SHELL_CODE_OPTION } from '../../script-search.ts';

export const oneOf = (names: string) => new RegExp(`^(?:${names.trim().split(/\s+/).join('|')})$`);
export const ASSIGNMENT = /^([A-Za-z_]\w*)\+?=(.*)$/s;
export const DECLARATION = oneOf('export local declare readonly typeset');

/** These programs start the command that follows them. Each pattern matches the options that take a value. */
const WRAPPERS = new Map<string, RegExp>([
  ...'exec command builtin nohup time setsid stdbuf busybox call start cross-env'
    .split(' ')
    .map((name) => [name, /^-a$/] as const),
  ['env', /^-[uC]$/],
  ['sudo', /^-[ugCDhpU]$/],
  ['doas', /^-u$/],
  ['nice', /^-n$/],
  ['timeout', /^-[sk]$/],
  ['gtimeout', /^-[sk]$/],
  ['xargs', /^-[InPLdEsa]$/],
]);

/** These programs print what a file holds, as it is or changed. */
export const PRINTS_FILE = oneOf(`cat tac head tail sed [gm]?awk [ef]?grep rg cut tr sort rev jq yq base64 xxd od
  strings zcat gunzip gzip envsubst type gc get-content`);
/** These programs do not read the files that they are given. */
export const READS_NO_FILE = oneOf(`echo printf test \\[\\[? : true false case for ls stat rm rmdir mkdir touch chmod
  chown tee basename dirname realpath readlink which command hash exit return read unset write-host write-output
  test-path rem ::.*`);

/** These programs check or format the code that they are given, and do not run it. */
const CHECKER = oneOf(`prettier eslint(_d)? biome oxlint oxfmt dprint stylelint tsc ruff black isort flake8 pylint mypy
  pyright shellcheck shfmt gofmt goimports rustfmt rubocop clang-format wc diff cmp (md5|sha\\d*)sum`);
const RUNNER_WORD = oneOf('npx bunx pnpx uvx npm pnpm yarn bun uv poetry pipx bundle exec dlx run python3?');
const CODE_OPTION = /^(-[crf]|--(config|plugin|require|parser|formatter|pre|file))$/;
const PATTERN_OPTION = /^(-i?(name|path)|--(include|exclude|glob))$/;

/** This is what a command runs, once its variables and such programs as `env` or `timeout` are set aside. */
export interface Call {
  /** The name is the program's, in lower case and without its folder. */
  name: string;
  program: string;
  args: string[];
  assignments: string[];
  /** Its input becomes arguments, as under `xargs`. */
  takesArguments: boolean;
  /** PowerShell gives its output to a variable, as in `$page = iwr …`. It may then be a mere text. */
  isAssigned: boolean;
}

export function callOf(words: readonly string[]): Call {
  const assignments: string[] = [];
  const isAssigned = words[1] === '=' && /^\$/.test(words[0] ?? '');
  let [start, takesArguments] = [words.length, false];
  let takesValue: RegExp | undefined;
  for (let at = isAssigned ? 2 : 0; at < words.length; at += 1) {
    const word = words[at] ?? '';
    if (ASSIGNMENT.test(word)) assignments.push(word);
    else if (takesValue && /^(-|\d[\d.]*[smh]?$)/.test(word)) at += Number(takesValue.test(word));
    else {
      const name = programName(word);
      start = at;
      takesArguments ||= name === 'xargs';
      takesValue = name === 'command' && /^-[vV]$/.test(words[at + 1] ?? '') ? undefined : WRAPPERS.get(name);
      if (!takesValue) break;
    }
  }
  const program = words[start] ?? '';
  return { name: programName(program), program, args: words.slice(start + 1), assignments, takesArguments, isAssigned };
}

export const operandsOf = (args: readonly string[]) => args.filter((word) => !word.startsWith('-'));
export const isInterpreter = (name: string) => INTERPRETERS.some((each) => each.test(name));
export const isSourcing = ({ program }: Call) => program === '.' || program === 'source';

function onlyLooksAtFiles({ name, args }: Call): boolean {
  if (name === 'git') return /^(add|diff|log|show|status|blame|ls-files|checkout|restore|grep)$/.test(args[0] ?? '');
  const tool = [name, ...operandsOf(args).map(programName)].find((word) => !RUNNER_WORD.test(word)) ?? '';
  return PRINTS_FILE.test(name) || CHECKER.test(tool.replace(/@.*/, ''));
}

/** These arguments are patterns, or files that are only read, so the code that they name does not run. */
export function dataWordsOf(call: Call): string[] {
  const onlyLooks = onlyLooksAtFiles(call);
  return call.args.filter((word, at) => {
    const option = call.args[at - 1] ?? '';
    return PATTERN_OPTION.test(option) || (onlyLooks && !word.startsWith('-') && !CODE_OPTION.test(option));
  });
}

/** The result is what `echo` or `printf` prints, and is empty for any other program. */
export const echoedBy = ({ name, args }: Call) => (/^(echo|printf)$/.test(name) ? operandsOf(args).join(' ') : '');

export type Language = 'shell' | 'javascript' | 'python' | 'other';

export interface Code {
  language: Language;
  text: string;
}

export function languageOfProgram(name: string): Language {
  if (SHELL.test(name)) return 'shell';
  return /^(py|uv$)/.test(name)
    ? 'python'
    : /^(node|bun|deno|tsx|ts-node|vite-node|jiti|zx)/.test(name)
      ? 'javascript'
      : 'other';
}

/** A shell or an interpreter runs a text that it is given, a file or module, or else its input. */
export type Runs = { language: Language } & ({ code: string } | { file: string } | { isInput: true });

export function whatRuns(call: Call): Runs | undefined {
  const { name, args } = call;
  if (/^(eval|iex|invoke-expression)$/.test(name))
    return { language: 'shell', ...(args.length > 0 ? { code: args.join(' ') } : { isInput: true }) };
  if (name === 'trap') return { language: 'shell', code: args[0] ?? '' };
  if (!isInterpreter(name) && !isSourcing(call)) return undefined;
  const language = isSourcing(call) ? 'shell' : languageOfProgram(name);
  const isWindows = /^(cmd|pwsh|powershell)$/.test(name);
  const codeOption = { shell: SHELL_CODE_OPTION, python: /^-[a-zA-Z]*c$/ }[language as string];
  for (let at = 0; at < args.length; at += 1) {
    const word = args[at] ?? '';
    if ((codeOption ?? /^(-[a-z]?[epr]|--eval|--print|eval)$/).test(word) && !(word === '-r' && name !== 'php')) {
      const rest = args.slice(at + 1).filter((each, index) => index > 0 || each !== '--');
      const code = isWindows ? rest.join(' ') : rest[0];
      return code && code !== '-' && code !== '{}' ? { language, code } : { language, isInput: true };
    }
    if (/^(-|\/dev\/stdin)$/.test(word) || (language === 'shell' && /^-[a-z]*s$/.test(word))) break;
    if (/^(--version|--help|-V|--check)$/.test(word) || (word === '-v' && language !== 'shell')) return undefined;
    if (/^(-[a-z]*o|-r|-W|-X|--require|--import|-ExecutionPolicy|-ep)$/i.test(word)) at += 1;
    else if (!/^(-|\/[a-z]$|run$)/i.test(word)) return { language, file: word };
  }
  return call.takesArguments ? undefined : { language, isInput: true };
}

/** The result lists the commands before this one in its pipe, the nearest first. */
export function upstreamOf<T extends { pipedFrom?: T }>({ pipedFrom }: T): T[] {
  const commands: T[] = [];
  for (let each = pipedFrom; each && commands.length < 16; each = each.pipedFrom) commands.push(each);
  return commands;
}
