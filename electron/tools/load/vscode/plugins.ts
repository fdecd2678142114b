// These are the plugins that Copilot CLI installed, and those that a setting names. VS Code keeps the record of those
// from its own marketplaces, and of which are switched off, in a database that Dotdeck does not read.
import path from 'node:path';
import { expandPath } from '../../../fs/paths.ts';
import type { Context, Origin } from '../editors/context.ts';
import { addPlugin, addPluginServers, type PluginFormat, placesOf } from '../editors/plugins.ts';
import type { Files } from '../files.ts';
import { addHookFile } from './hooks.ts';
import { filesAt } from './places.ts';
import type { Settings } from './settings.ts';
import { addAgent, addCommand, addSkillsAt } from './skills.ts';

const LOCATIONS_KEY = 'chat.pluginLocations';
export const FORMAT: PluginFormat = {
  manifests: ['.plugin/plugin.json', 'plugin.json', '.github/plugin/plugin.json', '.claude-plugin/plugin.json'],
  name: /^[a-z\d-]{1,64}$/,
  reason: 'VS Code loads this plugin, unless you switched it off there.',
};

function addWithParts(context: Context, settings: Settings, folder: string, { namedIn, off }: Origin): void {
  const plugin = addPlugin(context, folder, FORMAT, { namedIn, off: settings.whyOff('chat.plugins.enabled') ?? off });
  if (!plugin) return;
  const { origin } = plugin;
  const markdownOf = (key: string) =>
    placesOf(plugin, key, key)
      .flatMap((place) => filesAt(context, { ...origin, path: place }))
      .filter((file) => /(?<!README)\.md$/.test(file));
  for (const place of placesOf(plugin, 'skills', 'skills')) addSkillsAt(context, settings, { ...origin, path: place });
  for (const file of markdownOf('commands')) addCommand(context, origin, file);
  for (const file of markdownOf('agents')) addAgent(context, origin, file);
  for (const file of placesOf(plugin, 'hooks', 'hooks.json', 'hooks/hooks.json'))
    addHookFile(context, settings, origin, file);
  addPluginServers(context, plugin, '.mcp.json');
}

/** Copilot CLI keeps a folder for each marketplace, and in it one for each plugin. */
export function installedPlugins(files: Files, copilotFolder: string): string[] {
  const within = (folder: string) => files.list(folder).map((name) => path.join(folder, name));
  return within(path.join(copilotFolder, 'installed-plugins')).flatMap(within);
}

export function loadPlugins(context: Context, settings: Settings): void {
  const { files, start } = context;
  for (const [name, { value, file }] of settings.map(LOCATIONS_KEY)) {
    const off = value === false ? settings.switchedOff(LOCATIONS_KEY, file) : undefined;
    addWithParts(context, settings, expandPath(name, start.cwd, start.home), { namedIn: file, off });
  }
  for (const folder of installedPlugins(files, path.join(start.home, '.copilot')))
    addWithParts(context, settings, folder, {});
}
