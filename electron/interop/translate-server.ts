import { isDeepStrictEqual } from 'node:util';
import { SecretReferences } from '../editing/secret-references.ts';
import { fold } from '../protocol/formats/field.ts';
import { quote } from '../protocol/report.ts';
import { VARIABLE_REFERENCE, variablesIn } from '../protocol/variables.ts';
import { findLiteralSecrets } from '../secrets/scanner.ts';
import { type Server, type ServerFormat, Untranslatable } from './adapter.ts';
import { compact, Keys } from './keys.ts';
import { literal, plainReferences, type Reading } from './variable-styles.ts';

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

/** Another tool's server in Dotdeck's form, with the keys that have no place in it. */
export function readServer(format: ServerFormat, value: unknown, isInWorkspace: boolean) {
  const keys = new Keys(value);
  const written = format.read(keys);
  const startsInWorkspace = isInWorkspace && /^(?:\.|\$\{workspaceFolder\})?$/.test(written.cwd ?? '');
  const hasDeadReference = format.variables === literal && variablesIn([JSON.stringify(value)]).length > 0;
  const reading: Reading = { startsInWorkspace, prompted: new Set(), hasDeadReference };
  const { cwd, ...others } = written;
  const read = (text: string, how: Reading) => plainReferences(format.variables.read(text, how));
  const server = compact({
    ...mapTexts(others, (text) => read(text, reading)),
    // A working folder is itself found from the workspace.
    cwd: cwd && read(cwd, { ...reading, startsInWorkspace: isInWorkspace }),
  });
  return { ...reading, server, dropped: keys.rest, managed: keys.asked };
}

/** Dotdeck's server in a tool's form, with what reading that gives back and the keys that it does not. */
export function writeServer(format: ServerFormat, server: Server, name: string, isInWorkspace: boolean) {
  const value = compact(format.write(mapTexts(server, format.variables.write), name));
  const { server: carried, managed } = readServer(format, value, isInWorkspace);
  return { value, carried, managed, dropped: Object.keys(server).filter((key) => !Object.hasOwn(carried, key)) };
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
