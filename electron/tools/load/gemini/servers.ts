// The strongest settings file gives a server whole. An extension's server of the same name fills in what it leaves out.
import { dirname, resolve } from 'node:path';
import { valueAt } from '../../formats/keys.ts';
import type { SettingsFile } from '../documents.ts';
import type { LoadedEntry, Verdict } from '../loader.ts';
import { shadowedByName } from '../names.ts';
import { foreignSwitchOf, pairsAt, textsOf } from '../values.ts';
import type { Context } from './context.ts';
import { asJsonObject } from './json.ts';
import type { Extension } from './plugins.ts';
import { isOnlyRoots, type Setting } from './settings.ts';

interface Server {
  entry: LoadedEntry;
  file?: SettingsFile;
}

const STARTS: Verdict = { state: 'loaded', reason: 'Gemini CLI connects to it at the start.' };
const INTERPRETER = /(?:^|\/)(?:(?:ba|z|da)?sh|node|python[23]?|ruby|perl|php|tsx)$/;
const ALLOW_LIST_ORDER = ['system', 'defaults', 'user', 'project'];

const isReachable = ({ entry }: Server) =>
  ['command', 'url', 'httpUrl'].some((key) => valueAt(entry.definition, [key]));
const folded = (name: string) => name.trim().toLowerCase();

function addServers({ list }: Context, path: string, file?: SettingsFile, extension?: Extension): Server[] {
  return pairsAt(file?.data, ['mcpServers']).map(([id, definition]) => {
    const place = {
      path,
      line: file?.lineOf('mcpServers', id),
      plugin: extension?.name,
      ...(extension && { fromPlugin: { folder: dirname(path) } }),
    };
    return { entry: list.add({ kind: 'mcp-server', id, ...place, definition, ...(extension?.off ?? STARTS) }), file };
  });
}

/** `mcp.serverCommand` gives one more server, which is always called `mcp`. */
function addCommandServer({ list, settings }: Context): Server[] {
  const setting = settings.winner('mcp', 'serverCommand');
  if (!setting?.value) return [];
  const { layer, line } = setting;
  const definition = { command: valueAt(layer.file?.data, ['mcp', 'serverCommand']) };
  return [{ entry: list.add({ kind: 'mcp-server', id: 'mcp', path: layer.path, line, definition, ...STARTS }) }];
}

/** Gemini CLI bars a system file's server, and every other of its name, if others than root could change what it runs. */
function barredAsInsecure({ files, start, settings }: Context, name: string): Verdict | undefined {
  const isInsecure = ({ value, layer }: Setting) => {
    if (layer.scope === 'user' || layer.scope === 'project') return false;
    const [[command = ''], [cwd = '']] = [textsOf(valueAt(value, ['command'])), textsOf(valueAt(value, ['cwd']))];
    const script = INTERPRETER.test(command) && textsOf(valueAt(value, ['args'])).find((arg) => !arg.startsWith('-'));
    return [...(command.includes('/') ? [command] : []), ...(script ? [script] : [])]
      .map((each) => resolve(start.cwd, cwd, each))
      .some((file) => files.exists(file) && !isOnlyRoots(files, file, start));
  };
  const file = settings.all('mcpServers', name).find(isInsecure)?.layer.path;
  const reason = `Gemini CLI bars this name, because ${file} gives it a program that others than root could change.`;
  return file === undefined ? undefined : { state: 'rejected', reason, related: [file] };
}

/** The result says whether a switch has a server off. */
function readSwitches(context: Context): (name: string) => Verdict | undefined {
  const listsAt = (key: string) => context.settings.all('mcp', key).filter(({ value }) => Array.isArray(value));
  const rank = ({ layer }: Setting) => ALLOW_LIST_ORDER.indexOf(layer.scope);
  const [excluded, allowLists] = [
    listsAt('excluded'),
    listsAt('allowed').sort((one, other) => rank(one) - rank(other)),
  ];
  const lacks = (list: Setting, name: string) => !textsOf(list.value).map(folded).includes(folded(name));
  // Only what every list allows is allowed. Where they have nothing in common, Gemini CLI allows everything.
  const allowed = textsOf(allowLists[0]?.value).filter((name) => !allowLists.some((list) => lacks(list, name)));
  const file = context.inUserFolder('mcp-server-enablement.json');
  const enablement = context.readSettings(file, asJsonObject, 'No MCP server starts until this is fixed.');
  const isBroken = context.files.exists(file) && !enablement;

  return (name) => {
    const barring = allowLists.find((list) => lacks(list, name)) ?? allowLists[0];
    if (barring && allowed.length > 0 && !allowed.includes(name)) return context.disabledBy('mcp.allowed', barring);
    const excluding = excluded.find(({ value }) => textsOf(value).includes(name));
    if (excluding) return context.disabledBy('mcp.excluded', excluding);
    if (!isBroken && (valueAt(enablement?.data, [folded(name), 'enabled']) ?? true)) return undefined;
    const reason = isBroken
      ? `Gemini CLI starts no server while it cannot read ${context.shown(file)}.`
      : `${context.shown(file)} switches it off in Gemini CLI.`;
    return { state: 'disabled', reason, related: [file] };
  };
}

function reportIgnoredSwitch(context: Context, { entry: { id, path, definition, plugin }, file }: Server): void {
  const key = foreignSwitchOf(definition);
  if (!key || plugin) return;
  const value = [...textsOf(valueAt(file?.data, ['mcp', 'excluded'])), id];
  context.list.find({
    code: 'ignored_key',
    message: `Gemini CLI ignores "${key}", and starts the server ${id} all the same. mcp.excluded switches one off.`,
    path,
    line: file?.lineOf('mcpServers', id, key),
    fix: { type: 'setKey', path, at: ['mcp', 'excluded'], value, title: `Add ${id} to mcp.excluded` },
  });
}

export function loadServers(context: Context, extensions: readonly Extension[]): void {
  const servers = [
    ...context.settings.layers.flatMap(({ path, file }) => addServers(context, path, file)),
    ...addCommandServer(context),
    ...extensions.flatMap((each) => addServers(context, each.manifest.path, each.manifest.file, each)),
  ].filter(({ entry }) => entry.state === 'loaded');
  const switchedOff = readSwitches(context);

  for (const [name, group] of Map.groupBy(servers, ({ entry }) => entry.id)) {
    const [own, extensions] = [group.findLast(({ entry }) => !entry.plugin), group.find(({ entry }) => entry.plugin)];
    const winners = own && isReachable(own) ? [own] : [own, extensions].filter((server) => server !== undefined);
    const winner = winners[0]?.entry.path ?? '';
    const off = barredAsInsecure(context, name) ?? switchedOff(name);
    for (const server of group) {
      const { entry } = server;
      if (!winners.includes(server)) {
        const merging = server === extensions ? ' It takes from here only the keys that are not set there.' : '';
        const verdict = shadowedByName('Gemini CLI', 'mcp-server', winner, context.start);
        Object.assign(entry, verdict, { reason: verdict.reason + merging });
      } else if (!winners.some(isReachable)) {
        const reason = 'Gemini CLI skips this server, because it has no command, url or httpUrl.';
        Object.assign(entry, { state: 'rejected', reason });
      } else if (off) Object.assign(entry, off);
      else {
        if (!isReachable(server))
          entry.reason = `Gemini CLI adds these keys to the server of the extension ${extensions?.entry.plugin}.`;
        if (!context.isTrusted) entry.state = 'untrusted';
        reportIgnoredSwitch(context, server);
      }
    }
  }
}
