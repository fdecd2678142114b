import { DotdeckError } from '../../../shared/errors.ts';
import type { FieldsOf, OAuthSettings } from '../../../shared/manifest.ts';
import { type Fix, quote, Report } from '../../base/diagnostics.ts';
import type { Config } from '../../config/config.ts';
import type { Fields } from '../../formats/fields.ts';
import { type JsonMember, parseJson } from '../../formats/json.ts';
import { fold } from '../../formats/names.ts';
import { suggestKey } from '../../formats/typos.ts';
import { isMap, type KeyedItem } from '../../formats/values.ts';
import { couldBeHttpUrl, variablesIn } from '../../formats/variables.ts';
import { copyMasker, mapStrings, maskArguments, maskText, maskValues } from '../../secrets/masking.ts';
import { secretsInSettings } from '../../secrets/scanner.ts';
import { readServerLimits, SERVER_LIMIT_KEYS } from '../../tools/formats/limit-keys.ts';
import { jsonFile } from '../discovery/reader-helpers.ts';
import { isDotAgentsFile, readWithSwitches } from '../dotagents/server-switches.ts';
import type { EntryFile, ParsedEntryOf, ParseResult } from '../entry.ts';
import { readKeyedEntry } from '../readers/keyed-entry.ts';
import { readOAuth } from '../readers/oauth.ts';
import { splitCommandLine } from '../readers/pasted-command.ts';
import type { FormValues, KindModule } from './kind-module.ts';

export const SERVER_KEYS = [
  'transport',
  'type',
  'command',
  'args',
  'env',
  'cwd',
  'url',
  'headers',
  'oauth',
  'enabled',
  'disabled',
  'timeout',
  'startupTimeout',
  'description',
  ...SERVER_LIMIT_KEYS,
];
const TRANSPORTS = new Map([
  ['stdio', 'stdio'],
  ['http', 'streamable-http'],
  ['streamablehttp', 'streamable-http'],
]);
const OTHER_TOOLS_TRANSPORTS = new Map([
  ['local', 'stdio'],
  ['remote', 'http'],
]);
const MAX_TIMER_MS = 2 ** 31 - 1;
const WEBSOCKET = /^(?:wss?|websockets?)$/;

/** A server that has both a command and a URL probably means the one that its other keys go with. */
export function likelyTransport(keys: readonly string[]): string {
  const has = (name: string) => keys.some((key) => fold(key) === name);
  return has('headers') && !has('args') ? 'http' : 'stdio';
}

const nameTransport = (to: string, from?: string): Fix => ({
  fix: `Set the transport to "${to}"`,
  ...(from && { replace: { from, to } }),
});

function readTransport(
  fields: Fields,
  name: string,
  enabled: boolean,
): { transport: string | null; unsupported: boolean } {
  const [first, second] = [fields.text('transport'), fields.text('type')];
  const written = first ?? second;
  const canonical = (spelling: string) => TRANSPORTS.get(fold(spelling)) ?? fold(spelling);
  const [hasCommand, hasUrl] = [fields.has('command'), fields.has('url')];
  const at = fields.all('transport', 'type')[0];
  const need = (...problem: Parameters<Fields['fail']>) => enabled && fields.fail(...problem);

  if (first && second && canonical(first) !== canonical(second)) {
    need('conflicting_fields', `Server ${name} has a "transport" and a "type" that differ. Keep one.`, at);
  }
  if (written === undefined) {
    if (hasCommand !== hasUrl) return { transport: hasCommand ? 'stdio' : 'streamable-http', unsupported: false };
    const likely = likelyTransport(fields.keys);
    const fix =
      fields.report.layer === 'explicit' || fields.keys.includes('transport') ? undefined : nameTransport(likely);
    const message = `Server ${name} has both "command" and "url". Remove one, or set "transport".`;
    if (hasCommand) need('conflicting_fields', message, undefined, fix);
    else need('missing_field', `Server ${name} has neither "command" nor "url". Add the one that reaches it.`);
    return { transport: null, unsupported: false };
  }

  const transport = TRANSPORTS.get(fold(written));
  if (!transport) {
    const message = `Server ${name} uses the transport ${quote(written)}${WEBSOCKET.test(fold(written)) ? ' (WebSocket)' : ''}, which Dotdeck does not support. Use "stdio" or "streamable-http", or disable it.`;
    const meant =
      OTHER_TOOLS_TRANSPORTS.get(fold(written)) ?? suggestKey(written, ['stdio', 'http', 'streamable-http']);
    if (enabled)
      fields.report.add(
        'error',
        'unsupported_transport',
        message,
        at,
        meant ? nameTransport(meant, written) : undefined,
      );
    return { transport: written, unsupported: true };
  }
  const needed = transport === 'stdio' ? 'command' : 'url';
  if (!fields.has(needed)) need('missing_field', `Server ${name} uses ${transport}, which needs "${needed}". Add it.`);
  return { transport, unsupported: false };
}

/** Other tools count in seconds, and no server starts in a few milliseconds. */
function readTimeout(fields: Fields, key: string, name: string): number | undefined {
  const limit = fields.wholeNumber(key, 1, MAX_TIMER_MS);
  const field = fields.all(key)[0];
  if (field && limit && limit < 1000) {
    const to = String(limit * 1000);
    const message = `The ${quote(field.key)} of server ${name} is in milliseconds, so ${limit} is ${limit / 1000} s. For ${limit} seconds, write ${to}.`;
    const replace = { from: /\d+/.exec(String(field.value))?.[0] ?? '', to };
    fields.report.add('warning', 'short_timeout', message, field, { fix: `Write ${to}`, replace });
  }
  return limit;
}

export function readServer(file: EntryFile, item: KeyedItem, report: Report): ParsedEntryOf<'mcp-server'> {
  return readKeyedEntry('mcp-server', file, item, report, (fields, enabled) => {
    const name = quote(item.spelling);
    const { transport, unsupported } = readTransport(fields, name, enabled);
    const command = fields.text('command') ?? null;
    const args = fields.list('args') ?? [];
    const env = fields.textMap('env') ?? {};
    const cwd = fields.text('cwd') ?? null;
    const url = fields.text('url') ?? null;
    const headers = fields.textMap('headers') ?? {};
    if (enabled && transport === 'streamable-http' && url && !couldBeHttpUrl(url)) {
      fields.fail(
        'invalid_value',
        `The "url" of server ${name} must be an http:// or https:// address.${/^wss?:/i.test(url) ? ' Dotdeck does not support the WebSocket transport.' : ''}`,
        fields.find('url'),
      );
    }
    for (const { field, suggestion } of fields.unknown(SERVER_KEYS, 0)) {
      if (!suggestion)
        report.add('info', 'unknown_field', `Dotdeck ignores the key ${quote(field.key)} of server ${name}.`, field);
    }
    const timeout = readTimeout(fields, 'timeout', name) ?? null;
    const startupTimeout = readTimeout(fields, 'startupTimeout', name);
    const limits = { ...(startupTimeout && { startupTimeout }), ...readServerLimits(fields) };
    const description = fields.text('description') ?? null;
    const oauth = transport === 'streamable-http' ? readOAuth(fields, name, enabled) : undefined;
    if (transport === 'stdio' && fields.has('oauth'))
      report.add(
        'info',
        'unknown_field',
        `Dotdeck ignores the key "oauth" of server ${name}, which is a command.`,
        fields.find('oauth'),
      );
    const variables = variablesIn(expandableTexts({ command, args, cwd, url, env, headers, oauth }));
    return {
      unsupported,
      fields: {
        transport,
        command,
        args,
        env,
        cwd,
        url,
        headers,
        ...(oauth && { oauth }),
        timeout,
        ...limits,
        description,
        variables,
      },
    };
  });
}

function findServerMaps(root: JsonMember): JsonMember[] {
  const named = (parent: JsonMember, ...keys: string[]) =>
    parent.members().filter(({ key }) => keys.includes(fold(key)));
  return [
    ...named(root, 'mcpservers', 'servers'),
    ...named(root, 'mcpconfig').flatMap((config) => named(config, 'mcpservers')),
  ];
}

export function readMcpFile(file: EntryFile, text: string): ParseResult {
  const report = new Report(file);
  const root = report.attempt(() => parseJson(text));
  const maps = root ? findServerMaps(root) : [];
  if (root && !isMap(root.value)) {
    report.add('error', 'invalid_value', 'This file must hold one object: { "mcpServers": { … } }.', root);
  } else if (maps.length === 0 && root?.members().some(({ key }) => key !== '$schema') && !isDotAgentsFile(root)) {
    report.add(
      'warning',
      'nothing_loaded',
      'This file gives no servers. Put them under a top-level "mcpServers" key.',
      root,
    );
  }

  const items = maps.flatMap((map): KeyedItem[] => {
    if (map.value !== null && !isMap(map.value)) {
      report.add('error', 'invalid_value', `${quote(map.key)} must be an object with a key for each server.`, map);
      return [];
    }
    return map.members().map(({ key, line, column, value, members }) => ({
      spelling: key,
      line,
      column,
      fields: isMap(value) ? members() : null,
    }));
  });
  const found = readWithSwitches(file, root, items, report, (item) => readServer(file, item, report));
  return { ...found, diagnostics: report.diagnostics };
}

function maskOAuth({ clientSecret, privateKey, ...others }: OAuthSettings): OAuthSettings {
  const secrets = maskValues({ ...(clientSecret && { clientSecret }), ...(privateKey && { privateKey }) });
  return { ...mapStrings(others, maskText), ...secrets };
}

export function maskServer<
  Server extends Pick<FieldsOf<'mcp-server'>, 'command' | 'args' | 'env' | 'url' | 'headers' | 'oauth'>,
>(server: Server): Server {
  const { command, args, url } = server;
  const masked = { command: command && maskText(command), args: maskArguments(args), url: url && maskText(url) };
  return {
    ...server,
    ...copyMasker(secretsInSettings(server))(masked),
    env: maskValues(server.env),
    headers: maskValues(server.headers),
    ...(server.oauth && { oauth: maskOAuth(server.oauth) }),
  };
}

type Connection = Pick<FieldsOf<'mcp-server'>, 'command' | 'args' | 'cwd' | 'url' | 'env' | 'headers' | 'oauth'>;

function expandableTexts({ command, args, cwd, url, env, headers, oauth = {} }: Connection): (string | null)[] {
  return [command, ...args, cwd, url, ...[env, headers, oauth].flatMap(Object.values)];
}

const refuse = (message: string) => new DotdeckError('invalid_value', message);

const linesOf = (text?: string) => text?.split('\n').flatMap((line) => line.trim() || []);

/** A fault names the line and never quotes it, since it may hold a secret. */
function pairsOf(label: string, separator: string, text?: string): Record<string, string> | undefined {
  const pairs = linesOf(text)?.map((line, index) => {
    const [name = '', ...value] = line.split(separator);
    if (value.length > 0 && /^[\w.-]+$/.test(name.trim())) return [name.trim(), value.join(separator).trim()] as const;
    throw refuse(`Line ${index + 1} of ${label} needs a name, then "${separator}", then a value.`);
  });
  return pairs && Object.fromEntries(pairs);
}

function fromForm({ command, args, env, url, headers }: FormValues, { workspace, userHome }: Config): object {
  if (!command === !url) throw refuse('Give a command or a URL, and not both.');
  if (command ? headers : (args ?? env))
    throw refuse('Arguments and an environment go with a command, and headers with a URL.');
  if (!command) return { type: 'http', url, headers: pairsOf('Headers', ':', headers) };
  const line = splitCommandLine(command, workspace ?? userHome, userHome);
  const allArgs = [...line.args, ...(linesOf(args) ?? [])];
  const allEnv = { ...line.env, ...pairsOf('Environment', '=', env) };
  return {
    command: line.command,
    args: allArgs.length > 0 ? allArgs : undefined,
    env: Object.keys(allEnv).length > 0 ? allEnv : undefined,
  };
}

export const mcpServer: KindModule<'mcp-server'> = {
  readFile: jsonFile(readMcpFile),
  fromForm,
  containerIn: (root) => (root && findServerMaps(root)[0]) ?? ['mcpServers'],
  mask: maskServer,
  expandableTexts,
};
