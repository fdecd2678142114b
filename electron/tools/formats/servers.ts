// A tool describes its MCP servers' keys as a `ServerFormat`, with the help of the functions here.
import type { ServerLimits } from '../../../shared/tool-limits.ts';
import { quote } from '../../base/diagnostics.ts';
import { fold } from '../../formats/names.ts';
import { UntranslatableError } from './errors.ts';
import { compact, type KeyReader } from './keys.ts';
import type { VariableStyle } from './variable-styles.ts';

/** A server has the keys that `.agents/mcp.json` gives it. Nothing in it is empty, except perhaps an allow list. */
export interface Server extends ServerLimits {
  command?: string;
  args?: string[];
  env?: Record<string, string>;
  cwd?: string;
  url?: string;
  headers?: Record<string, string>;
  /** Only an import sets this key. */
  oauth?: Record<string, unknown>;
  timeout?: number;
  startupTimeout?: number;
  description?: string;
  enabled?: false;
}

export interface ServerSwitches extends ServerLimits {
  isOff: boolean;
}

/**
 * `read` and `write` only move keys, and the texts in them pass through `variables`. Both may throw an
 * `UntranslatableError`.
 */
export interface ServerFormat {
  syntax: 'json' | 'toml';
  /** The servers stand under this key. */
  root: string;
  variables: VariableStyle;
  /** The keys that this function asks for are also those that an export may change. */
  read(keys: KeyReader): Server;
  write(server: Server, name: string): Record<string, unknown>;
  /** The tool lists under these keys the tools that a server may offer, and those that it may not. */
  toolKeys?: Record<keyof ServerLimits, string>;
  /** The result spells out what the tool does unasked and Dotdeck does not, so that an import starts as it did. */
  withDefaults?(server: Server, value: unknown): Server;
  /** The result is what the tool's other settings say of the server with this name. */
  switches?(settings: unknown[], name: string, workspace: string | null): ServerSwitches;
}

export function mapValues(map: Record<string, string> | undefined, change: (text: string) => string) {
  return map && Object.fromEntries(Object.entries(map).map(([key, text]) => [key, change(text)]));
}

/** These keys lead to one of a server's texts, as `['env', 'API_KEY']` or `['args', 2]` do. */
export type TextPlace = [key: keyof Server, inner?: string | number];

/** `change` is applied to every text in which a variable may stand. */
export function mapTexts(server: Server, change: (text: string, at: TextPlace) => string): Server {
  const inText = (key: 'command' | 'cwd' | 'url') => server[key] && change(server[key], [key]);
  const inMap = (key: 'env' | 'headers') =>
    Object.fromEntries(Object.entries(server[key] ?? {}).map(([name, text]) => [name, change(text, [key, name])]));
  return compact({
    ...server,
    command: inText('command'),
    args: server.args?.map((arg, index) => change(arg, ['args', index])),
    env: inMap('env'),
    cwd: inText('cwd'),
    url: inText('url'),
    headers: inMap('headers'),
  });
}

export function textsOf(server: Server): { at: TextPlace; text: string }[] {
  const texts: ReturnType<typeof textsOf> = [];
  mapTexts(server, (text, at) => {
    texts.push({ at, text });
    return text;
  });
  return texts;
}

const TRANSPORTS = ['stdio', 'http', 'streamablehttp', 'local', 'remote'];

/** The check reads `type`, and refuses a transport that Dotdeck does not support. */
export function checkTransport(keys: KeyReader): void {
  const type = keys.text('type');
  if (type !== undefined && !TRANSPORTS.includes(fold(type)))
    throw new UntranslatableError(`It uses the transport ${quote(type)}; Dotdeck has only stdio and streamable HTTP.`);
}

/** Most tools spell these keys as Dotdeck does. */
export function readCommonKeys(keys: KeyReader): Server {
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
