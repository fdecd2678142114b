// MCP servers are read here in every tool's shape, so that tools which share a file find the same items.
import { isMap } from '../../formats/values.ts';
import { compact, omit } from '../formats/keys.ts';
import { HELPER_KEYS } from '../load/started-server.ts';
import { pairsAt, textAt } from '../load/values.ts';
import { type Adjustment, AT_START, type Description, type Gate } from './item.ts';
import type { Document, Search } from './search.ts';
import { commandOf, commandText, keyLines } from './texts.ts';

export interface Server {
  id: string;
  settings: Record<string, unknown>;
}

export const ADDRESS_KEYS = ['url', 'httpUrl', 'http_url', 'serverUrl', 'tcp'];
/** The fingerprint covers these keys, but they do not bear on what runs. */
const QUIET_KEYS = [
  'type',
  'transport',
  'description',
  'timeout',
  'startup_timeout_sec',
  'tool_timeout_sec',
  'enabled',
];

export function describeServer(settings: Server['settings']): Pick<Description, 'what' | 'text' | 'commands'> {
  const env = settings.env ?? settings.environment;
  const command = commandOf(settings.command, settings.args, { cwd: settings.cwd, env });
  const helpers = Object.values(HELPER_KEYS).flatMap((key) => commandOf(settings[key]) ?? []);
  const addressKey = command ? undefined : ADDRESS_KEYS.find((key) => textAt(settings, [key]));
  const first = command ? commandText(command) : addressKey && textAt(settings, [addressKey]);
  const shown = command ? ['command', 'args'] : [addressKey ?? ''];
  const rest = keyLines(compact(omit(settings, [...shown, ...QUIET_KEYS])));
  const effect = command ? 'Starts an MCP server' : addressKey ? 'Connects to an MCP server' : 'Changes an MCP server';
  return {
    what: helpers.length > 0 ? `${effect}, and runs a command for its headers` : effect,
    text: [first || [], rest].flat().join('\n') || keyLines(settings).join('\n'),
    commands: [command ?? [], helpers].flat(),
  };
}

/** The map of servers stands at `at`. */
export function addServers(
  search: Search,
  document: Document | undefined,
  at: readonly string[],
  gate: Gate | ((server: Server) => Adjustment | undefined),
): void {
  if (!document) return;
  for (const [id, settings] of pairsAt(document.data, at)) {
    if (!isMap(settings) || Object.keys(settings).length === 0) continue;
    const adjusted = typeof gate === 'function' ? gate({ id, settings }) : { gate };
    if (!adjusted) continue;
    search.add(document, {
      kind: 'mcp-server',
      name: id,
      line: document.lineOf(...at, id),
      ...describeServer(settings),
      definition: settings,
      timing: AT_START,
      ...adjusted,
    });
  }
}
