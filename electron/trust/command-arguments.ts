// The `*` of a grant such as `shell(git diff *)` does not stand for an argument that makes the command write a file or
// run another program, or that names a guarded file. The words that the grant spells out are the user's choice.
import path from 'node:path';

/** The caller says how a command's words bear on the files around it. */
export interface CommandFiles {
  /** The shell would put these names in place of the pattern. Null means that they are too many to look at. */
  expand(pattern: string): string[] | null;
  isGuarded(name: string, access: 'read' | 'write'): boolean;
  /** The user's home, and each folder above it, holds every program's sign-in. */
  holdsHome(name: string): boolean;
}

/** One program has these risks, beyond the long options that are risky in every program. */
interface Risks {
  /** Each letter is a risky short option. */
  short?: string;
  /** A command may abbreviate these long options. */
  long?: string[];
  /** Any other argument is risky if it matches. */
  word?: RegExp;
  /** It writes to any operand after this many. */
  operands?: number;
  /** Its work is to change the files that it is given. */
  changesOperands?: boolean;
  /** It shows nothing of what a file holds. */
  readsNoFile?: boolean;
  /** It can show all the files below a folder. */
  readsFolders?: boolean;
  /** What follows its script or module is for that one. */
  isInterpreter?: boolean;
  /** Its first operand is a program, in a language that can write and run; this matches the harmless ones. */
  script?: RegExp;
}

const RISKY_LONG_OPTION =
  /^(?!--no-)--?(out(put|file|dir)?(-?(file|dir|directory|document|path|folder))?|[\w-]+-(output|out-?(file|dir))|(log|cache|report|pid|result)s?-?(file|location|dir|path)|junit-?xml|basetemp|write|fix(-only)?|apply(-unsafe)?|in-?place|update-?snapshots?|exec(-[\w-]+|utable)?|eval|require|import|loader|plugins?|config(-file|-env)?|rcfile|([\w-]+-)?(command|cmd|program|shell|editor|pager|wrapper))$/i;

/** A program that is not listed is held to what these letters most often mean: output, command, evaluate. */
const UNKNOWN_PROGRAM: Risks = { short: 'oOce' };

const ADDRESS = String.raw`(?:\d+|\$|/(?:[^/\\[]|\\.|\[[^\]/]*\])*/)`;
const SUBSTITUTION = String.raw`s([/|#,:@])(?:(?!\1)[^\\[]|\\.|\[(?:(?!\1)[^\]])*\])*\1(?:(?!\1)[^\\]|\\.)*\1[gipI\d]*`;

const sameFor = (names: string, risks: Risks) => names.split(' ').map((name) => [name, risks] as const);

/** A key is a program, or a program and its subcommand. */
const PROGRAMS = new Map<string, Risks>([
  ...sameFor('basename cat cmp column comm cut df dirname du echo fold head hexdump id jq', {}),
  ...sameFor('md5sum nl od paste printf ps pwd readlink realpath sha1sum sha256sum strings tac tail', {}),
  ...sameFor('tr uname wc which whoami dir type findstr', {}),
  ...sameFor('ls stat test git:check-ignore', { readsNoFile: true }),
  ...sameFor('diff grep egrep fgrep git:diff', { readsFolders: true }),
  ...sameFor('chmod chown cp dd ln mkdir mv rm rmdir tee touch truncate unlink', { changesOperands: true }),
  ...sameFor('uniq xxd', { operands: 1 }),
  ...sameFor('sh bash zsh dash fish', { short: 'c' }),
  ...sameFor('node deno bun', { short: 'epr', long: ['print'], word: /^eval$/, isInterpreter: true }),
  ...sameFor('python', { short: 'cm', isInterpreter: true }),
  ...sameFor('perl ruby php', { short: 'eEirMm', isInterpreter: true }),
  ...sameFor('gofmt goimports prettier shfmt', { short: 'w' }),
  ...sameFor('clang-format autopep8 yapf', { short: 'i' }),
  ...sameFor('jest vitest', { short: 'uc', word: /^--update$/ }),
  ...sameFor('awk gawk mawk', {
    short: 'fiEelopdD',
    long: ['file', 'include', 'load', 'source', 'profile', 'pretty-print', 'dump-variables'],
    word: /system|getline|[>|@]/,
  }),
  ...sameFor('fd fdfind', { short: 'xX' }),
  ...sameFor('npm npx pnpm yarn', {
    short: 'c',
    long: ['call', 'node-options', 'prefix', 'userconfig', 'package'],
    word: /^(exec|x|dlx)$/,
  }),
  [
    'sed',
    {
      short: 'ife',
      long: ['file', 'expression', 'in-place'],
      script: new RegExp(
        `^\\s*(?:(?:${ADDRESS}(?:,${ADDRESS})?)?\\s*!?\\s*(?:[pdq=]|${SUBSTITUTION})\\s*(?:;\\s*|$))+$`,
      ),
    },
  ],
  ['find', { word: /^-(exec(dir)?|ok(dir)?|delete|fprint[0f]?|fls)$/ }],
  ['rg', { short: 'z', long: ['pre', 'hostname-bin', 'search-zip'], readsFolders: true }],
  ['sort', { short: 'oT', long: ['output', 'compress-program', 'temporary-directory'] }],
  ['tree', { short: 'oR' }],
  ['file', { short: 'C', long: ['compile'] }],
  ['date', { short: 's', long: ['set'] }],
  ['yq', { short: 'is', long: ['inplace', 'split-exp'] }],
  [
    'curl',
    {
      short: 'oOKDcT',
      long: [
        'output',
        'remote-name-all',
        'dump-header',
        'cookie-jar',
        'trace-ascii',
        'stderr',
        'libcurl',
        'etag-save',
        'hsts',
        'alt-svc',
        'upload-file',
      ],
    },
  ],
  [
    'tar',
    {
      short: 'xcruAIF',
      // Its options need no dash, as in `tar xzf`.
      word: /^(?=.*[xcruAIF])[xcruAIFCfjJkptvz]+$/,
      long: [
        'extract',
        'get',
        'create',
        'append',
        'update',
        'delete',
        'to-command',
        'use-compress-program',
        'checkpoint-action',
        'index-file',
        'info-script',
      ],
    },
  ],
  ['make', { short: 'fECt', long: ['file', 'makefile', 'eval', 'directory', 'touch'], word: /^\w+[:+?!]?=/ }],
  // Its options are whole words after one dash, as in `-count`.
  ['go', { word: /^--?([ocw]|outputdir|exec|toolexec|vettool|\w*profile|trace|overlay|\w+flags)(=|$)/ }],
  ['git', { short: 'cC', long: ['git-dir', 'work-tree', 'exec-path', 'config-env'] }],
  ...sameFor('git:switch git:log git:show git:blame git:status git:shortlog git:rev-list git:whatchanged', {}),
  ...sameFor('git:ls-files git:ls-tree git:rev-parse git:describe git:cat-file git:add git:commit', {}),
  ...sameFor('git:rm git:mv git:restore git:checkout', { changesOperands: true }),
  ['git:bundle', { word: /^create$/ }],
  ['git:filter-branch', { word: /^--(setup|[\w-]+-filter)$/ }],
  ['git:clone', { short: 'cu', long: ['upload-pack', 'template'], word: /^ext::/ }],
  ['git:grep', { short: 'O', long: ['open-files-in-pager'] }],
  ...sameFor('git:branch git:tag', {
    short: 'dDmMcCfu',
    long: ['delete', 'move', 'copy', 'force', 'set-upstream-to', 'unset-upstream', 'edit-description'],
    operands: 0,
  }),
  ['git:remote', { word: /^(add|rename|remove|rm|set-\w+|prune|update)$/ }],
  ['git:reflog', { word: /^(expire|delete|drop|write)$/ }],
  [
    'git:config',
    {
      short: 'e',
      long: ['add', 'unset-all', 'replace-all', 'edit', 'rename-section', 'remove-section'],
      word: /^(edit)$/,
      operands: 1,
    },
  ],
  ...sameFor('git:fetch git:pull git:push git:ls-remote', {
    short: 'c',
    long: ['upload-pack', 'receive-pack', 'template'],
    word: /^ext::/,
  }),
  ...sameFor('git:rebase git:difftool', { short: 'x', long: ['exec', 'extcmd'] }),
  ...sameFor('git:bisect git:submodule', { word: /^(run|foreach)$/ }),
]);
/** Git takes these after any subcommand that shows a diff. */
const GIT_LONG_OPTIONS = ['output', 'ext-diff'];

/** The arguments of these programs are another command. */
const WRAPPERS = new Set(
  'command doas env eval exec nice nohup setsid stdbuf sudo time timeout watch xargs'.split(' '),
);

interface Word {
  text: string;
  /**
   * The pattern is the word as a glob, with what was quoted escaped. It is undefined when the shell leaves the word as
   * it is.
   */
  pattern: string | undefined;
}

/** The command must be one that `isSimpleCommand` accepts. */
function wordsOf(command: string): Word[] {
  return (command.match(/(?:[^ '"]|'[^']*'|"[^"]*")+/g) ?? []).map((written) => {
    const unquote = (treat: (text: string) => string) =>
      written.replace(/'[^']*'|"[^"]*"/g, (quoted) => treat(quoted.slice(1, -1)));
    const pattern = /[*?[]/.test(unquote(() => '')) ? unquote((text) => text.replace(/[*?[\]\\]/g, '\\$&')) : undefined;
    return { text: unquote(String), pattern };
  });
}

/** A file's name may be the word itself, or what follows `--file=`, `HEAD:`, `@` or `-f`. */
function namesIn(word: string): string[] {
  const tails = [...word.matchAll(/[=:@,]/g)].map(({ index }) => word.slice(index + 1));
  const attached = /^-[^-]/.test(word) ? [2, 3, 4].map((start) => word.slice(start)) : [];
  return [word, ...tails, ...attached].filter(Boolean);
}

const isOption = (word: string) => /^-./.test(word);

function isRiskyWord(word: string, { short = '', long = [], word: pattern }: Risks, isKnown: boolean): boolean {
  const [name = ''] = word.split('=');
  if (pattern?.test(word)) return true;
  if (name.startsWith('--'))
    return RISKY_LONG_OPTION.test(name) || (name.length > 2 && long.some((each) => each.startsWith(name.slice(2))));
  if (!isOption(word)) return false;
  // A listed program's letters may be bundled, as in `-no`. Another's may be a word, as in `-verbose`.
  const letters = isKnown ? (/^-\w*/.exec(word)?.[0] ?? '') : word.slice(0, 2);
  return [...short].some((letter) => letters.includes(letter)) || (!isKnown && RISKY_LONG_OPTION.test(name));
}

/** The result holds every file name that a command's words may stand for. */
export function namesInCommand(command: string, files: Pick<CommandFiles, 'expand'>): string[] {
  const words = wordsOf(command.replace(/[;&|<>()\n\t]/g, ' '));
  return words.flatMap(({ text, pattern }) => [text, ...((pattern && files.expand(pattern)) || [])]).flatMap(namesIn);
}

/** The result says why the arguments after `prefix` need more than the grant, and is undefined when they do not. */
export function riskInArguments(command: string, prefix: string, files?: CommandFiles): string | undefined {
  const fixed = wordsOf(prefix).map(({ text }) => text);
  const free: string[] = [];
  for (const { text, pattern } of wordsOf(command).slice(fixed.length)) {
    // A file that is named `--output=x` becomes that option when a pattern matches it.
    const names = pattern === undefined || !files ? [] : files.expand(pattern);
    if (names === null) return `${text} stands for too many files to check`;
    free.push(...(names.length > 0 ? names : [text]));
  }

  const programOf = (word: string) =>
    path
      .basename(word)
      .replace(/\.(exe|cmd)$/i, '')
      .replace(/(?<=^python)[\d.]+$|^g(?=sed$|find$|tar$)/, '');
  const isWrapper = (word: string, at: number) =>
    WRAPPERS.has(programOf(word)) || (word === 'npx' && PROGRAMS.has(fixed[at + 1] ?? ''));
  const start = fixed.findIndex((word, at) => !isWrapper(word, at) && !/^(-|\w+=|\d+\w?$)/.test(word));
  if (start === -1) return free[0] === undefined ? undefined : `${free[0]} would be run as a program`;
  const program = programOf(fixed[start] ?? '');
  const args = [...fixed.slice(start + 1), ...free];
  const firstFree = args.length - free.length;

  // Git's own options stand before its subcommand, and two of them take a value.
  const subcommandAt =
    program === 'git' ? args.findIndex((word, at) => !isOption(word) && !/^-[cC]$/.test(args[at - 1] ?? '')) : -1;
  const listed = subcommandAt === -1 ? PROGRAMS.get(program) : PROGRAMS.get(`git:${args[subcommandAt]}`);
  const namesScript = /^(-m [\w.]+|[^\s-]\S*\.\w+|artisan)( |$)/.test(fixed.slice(start + 1).join(' '));
  const own = listed?.isInterpreter && namesScript ? undefined : listed;
  const risks: Risks = own ?? UNKNOWN_PROGRAM;
  const long = [...(risks.long ?? []), ...(program === 'git' ? GIT_LONG_OPTIONS : [])];
  const listsOnly =
    /^(branch|tag)$/.test(args[subcommandAt] ?? '') &&
    args.some((word) => /^(-l|--list|--(no-)?(contains|merged)|--points-at)$/.test(word));

  let [operands, optionsHaveEnded] = [0, false];
  for (const [at, word] of args.entries()) {
    // Some programs take no option after their first operand, and none does after `--`.
    const isOperand = at > subcommandAt && (optionsHaveEnded || !isOption(word));
    if (isOperand) operands += 1;
    optionsHaveEnded ||= isOperand || word === '--';
    if (at < firstFree) continue;
    const isRisky =
      at < subcommandAt
        ? isRiskyWord(word, PROGRAMS.get('git') ?? {}, true)
        : isRiskyWord(word, { ...risks, long }, own !== undefined) ||
          (isOperand && !listsOnly && operands > (risks.operands ?? Number.POSITIVE_INFINITY)) ||
          (isOperand && operands === 1 && risks.script?.test(word) === false);
    if (isRisky) return `${word} can write a file or run a program`;
    if (risks.readsNoFile || /^--exclude(-dir)?=/.test(word)) continue;
    if (risks.readsFolders && isOperand && files?.holdsHome(word)) return `${word} holds guarded files`;
    const guarded = namesIn(word).some((name) => files?.isGuarded(name, risks.changesOperands ? 'write' : 'read'));
    if (guarded) return `${word} names a guarded file`;
  }
  return undefined;
}
