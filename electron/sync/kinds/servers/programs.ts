// These functions tell from a server's command line what it runs, and spell the paths in it for any machine.
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { findLiteralSecrets } from '../../../secrets/scanner.ts';
import { mapTexts, type Server, textsOf } from '../../../tools/formats/servers.ts';

const INTERPRETER =
  /^(?:node|nodejs|tsx|ts-node|npx|bunx?|deno|python[\d.]*|py|uv|ruby|php|perl|java|dotnet|go|(?:ba|z)?sh|pwsh)(?:\.exe|\.cmd)?$/i;
const LAUNCHER = /^(?:npm|pnpm|pnpx|yarn|uvx|pipx|cmd|env|powershell)(?:\.exe|\.cmd)?$/i;
/** The arguments of these are about another machine, or a container. */
const REMOTE = /^(?:ssh|wsl|docker|podman|kubectl)(?:\.exe)?$/i;
const SCRIPT = /\.(?:[cm]?[jt]s|py|rb|php|pl|jar|dll|go|sh|ps1)$/i;
const NAMES_FOLDER = /^(?:--(?:directory|cwd|prefix)(?:=|$)|-C$)/;

const programOf = ({ command = '' }: Server) => command.replace(/^.*[/\\]/, '');

/** The result is a program or script that the server's command line finds from whatever folder it is started in. */
export function relativeProgram(server: Server): string | undefined {
  const { command = '', args = [] } = server;
  const isRelative = (text: string) => !/^(?:[/\\~$@-]|[A-Za-z][\w+.-]*:)|\s/.test(text);
  if (isRelative(command) && /[/\\]/.test(command)) return command;
  const runsScripts = INTERPRETER.test(programOf(server)) && !args.some((arg) => NAMES_FOLDER.test(arg));
  const script = runsScripts ? args.find((arg) => SCRIPT.test(arg)) : undefined;
  return script && isRelative(script) ? script : undefined;
}

const HOME = '${HOME}';

/** No other tool knows `~`. */
export function withHomeVariable(server: Server): Server {
  const isLocal = !REMOTE.test(programOf(server));
  return mapTexts(server, (text, [key]) => {
    if (key === 'cwd' && text === '~') return HOME;
    const isPath = key === 'command' || key === 'cwd' || (key === 'args' && isLocal);
    return isPath ? text.replace(/^~[/\\]/, () => `${HOME}/`) : text;
  });
}

export const namesHome = (server: Server) => textsOf(server).some(({ text }) => text.includes(HOME));

export const withHomePath = (server: Server, home: string) =>
  mapTexts(server, (text) => text.replaceAll(HOME, () => home));

export const withoutHomePath = (server: Server, home: string) =>
  mapTexts(server, (text) => (text === home ? HOME : text.replace(`${home}/`, () => `${HOME}/`)));

/** Two servers that differ only in how they spell a path or a header's name get the same result. */
export function inPlainSpelling(server: Server, isInWorkspace: boolean): Server {
  const plain = mapTexts(withHomeVariable(server), (text, [key]) => {
    if (key === 'cwd') return isInWorkspace ? path.posix.join(text, '.').replace(/^\.$|\/$/, '') : text;
    const isPath =
      key === 'args' ? SCRIPT.test(text) || text.includes('/', 2) : key === 'command' && text.includes('/', 2);
    return isPath ? text.replace(/^\.\/(?![@-])/, '') : text;
  });
  const headers = Object.entries(plain.headers ?? {}).map(([name, text]) => [name.toLowerCase(), text]);
  return headers.length > 0 ? { ...plain, headers: Object.fromEntries(headers) } : plain;
}

/** A launcher's arguments name what it runs. Options, versions and secrets do not. */
function wordsToRun(server: Server): string[] {
  if (![INTERPRETER, LAUNCHER, REMOTE].some((pattern) => pattern.test(programOf(server)))) return [];
  const secrets = new Set(
    findLiteralSecrets(server).flatMap(({ at: [key, index] }) => (key === 'args' ? [index] : [])),
  );
  return (server.args ?? []).flatMap((arg, index) => {
    const word = arg.replace(HOME, '~');
    if (word.startsWith('-') || secrets.has(index) || word.includes('${')) return [];
    return word.replace(/(?<=.)(?:@|==|:)(?:latest|v?\d[\w.-]{0,40})$/, '');
  });
}

const ORIGIN = /([a-z]{0,12}):\/\/([^\s/?#]*)/gi;

const hostsOf = (server: Server) =>
  textsOf(server).flatMap(({ text, at: [, name] }) =>
    typeof name === 'string' && /host$/i.test(name)
      ? text
      : Array.from(text.matchAll(ORIGIN), ([, scheme, host = '']) => `${scheme} ${host.split('@').at(-1)}`),
  );

/** What `before` was given would reach the same program and the same hosts in `after`. */
export function haveSameRecipient(before: Server, after: Server): boolean {
  const [old, next] = [inPlainSpelling(before, true), inPlainSpelling(after, true)];
  const [words, nextWords, hosts] = [wordsToRun(old), wordsToRun(next), hostsOf(old)];
  // The first word names the package or the script, unless it is a verb such as `run`, after which any of them may.
  const count = /^(?:run|exec|dlx|x|tool|\/c)$/i.test(words[0] ?? '') || REMOTE.test(programOf(old)) ? words.length : 1;
  const keepsWords = words.slice(0, count).every((word) => nextWords.includes(word));
  const outline = (server: Server) => [server.command, relativeProgram(server) && server.cwd];
  return (
    isDeepStrictEqual(outline(old), outline(next)) &&
    words[0] === nextWords[0] &&
    keepsWords &&
    hostsOf(next).every((host) => hosts.includes(host)) &&
    isSamePath(old.url, next.url)
  );
}

/** One host may serve many owners, by their paths. A secret in a path is compared with the rest of its text. */
function isSamePath(before = '', after = ''): boolean {
  const pathOf = (url: string) => url.replace(/\?.*/s, '').replace(/^[^/]*\/\/[^/]*/, '');
  return Boolean(before) === Boolean(after) && (pathOf(before) === pathOf(after) || pathOf(after).includes('${'));
}
