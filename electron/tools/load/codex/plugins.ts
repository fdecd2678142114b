// A plugin is named in a config file and installed in Codex's cache. It brings skills and MCP servers.
import path from 'node:path';
import { compareText } from '../../../../shared/order.ts';
import { isMap } from '../../../formats/values.ts';
import { isInside } from '../../../fs/confinement.ts';
import { valueAt } from '../../formats/keys.ts';
import type { SettingsFile } from '../documents.ts';
import type { EntryName } from '../entries.ts';
import { shownPath } from '../folders.ts';
import { pairsAt, textAt, textsOf } from '../values.ts';
import { type Context, setterOf, switchedOffBy } from './config.ts';
import { asStrictJson, manifestIn, portableManifestIn } from './plugin-manifest.ts';
import type { SkillRoot } from './skill-folders.ts';

export interface PluginServer {
  plugin: string;
  id: string;
  path: string;
  line: number;
  definition: unknown;
  fromPlugin: { folder: string; enabledIn: string };
}

interface PluginContents {
  skillRoots: SkillRoot[];
  servers: PluginServer[];
}

interface Installed {
  id: string;
  folder: string;
  file: string;
  manifest: SettingsFile;
  enabledIn: string;
  /** The plugin follows agent-plugins.org, whose places are fixed. */
  isPortable: boolean;
}

const VERSION = /^(\d+)\.(\d+)\.(\d+)(?:-([\w.-]+))?(?:\+[\w.-]+)?$/;

function compareVersions(one: string, other: string): number {
  const [first, second] = [VERSION.exec(one), VERSION.exec(other)];
  if (!first || !second) return compareText(one, other);
  const byNumber = [1, 2, 3].map((part) => Number(first[part]) - Number(second[part])).find(Boolean);
  const byRelease = Number(!first[4]) - Number(!second[4]);
  return byNumber || byRelease || one.localeCompare(other, 'en', { numeric: true });
}

/** Codex uses the version called `local`, or else the highest. */
export function installedFolder(id: string, { config, files }: Pick<Context, 'config' | 'files'>): string | undefined {
  const [, name, marketplace] = /^([\w-]+(?:\.[\w-]+)*)@([\w-]+)$/.exec(id) ?? [];
  if (!name || !marketplace) return undefined;
  const base = path.join(config.home, 'plugins', 'cache', marketplace, name);
  const isVersion = (each: string) =>
    /^[\w.+-]+$/.test(each) && files.isFolder(path.join(base, each)) && !files.isLink(path.join(base, each));
  const versions = files.list(base).filter(isVersion);
  const version = versions.includes('local') ? 'local' : versions.sort(compareVersions).at(-1);
  return version && path.join(base, version);
}

/** A manifest's path counts only if it starts with `./` and stays in the plugin. */
function declared({ manifest, folder }: Installed, key: string): string[] {
  return textsOf(valueAt(manifest.data, [key])).flatMap((name) => {
    if (!name.startsWith('./') || name === './') return [];
    const file = path.resolve(folder, name);
    return isInside(file, folder) && !name.split('/').includes('..') ? file : [];
  });
}

function skillRootsOf(installed: Installed): SkillRoot[] {
  const { id, folder, manifest, isPortable } = installed;
  const plugin = { id, folder, name: textAt(manifest.data, ['name']) || path.basename(folder), isFlat: isPortable };
  const own = isPortable ? [] : declared(installed, 'skills').sort();
  const folders = own.length > 0 ? own : [path.join(folder, 'skills')];
  // Codex turns a plugin's commands into skills when it installs the plugin.
  if (!isPortable) folders.push(path.join(folder, '.codex-plugin', 'migrated-command-skills'));
  return folders.map((each) => ({ scope: 'user', folder: each, plugin }));
}

function serversOf(installed: Installed, { files, list, start }: Context): PluginServer[] {
  const { id: plugin, folder, manifest, isPortable } = installed;
  const serversIn = (file: string, { data, lineOf }: SettingsFile) => {
    const at = isMap(valueAt(data, ['mcpServers'])) ? ['mcpServers'] : [];
    return pairsAt(data, at).map(([id, definition]) => ({
      plugin,
      id,
      path: file,
      line: lineOf(...at, id),
      definition,
      fromPlugin: { folder, enabledIn: installed.enabledIn },
    }));
  };
  if (!isPortable && isMap(valueAt(manifest.data, ['mcpServers']))) return serversIn(installed.file, manifest);
  const file = isPortable
    ? path.join(folder, 'mcp.json')
    : (declared(installed, 'mcpServers')[0] ?? path.join(folder, '.mcp.json'));
  if (!files.isFile(file)) return [];
  const { value, failure } = files.parse(file, asStrictJson);
  if (value) return serversIn(file, value);
  list.addUnread({ kind: 'settings', id: shownPath(file, start), path: file, plugin }, failure);
  return [];
}

function addPlugin(id: string, context: Context): Installed | undefined {
  const { config, files, list, start } = context;
  const layer = setterOf(config, 'plugins', id, 'enabled') ?? setterOf(config, 'plugins', id) ?? config.user;
  const folder = installedFolder(id, context);
  const portable = folder && portableManifestIn(files, folder);
  const isPortable = Boolean(portable);
  const file = portable || (folder && manifestIn(files, folder));
  const place = file ? { path: file } : { path: layer.file, line: layer.written?.lineOf('plugins', id) };
  const entry = { kind: 'plugin', id, ...place, related: [layer.file] } satisfies EntryName;

  const allOff = switchedOffBy(config, 'features', 'plugins');
  const off = allOff ?? switchedOffBy(config, 'plugins', id, 'enabled');
  const { value: manifest, failure } = file && !off ? files.parse(file, asStrictJson) : {};
  const mistyped = ['name', 'version', 'description'].find(
    (key) => typeof (valueAt(manifest?.data, [key]) ?? '') !== 'string',
  );
  if (off) {
    const reason = `${shownPath(off.file, start)} switches off ${allOff ? "all of Codex's plugins" : 'this plugin for Codex'}.`;
    list.add({ ...entry, state: 'disabled', reason, related: [off.file] });
  } else if (!folder) {
    const reason = `${shownPath(layer.file, start)} enables this plugin, but Codex has no copy of it in ${shownPath(path.join(config.home, 'plugins', 'cache'), start)}.`;
    list.add({ ...entry, state: 'ignored', reason });
  } else if (failure) {
    list.addUnread(entry, failure);
  } else if (!file || !manifest) {
    const reason = `Codex finds no .codex-plugin/plugin.json in ${shownPath(folder, start)}.`;
    list.add({ ...entry, state: 'rejected', reason });
  } else if (files.isLink(file) || mistyped) {
    const why = mistyped ? `Its "${mistyped}" must be text.` : 'Its manifest may not be a link.';
    list.add({ ...entry, state: 'rejected', reason: `Codex rejects this plugin. ${why}` });
  } else {
    const reason = `${shownPath(layer.file, start)} enables this plugin, so Codex loads its skills and servers.`;
    list.add({ ...entry, state: 'loaded', reason, description: textAt(manifest.data, ['description']) });
    return { id, folder, file, manifest, isPortable, enabledIn: layer.file };
  }
  return undefined;
}

export function loadPlugins(context: Context): PluginContents {
  const ids = pairsAt(context.config.merged, ['plugins']).flatMap(([id, table]) => (isMap(table) ? id : []));
  const installed = ids.sort().flatMap((id) => addPlugin(id, context) ?? []);
  return {
    skillRoots: installed.flatMap(skillRootsOf),
    servers: installed.flatMap((each) => serversOf(each, context)),
  };
}
