// Some programs take a password after an option whose name does not say so. The same option means something else to
// other programs, so it counts only after the program's own name.
import type { Span } from './spans.ts';

/** Each pattern matches from the space before the option. A login has the user's name before the password. */
const OPTIONS = [
  { program: /^curl/, option: /\s(?:-[fgikLsSv#]{0,8}[uU] *|--(?:proxy-)?user[ =]+)/, isLogin: true },
  { program: /^(?:mysql|mariadb)/, option: /\s-p(?=\S)(?![\d.]+:\d)/ },
  { program: /^sshpass/, option: /^ +-p */ },
  { program: /^redis-cli/, option: /\s-a +/ },
  { program: /login$/, option: /\s-p +/ },
];
const PROGRAM =
  /(?<![\w.-])(curl|(?:mysql|mariadb)(?:-?(?:dump|admin))?|sshpass|redis-cli|(?:docker|podman|az) login)(?:\.exe)?(?= )/g;
/** The arguments end with the command, and go on over a line that ends in a backslash. */
const ARGUMENTS = /^(?:\\\r?\n|"[^"\n]*"|'[^'\n]*'|[^\n;&|`)])*/;
const VALUE = /^(?:\\"([^"\n]*)\\"|"([^"\n]*)"|'([^'\n]*)'|([^\s;&|<>()`"'\\]+))/d;
const MAX_COMMAND_LENGTH = 1000;

/** The spans are of the values as written, which may be references or placeholders. */
export function findPasswordOptions(text: string): Span[] {
  if (text.search(PROGRAM) === -1) return [];
  const programs = [...text.matchAll(PROGRAM)];
  return programs.flatMap(({ 0: written, 1: name = '', index }, at) => {
    const from = index + written.length;
    // No stretch is searched twice, however many programs a text names.
    const to = Math.min(from + MAX_COMMAND_LENGTH, programs[at + 1]?.index ?? text.length);
    const { option, isLogin } = OPTIONS.find(({ program }) => program.test(name)) ?? {};
    const args = ARGUMENTS.exec(text.slice(from, to))?.[0] ?? '';
    return [...(option ? args.matchAll(new RegExp(option, 'g')) : [])].flatMap((match) => {
      const valueAt = from + match.index + match[0].length;
      const [first, last] = VALUE.exec(text.slice(valueAt, valueAt + MAX_COMMAND_LENGTH))?.indices?.findLast(
        Boolean,
      ) ?? [0, 0];
      const value = text.slice(valueAt + first, valueAt + last);
      const userLength = isLogin ? (/^.*?(?<!\{env):(?!-)/.exec(value)?.[0].length ?? value.length) : 0;
      const span = { start: valueAt + first + userLength, end: valueAt + last, name: 'password' };
      return /^[^$`-]/.test(value.slice(userLength)) ? span : [];
    });
  });
}
