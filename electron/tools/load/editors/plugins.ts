// A plugin's manifest names it, and may move each of its parts from the usual place.
import path from 'node:path';
import { isMap } from '../../../formats/values.ts';
import { isInside } from '../../../fs/confinement.ts';
import { valueAt } from '../../formats/keys.ts';
import { asJsonWithComments, type SettingsFile } from '../documents.ts';
import { textsOf } from '../values.ts';
import type { Context, Origin } from './context.ts';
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
export function addPlugin(context: Context, folder: string, format: PluginFormat, origin: Origin): Plugin | undefined {
  const manifest = format.manifests.map((name) => path.join(folder, name)).find((file) => context.files.isFile(file));
  if (!manifest || !context.takes(manifest)) return undefined;
  const unnamed = { kind: 'plugin', id: path.basename(folder), path: manifest } as const;
  const { value: parsed, failure } = context.files.parse(manifest, asJsonWithComments, origin.namedIn);
  if (failure) {
    context.addFailed(origin, unnamed, failure);
    return undefined;
  }
  const [id, description] = ['name', 'description'].map((key) => valueAt(parsed.data, [key]));
  if (typeof id !== 'string' || !format.name.test(id)) {
    const reason = `${context.editor} needs a "name" of lower-case letters, digits and hyphens in a plugin's manifest.`;
    context.addFrom(origin, { ...unnamed, state: 'rejected', reason, line: parsed.lineOf('name') });
    return undefined;
  }
  const described = typeof description === 'string' && { description };
  context.addFrom(origin, { ...unnamed, id, ...described, state: 'loaded', reason: format.reason });
  return origin.off ? undefined : { folder, manifest, parsed, origin: { plugin: id, namedIn: origin.namedIn } };
}

/** A key in the manifest takes the place of the usual names. A path that leaves the plugin is not followed. */
export function placesOf({ folder, parsed }: Plugin, key: string, ...usual: string[]): string[] {
  const places = textsOf(valueAt(parsed.data, [key]) ?? usual).map((name) => path.resolve(folder, name));
  return places.filter((place) => isInside(place, folder));
}

export function addPluginServers(context: Context, plugin: Plugin, usual: string): void {
  const reason = `${context.editor} starts this server with its plugin.`;
  const fromPlugin = { folder: plugin.folder, enabledIn: plugin.origin.namedIn };
  const source = { ...plugin.origin, root: 'mcpServers', reason, fromPlugin } as const;
  if (isMap(valueAt(plugin.parsed.data, ['mcpServers'])))
    addServersIn(context, plugin.parsed, { ...source, path: plugin.manifest });
  for (const file of placesOf(plugin, 'mcpServers', usual)) addServers(context, { ...source, path: file });
}
