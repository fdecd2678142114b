// OpenCode reads some settings in the form of its version 2 too, by turning them into its own.
import { isMap } from '../../../formats/values.ts';
import { omit, pick, valueAt } from '../../formats/keys.ts';
import { keysAt, pairsAt } from '../values.ts';
import { type Mismatch, NEWER } from './schema.ts';

export type Keys = Record<string, unknown>;

export interface Converted {
  data: Keys;
  /** The map leads from `agent`, `command` or `mcp`, a slash and a name, to the keys at which that is written. */
  moved: Map<string, string[]>;
  /** OpenCode passes over these definitions. */
  dropped: { key: 'agent' | 'command' | 'mcp'; at: string[]; mismatch: Mismatch }[];
}

export const isAddress = (text: string) => /^https?:\/\//i.test(text);
const has = (value: unknown, ...names: string[]) => isMap(value) && names.some((name) => Object.hasOwn(value, name));

/** The key `permissions` is the one form that OpenCode refuses. The result says where it stands. */
export function findNewerPermissions(data: unknown): string[] | undefined {
  const agents = ['agents', 'agent', 'mode'].flatMap((key) => keysAt(data, [key]).map((name) => [key, name]));
  return [[], ...agents].find((at) => has(valueAt(data, at), 'permissions'))?.concat('permissions');
}

function toAgent(newer: Keys): Keys {
  const agent = { ...pick(newer, ['description', 'mode', 'hidden']), prompt: newer.system, disable: newer.disabled };
  return Object.fromEntries(Object.entries(agent).filter(([, value]) => value !== undefined));
}

function toServer(newer: Keys): Keys {
  return { enabled: newer.disabled !== true, ...omit(newer, ['disabled', 'codemode', 'timeout', 'oauth']) };
}

/** A server may itself be named `servers` or `timeout`. */
const isServer = (value: unknown) =>
  ['type', 'enabled'].some((key) => has(value, key) && !isMap(valueAt(value, [key])));

function convertServers(servers: Keys, { moved, dropped }: Converted): Keys {
  const { servers: nested, timeout } = servers;
  const isNested = isMap(nested) && !isServer(nested);
  const isTimeout =
    !NEWER.timeout(timeout) &&
    !isServer(timeout) &&
    (pairsAt(timeout).length === 0 || has(timeout, 'startup', 'catalog', 'execution'));
  const result = new Map<string, unknown>();
  for (const [name, server] of Object.entries(servers)) {
    if ((name === 'servers' && isNested) || (name === 'timeout' && isTimeout)) continue;
    const isNewer =
      has(server, 'disabled', 'codemode') ||
      typeof valueAt(server, ['timeout']) === 'object' ||
      has(valueAt(server, ['oauth']), 'client_id', 'client_secret', 'callback_port', 'redirect_uri');
    result.set(name, isNewer && !NEWER.server(server) ? toServer(server as Keys) : server);
  }
  for (const [name, server] of isNested ? pairsAt(nested) : []) {
    if (result.has(name)) continue;
    const at = ['mcp', 'servers', name];
    const isOlder = typeof valueAt(server, ['enabled']) === 'boolean' && !has(server, 'disabled');
    const mismatch = isOlder ? undefined : NEWER.server(server);
    if (mismatch) dropped.push({ key: 'mcp', at, mismatch });
    else result.set(name, isOlder ? server : toServer(server as Keys));
    moved.set(`mcp/${name}`, at);
  }
  return Object.fromEntries(result);
}

export function convertNewerForms(written: Keys): Converted {
  const data = { ...written };
  const converted: Converted = { data, moved: new Map(), dropped: [] };
  if (!NEWER.model(data.model)) delete data.model;
  if (!NEWER.skills(data.skills)) {
    const all = data.skills as string[];
    data.skills = { paths: all.filter((each) => !isAddress(each)), urls: all.filter(isAddress) };
  }
  for (const key of ['agent', 'command'] as const) {
    if (!isMap(data[`${key}s`]) || (has(data, key) && !isMap(data[key]))) continue;
    const merged = new Map(pairsAt(data[key]));
    for (const [name, newer] of pairsAt(data[`${key}s`])) {
      if (merged.has(name)) continue;
      const [at, mismatch] = [[`${key}s`, name], NEWER[key](newer)];
      if (mismatch) converted.dropped.push({ key, at, mismatch });
      else merged.set(name, key === 'agent' ? toAgent(newer as Keys) : omit(newer as Keys, ['model', 'variant']));
      converted.moved.set(`${key}/${name}`, at);
    }
    data[key] = Object.fromEntries(merged);
  }
  if (isMap(data.mcp)) data.mcp = convertServers(data.mcp, converted);
  return converted;
}
