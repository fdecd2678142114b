// Cursor, VS Code and Copilot CLI each take a plugin's manifest from one of several places. This file finds their plugins.
import path from 'node:path';
import { relativeName } from '../../load/folders.ts';
import { textAt } from '../../load/values.ts';
import { type Adjustment, IF_INSTALLED, onlyIf, type Place } from '../item.ts';
import { type Plugin, pluginsListedIn } from '../plugins.ts';
import type { Search } from '../search.ts';
import type { Server } from '../servers.ts';
import { repositoryFilesLike } from './settings.ts';

export interface PluginFormat {
  /** The first of these that a plugin has is its manifest. */
  manifests: readonly string[];
  /** A manifest or a marketplace in one of these folders was written for the tool. */
  ownFolders: readonly string[];
  read(search: Search, place: Place, plugin: Plugin): void;
}

/** A plugin's commands start in its own folder and may name the project's, so their scripts are looked for from both. */
function addFromBothFolders(search: Search, place: Place, plugin: Plugin, { read }: PluginFormat): void {
  for (const folder of new Set([plugin.root, place.folder])) read(search, { ...place, folder }, plugin);
}

export function addInstalledPlugin(
  search: Search,
  place: Place,
  plugin: Omit<Plugin, 'manifest'>,
  format: PluginFormat,
): void {
  const manifest = format.manifests.find((name) => search.files.exists(path.join(plugin.root, name))) ?? 'plugin.json';
  if (search.files.isFolder(plugin.root)) addFromBothFolders(search, place, { ...plugin, manifest }, format);
}

/** Many other programs have a `plugin.json`, so one counts only if it names a part that runs, or has one beside it. */
function isBareManifest({ files }: Search, file: string): boolean {
  const folder = path.dirname(file);
  if (/(^|\/)(\.(claude-|codex-|cursor-)?plugin|\.github\/plugin)$/.test(folder.replaceAll(path.sep, '/')))
    return false;
  const parts = ['hooks.json', 'hooks/hooks.json', '.mcp.json', 'mcp.json', 'com.github.copilot'];
  return (
    parts.some((name) => files.exists(path.join(folder, name))) ||
    /"(hooks|mcpServers|lspServers)"\s*:/.test(files.read(file).value ?? '')
  );
}

/** A plugin's source may lie in any folder, so all of them are read with the root. */
export function addShippedPlugins(search: Search, place: Place, format: PluginFormat): void {
  if (place.folder !== search.root) return;
  const folders = format.ownFolders.join('|').replaceAll('.', '\\.');
  const shipped = onlyIf(place, IF_INSTALLED);
  for (const { file, folder } of repositoryFilesLike(search, /(?<=^|\/)plugin\.json$/))
    if (isBareManifest(search, file)) addInstalledPlugin(search, shipped, { root: folder }, format);
  const pattern = new RegExp(`(?<=^|/)(${folders})/(plugin|marketplace)\\.json$`);
  for (const { file, folder } of repositoryFilesLike(search, pattern)) {
    if (path.basename(file) === 'plugin.json') {
      addFromBothFolders(search, shipped, { root: folder, manifest: relativeName(file, folder) }, format);
      continue;
    }
    const catalogue = search.settings(shipped, file);
    for (const plugin of catalogue ? pluginsListedIn(catalogue, folder) : [])
      addInstalledPlugin(search, { ...shipped, namedIn: file }, plugin, format);
  }
}

/** An editor gives a server the variables in its `envFile`, so the fingerprint covers that file. */
export function withEnvFile({ folder }: Place, adjustment: Adjustment): (server: Server) => Adjustment {
  return ({ settings }) => {
    const name = textAt(settings, ['envFile'])?.replace(/^\$\{workspaceFolder\}/, '.');
    return { ...adjustment, ...(name && { files: [path.resolve(folder, name)] }) };
  };
}
