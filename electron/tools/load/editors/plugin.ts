// A plugin's manifest names it, and may move each of its parts from the usual place.
import path from 'node:path';
import { isMap } from '../../../formats/values.ts';
import { isInside } from '../../../fs/confinement.ts';
import { valueAt } from '../../formats/keys.ts';
import { asJsonWithComments, type SettingsFile } from '../documents.ts';
import type { Origin, Search } from './search.ts';
import { addServers, addServersIn } from './servers.ts';

export interface Plugin {
  folder: string;
  manifest: string;
  parsed: SettingsFile;
  /** Everything in the plugin has this origin. */
  origin: Origin;
}

export interface PluginFormat {
  /** The first of these that the folder has is the manifest. */
  manifests: readonly string[];
  name: RegExp;
  /** This is said of a plugin that loads. */
  reason: string;
}

/** The result is undefined unless the plugin loads, so the parts of one that is switched off are not listed. */
export function addPlugin(search: Search, folder: string, format: PluginFormat, origin: Origin): Plugin | undefined {
  const manifest = format.manifests.map((name) => path.join(folder, name)).find((file) => search.files.isFile(file));
  if (!manifest || !search.takes(manifest)) return undefined;
  const unnamed = { kind: 'plugin', id: path.basename(folder), path: manifest } as const;
  const { value: parsed, failure } = search.files.parse(manifest, asJsonWithComments, origin.namedIn);
  if (failure) {
    search.addFailed(origin, unnamed, failure);
    return undefined;
  }
  const [id, description] = ['name', 'description'].map((key) => valueAt(parsed.data, [key]));
  if (typeof id !== 'string' || !format.name.test(id)) {
    const reason = `${search.editor} needs a "name" of lower-case letters, digits and hyphens in a plugin's manifest.`;
    search.addFrom(origin, { ...unnamed, state: 'rejected', reason, line: parsed.lineOf('name') });
    return undefined;
  }
  const described = typeof description === 'string' && { description };
  search.addFrom(origin, { ...unnamed, id, ...described, state: 'loaded', reason: format.reason });
  return origin.off ? undefined : { folder, manifest, parsed, origin: { plugin: id, namedIn: origin.namedIn } };
}

/** A key in the manifest takes the place of the usual names. A path that leaves the plugin is not followed. */
export function placesOf({ folder, parsed }: Plugin, key: string, ...usual: string[]): string[] {
  const written = [valueAt(parsed.data, [key]) ?? usual].flat();
  const places = written.flatMap((name) => (typeof name === 'string' ? path.resolve(folder, name) : []));
  return places.filter((place) => isInside(place, folder));
}

export function addPluginServers(search: Search, plugin: Plugin, usual: string): void {
  const reason = `${search.editor} starts this server with its plugin.`;
  const source = { ...plugin.origin, root: 'mcpServers', reason } as const;
  if (isMap(valueAt(plugin.parsed.data, ['mcpServers'])))
    addServersIn(search, plugin.parsed, { ...source, path: plugin.manifest });
  for (const file of placesOf(plugin, 'mcpServers', usual)) addServers(search, { ...source, path: file });
}
