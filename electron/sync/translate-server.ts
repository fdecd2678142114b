import { isDeepStrictEqual } from 'node:util';
import type { ServerLimits } from '../../shared/tool-limits.ts';
import { quote, Report } from '../base/diagnostics.ts';
import { SecretReferences } from '../editing/secret-references.ts';
import { fold } from '../formats/names.ts';
import { isMap } from '../formats/values.ts';
import { VARIABLE_REFERENCE } from '../formats/variables.ts';
import { OAUTH_KEYS } from '../protocol/readers/oauth.ts';
import { mapStrings } from '../secrets/masking.ts';
import { findLiteralSecrets } from '../secrets/scanner.ts';
import { readServerLimits } from '../tools/formats/limit-keys.ts';
import { type Server, type ServerFormat, TooWide, Untranslatable } from './adapter.ts';
import { compact, fieldsOf, Keys, omit, pick } from './keys.ts';
import { plainReferences, type Reading } from './variable-styles.ts';

export function mapValues(map: Record<string, string> | undefined, change: (text: string) => string) {
  return map && Object.fromEntries(Object.entries(map).map(([key, text]) => [key, change(text)]));
}

/** Changes every text in which a variable may stand. */
export function mapTexts(server: Server, change: (text: string) => string): Server {
  const { command, args, env, cwd, url, headers } = server;
  return compact({
    ...server,
    command: command && change(command),
    args: args?.map((arg) => change(arg)),
    env: mapValues(env, change),
    cwd: cwd && change(cwd),
    url: url && change(url),
    headers: mapValues(headers, change),
  });
}

const TRANSPORTS = ['stdio', 'http', 'streamablehttp', 'local', 'remote'];

/** Takes `type`, and refuses a transport that Dotdeck lacks. */
export function checkTransport(keys: Keys): void {
  const type = keys.text('type');
  if (type !== undefined && !TRANSPORTS.includes(fold(type)))
    throw new Untranslatable(`It uses the transport ${quote(type)}; Dotdeck has only stdio and streamable HTTP.`);
}

/** The keys that most tools spell as Dotdeck does. */
export function readCommonKeys(keys: Keys): Server {
  checkTransport(keys);
  return {
    command: keys.text('command'),
    args: keys.list('args'),
    env: keys.map('env'),
    url: keys.text('url'),
    headers: keys.map('headers'),
    enabled: keys.flag('disabled') ? false : undefined,
  };
}

export function writeCommonKeys({ command, args, env, url, headers }: Server) {
  return { command, args, env, url, headers };
}

/** The lists of tools among these keys, in any tool's spelling. */
function toolListsIn(values: object): ServerLimits {
  const report = new Report({ layer: 'global', path: '' });
  const limits = readServerLimits(fieldsOf(values, report));
  const [fault] = report.diagnostics;
  if (fault) throw new Untranslatable(`Its ${fault.message}`);
  return limits;
}

/** The settings under another tool's `oauth` that Dotdeck has too, and the names of the others. */
function oauthIn({ oauth }: Record<string, unknown>, read: (text: string) => string) {
  const written = isMap(oauth) ? compact(oauth) : {};
  const kept = compact(pick(written, OAUTH_KEYS));
  if (Object.keys(kept).length === 0) return undefined;
  const dropped = Object.keys(omit(written, OAUTH_KEYS)).map((key) => `oauth.${key}`);
  return { settings: mapStrings(kept, read), dropped };
}

/**
 * Another tool's server in Dotdeck's form, with the keys that have no place in it. `server` is what the tool's own keys
 * say, and `imported` is what Dotdeck needs to do the same.
 */
export function readServer(format: ServerFormat, value: unknown, isInWorkspace: boolean) {
  const keys = new Keys(value);
  const values = isMap(value) ? value : {};
  const toolKeys = Object.values(format.toolKeys ?? {});
  const written = format.read(keys);
  const startsInWorkspace = isInWorkspace && /^(?:\.|\$\{workspaceFolder\})?$/.test(written.cwd ?? '');
  const reading: Reading = { startsInWorkspace, prompted: new Set(), hasDeadReference: false };
  const { cwd, ...others } = written;
  const read = (text: string, how: Reading) => plainReferences(format.variables.read(text, how));
  const server: Server = {
    ...compact({
      ...mapTexts(others, (text) => read(text, reading)),
      // A working folder is itself found from the workspace.
      cwd: cwd && read(cwd, { ...reading, startsInWorkspace: isInWorkspace }),
    }),
    ...toolListsIn(pick(values, toolKeys)),
  };
  // A list in another tool's spelling was meant as a limit, whether or not this tool reads it.
  const imported: Server = { ...(format.withDefaults?.(server, value) ?? server), ...toolListsIn(values) };
  // Only an import reads it, so that an export is not held up by a key that it leaves alone.
  const readOAuth = () => (server.url ? oauthIn(values, (text) => read(text, reading)) : undefined);
  const isList = (key: string) => Object.keys(toolListsIn(pick(values, [key]))).length > 0;
  const dropped = keys.rest.filter((key) => !toolKeys.includes(key) && !isList(key));
  const hasOtherKeys = Object.keys(values).some((key) => !keys.asked.has(key) && !toolKeys.includes(key));
  return {
    ...reading,
    server,
    imported,
    readOAuth,
    dropped,
    hasOtherKeys,
    managed: new Set([...keys.asked, ...toolKeys]),
  };
}

/** Dotdeck's server in a tool's form, with what reading that gives back and the keys that it does not. */
export function writeServer(format: ServerFormat, server: Server, name: string, isInWorkspace: boolean) {
  const { enabledTools, disabledTools } = server;
  const { toolKeys } = format;
  if (toolKeys && [...(enabledTools ?? []), ...(disabledTools ?? [])].some((tool) => tool.includes('*')))
    throw new TooWide('Its list of tools holds a *, and this tool takes only whole names.');
  const value = {
    ...compact(format.write(mapTexts(server, format.variables.write), name)),
    ...(toolKeys && enabledTools && { [toolKeys.enabledTools]: enabledTools }),
    ...(toolKeys && disabledTools && { [toolKeys.disabledTools]: disabledTools }),
  };
  const { server: carried, managed } = readServer(format, value, isInWorkspace);
  const isCarried = (key: string) =>
    Object.hasOwn(carried, key) || (key === 'startupTimeout' && server.startupTimeout === carried.timeout);
  return { value, carried, managed, dropped: Object.keys(server).filter((key) => !isCarried(key)) };
}

const INTERPRETER =
  /^(?:node|nodejs|tsx|ts-node|npx|bunx?|deno|python[\d.]*|py|uv|ruby|php|perl|java|dotnet|go|(?:ba|z)?sh|pwsh)(?:\.exe|\.cmd)?$/i;
const SCRIPT = /\.(?:[cm]?[jt]s|py|rb|php|pl|jar|dll|go|sh|ps1)$/i;
const NAMES_FOLDER = /^(?:--(?:directory|cwd|prefix)(?:=|$)|-C$)/;

/** The program or script that a server's command line finds from whatever folder it is started in. */
export function relativeProgram({ command = '', args = [] }: Server): string | undefined {
  const isRelative = (text: string) => !/^(?:[/\\~$@-]|[A-Za-z][\w+.-]*:)|\s/.test(text);
  if (isRelative(command) && /[/\\]/.test(command)) return command;
  const runsScripts = INTERPRETER.test(command.replace(/^.*[/\\]/, '')) && !args.some((arg) => NAMES_FOLDER.test(arg));
  const script = runsScripts ? args.find((arg) => SCRIPT.test(arg)) : undefined;
  return script && isRelative(script) ? script : undefined;
}

/** Does what a program such as `mcp-remote` does with a `${NAME}` that reaches it: fills it in from its own `env`. */
export function fillArgumentsFromEnv(server: Server): Server {
  const env = new Map(Object.entries(server.env ?? {}));
  const args = server.args?.map((arg) =>
    arg.replace(VARIABLE_REFERENCE, (whole, name: string) => env.get(name) ?? whole),
  );
  return compact({ ...server, args });
}

/** Equal but for a switch, and for literal secrets in `theirs` where `ours` has references. */
export function isSameConnection(ours: Server, theirs: Server): boolean {
  const hasSecrets = findLiteralSecrets(theirs).length > 0;
  const outline = (server: Server) =>
    mapTexts({ ...server, enabled: undefined }, (text) => (hasSecrets ? text.replace(VARIABLE_REFERENCE, '$') : text));
  return [theirs, new SecretReferences().apply('', theirs)].some((form) =>
    isDeepStrictEqual(outline(ours), outline(form)),
  );
}
