// Codex merges the tables of one MCP server key by key, so several files can each give a part of it.
import { listOf } from '../../../../shared/count.ts';
import { isMap } from '../../../formats/values.ts';
import { omit, valueAt } from '../../formats/keys.ts';
import { shownPath } from '../folders.ts';
import type { Verdict } from '../loader.ts';
import { shadowedByName } from '../names.ts';
import { pairsAt } from '../values.ts';
import { type Context, type Layer, setterOf, switchedOffBy } from './config.ts';
import type { PluginServer } from './plugins.ts';
import { describeFault, serverFaults } from './schema.ts';

const ROOT = 'mcp_servers';

/** Other tools have these keys. Each text says what it costs that Codex has not. */
const IGNORED_KEYS = new Map([
  ['headers', 'so it sends none of them. Its key is http_headers'],
  ['environment', 'so the server gets none of these variables. Its key is env'],
  ['envFile', 'so the server gets none of those variables. Name them in env_vars'],
  ['disabled', 'and starts the server all the same. Its key is enabled'],
  ['disabledTools', 'and offers those tools all the same. Its key is disabled_tools'],
  ['excludeTools', 'and offers those tools all the same. Its key is disabled_tools'],
  ['enabledTools', "and offers all the server's tools. Its key is enabled_tools"],
  ['includeTools', "and offers all the server's tools. Its key is enabled_tools"],
]);

const BAD_NAME: Verdict = {
  state: 'rejected',
  reason: "Codex does not start this server. Its name may hold only A to Z, digits and the signs _ - : @ / and '.'.",
};
const isValidName = (id: string) => /^[\w:@/.-]+$/.test(id);

function leavesOf(value: unknown, at: string[]): string[][] {
  return isMap(value) ? Object.entries(value).flatMap(([key, item]) => leavesOf(item, [...at, key])) : [at];
}

/** A definition counts if one of its values outlasts the stronger files. */
function contributes(layer: Layer, id: string, { config }: Context): boolean {
  const definition = valueAt(layer.data, [ROOT, id]);
  const known = isMap(definition) ? omit(definition, ['type', ...IGNORED_KEYS.keys()]) : definition;
  return [[ROOT, id], ...leavesOf(known, [ROOT, id])].some((at) => setterOf(config, ...at) === layer);
}

function verdictOn(layer: Layer, id: string, context: Context): Verdict {
  const { config, start } = context;
  const stop = config.stops.find((each) => each.layer === layer && each.at[0] === ROOT && each.at[1] === id);
  if (stop) return { state: 'rejected', reason: `Codex does not start at all, because ${stop.text}`, line: stop.line };
  const others = config.active.filter(
    (other) => other !== layer && valueAt(other.data, [ROOT, id]) !== undefined && contributes(other, id, context),
  );
  const names = (layers: Layer[]) => listOf(layers.map(({ file }) => shownPath(file, start)));
  if (!contributes(layer, id, context)) {
    const stronger = others.filter((other) => config.active.indexOf(other) > config.active.indexOf(layer));
    const reason = `Codex merges servers key by key, and every key of this one is replaced by ${names(stronger)}.`;
    return { state: 'shadowed', reason, related: stronger.map(({ file }) => file) };
  }
  const off = switchedOffBy(config, ROOT, id, 'enabled');
  if (off)
    return { state: 'disabled', reason: `${names([off])} switches this server off for Codex.`, related: [off.file] };
  if (!isValidName(id)) return BAD_NAME;
  if (others.length === 0) return { state: 'loaded', reason: `Codex starts the servers of ${names([layer])}.` };
  const reason = `Codex starts one server from this and ${names(others)}. It merges them key by key, and the nearest file wins.`;
  return { state: 'loaded', reason, related: others.map(({ file }) => file) };
}

function reportKeys({ file, written }: Layer, id: string, definition: unknown, { list, config }: Context): void {
  for (const [key, value] of pairsAt(definition)) {
    const cost = IGNORED_KEYS.get(key);
    if (!cost || value === false || /^(\[\]|\{\})$/.test(JSON.stringify(value))) continue;
    // The switch takes effect here only if no stronger file sets it.
    const setter = setterOf(config, ROOT, id, 'enabled');
    const canSwitch = key === 'disabled' && value === true && (!setter || setter.file === file);
    list.find({
      code: 'ignored_key',
      message: `Codex ignores "${key}" in the server ${id}, ${cost}.`,
      path: file,
      line: written?.lineOf(ROOT, id, key),
      fix: canSwitch
        ? {
            type: 'setKey',
            path: file,
            at: [ROOT, id, 'enabled'],
            value: false,
            title: `Set enabled = false for ${id}`,
          }
        : undefined,
    });
  }
}

function verdictInPlugin(server: PluginServer, taken: Map<string, string>, { config, start }: Context): Verdict {
  const { id, plugin, definition } = server;
  const [fault] = serverFaults(definition, [id]);
  if (fault) return { state: 'rejected', reason: `Codex does not start this server, because ${describeFault(fault)}` };
  const policy = ['plugins', plugin, ROOT, id];
  const off = switchedOffBy(config, ...policy, 'enabled');
  const winner = setterOf(config, ROOT, id)?.file ?? taken.get(id);
  if (winner) return shadowedByName('Codex', 'mcp-server', winner, start);
  if (off) {
    const reason = `${shownPath(off.file, start)} switches this server off for Codex.`;
    return { state: 'disabled', reason, related: [off.file] };
  }
  if (valueAt(definition, ['enabled']) === false && !setterOf(config, ...policy))
    return { state: 'disabled', reason: 'Its plugin leaves this server switched off.' };
  taken.set(id, server.path);
  return isValidName(id) ? { state: 'loaded', reason: `Codex starts it for the plugin ${plugin}.` } : BAD_NAME;
}

export function loadServers(ofPlugins: PluginServer[], context: Context): void {
  const { config, list } = context;
  for (const layer of config.active) {
    for (const [id, definition] of pairsAt(layer.data, [ROOT])) {
      const line = layer.written?.lineOf(ROOT, id);
      const verdict = verdictOn(layer, id, context);
      list.add({ kind: 'mcp-server', id, path: layer.file, line, definition, ...verdict });
      if (verdict.state === 'loaded') reportKeys(layer, id, definition, context);
    }
  }
  const taken = new Map<string, string>();
  for (const server of ofPlugins)
    list.add({ kind: 'mcp-server', ...server, ...verdictInPlugin(server, taken, context) });
}
