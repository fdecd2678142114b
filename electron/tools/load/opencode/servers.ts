// This file lists OpenCode's MCP servers. Those of one name are merged key by key, and the strongest file decides.
import { isMap } from '../../../formats/values.ts';
import { valueAt } from '../../formats/keys.ts';
import { renameKeyFix } from '../fixes.ts';
import type { Verdict } from '../loader.ts';
import { isText, pairsAt } from '../values.ts';
import { type Config, keysOf } from './config.ts';
import type { Context } from './context.ts';
import type { Keys } from './newer-forms.ts';
import { findDenial, type Rule } from './permissions.ts';
import { describeMismatch, SERVER, SERVERS } from './schema.ts';

interface Server {
  name: string;
  config: Config;
  data: Keys;
}

/** Other tools keep their servers under these keys. */
const FOREIGN_ROOTS = ['mcpServers', 'mcp_servers', 'servers'];
/** OpenCode passes over these keys of a local server, and has its own for them. */
const FOREIGN_KEYS = {
  env: 'starts the server without those variables. Its key for them is "environment"',
  args: 'starts the server without those arguments. They belong in the list "command"',
};

export const serverToolName = (server: string, tool: string) => `${server}_${tool}`.replace(/[^\w-]/g, '_');

function whyUnusable({ type, command, url }: Keys): string | undefined {
  if (type === 'local') return valueAt({ ...Object(command) }, ['0']) ? undefined : 'Its "command" is empty.';
  // A file or a variable that Dotdeck did not read may hold the address.
  return isText(url) && (URL.canParse(url) || /\{(file|env):/.test(url)) ? undefined : 'Its "url" is not an address.';
}

function verdictOn(server: Server, winner: Server | undefined, off: Config | undefined): Verdict {
  const mismatch = SERVER(server.data);
  const isSwitch = !['type', 'command', 'url'].some((key) => key in server.data);
  if (winner && server !== winner && !mismatch) {
    const reason = `OpenCode takes this server from ${winner.config.name}, and from here only the keys that are missing there.`;
    return { state: 'shadowed', reason, related: winner.config.file ? [winner.config.file] : undefined };
  }
  if (off) {
    const reason = `${off.name} switches this server off in OpenCode.`;
    return { state: 'disabled', reason, related: off.file && off !== server.config ? [off.file] : undefined };
  }
  if (isSwitch && !winner)
    return {
      state: 'ignored',
      reason: 'This only switches a server on or off, and no file here defines that for OpenCode.',
    };
  const why = mismatch && !isSwitch ? describeMismatch(mismatch) : winner && whyUnusable(winner.data);
  if (why) return { state: 'rejected', reason: `OpenCode cannot start a server from this. ${server.config.hide(why)}` };
  if (isSwitch) {
    const reason = `OpenCode takes this server from ${winner?.config.name}. This only says whether it is on.`;
    return { state: 'shadowed', reason, related: winner?.config.file ? [winner.config.file] : undefined };
  }
  return {
    state: 'loaded',
    reason: `OpenCode ${server.data.type === 'local' ? 'starts' : 'connects to'} this server, and asks nothing first.`,
  };
}

function addForeignServers({ list }: Context, config: Config): void {
  const { file, data } = config;
  for (const root of FOREIGN_ROOTS) {
    const servers = pairsAt(data[root]).filter(([, server]) => isMap(server));
    if (!file || servers.length === 0) continue;
    const reason = `OpenCode ignores "${root}", and starts no server from it. Its key for servers is "mcp".`;
    // Under "mcp", a server in another tool's form would keep OpenCode from starting.
    const fits = data.mcp === undefined && !SERVERS(data[root]) && servers.every(([, server]) => !SERVER(server));
    const fix = fits ? renameKeyFix(file, root, 'mcp') : undefined;
    list.find({ code: 'ignored_key', message: reason, ...config.locate(root), fix });
    for (const [name] of servers)
      list.add({
        kind: 'mcp-server',
        id: config.hide(name),
        ...config.locate(root, name),
        state: 'ignored',
        reason,
        fix,
      });
  }
}

export function loadServers(context: Context, configs: readonly Config[], rules: readonly Rule[]): void {
  const { list } = context;
  const all = configs.flatMap((config) =>
    pairsAt(config.data.mcp).map(([name, data]): Server => ({ name, config, data: Object(data) })),
  );
  for (const [name, servers] of Map.groupBy(all, (server) => server.name)) {
    const winner = servers.findLast(({ data }) => !SERVER(data));
    const switcher = servers.findLast(({ data }) => data.enabled !== undefined);
    for (const server of servers) {
      const { config, data } = server;
      const at = keysOf(config, 'mcp', name);
      const { state } = list.add({
        kind: 'mcp-server',
        id: config.hide(name),
        ...config.locate(...at),
        ...verdictOn(server, winner, switcher?.data.enabled === false ? switcher.config : undefined),
        definition: valueAt(config.written, at) ?? data,
        sending: { offers: (tool) => !findDenial(rules, serverToolName(name, tool)) },
      });
      if (state !== 'loaded' || data.type !== 'local' || !config.file) continue;
      for (const [key, loss] of Object.entries(FOREIGN_KEYS)) {
        if (Object.keys(data[key] ?? {}).length === 0 || (key === 'env' && 'environment' in data)) continue;
        list.find({
          code: 'ignored_key',
          message: `OpenCode ignores "${key}", and ${loss}.`,
          ...config.locate(...at, key),
        });
      }
    }
  }
  for (const config of configs) addForeignServers(context, config);
}
