// Cursor documents one folder of plugins. It keeps no readable record of those that came from a marketplace.
import path from 'node:path';
import { isInside } from '../../../fs/confinement.ts';
import { valueAt } from '../../formats/keys.ts';
import type { Context } from '../editors/context.ts';
import { addSettings, hooksVerdict } from '../editors/hooks.ts';
import { addPlugin, addPluginServers, type Plugin, type PluginFormat, placesOf } from '../editors/plugins.ts';
import { walk } from '../folders.ts';
import type { Verdict } from '../loader.ts';
import { addRule } from './instructions.ts';
import { addAgent, addCommand, addSkill } from './skills.ts';

export const FORMAT: PluginFormat = {
  manifests: ['.cursor-plugin/plugin.json', 'plugin.json'],
  name: /^[a-z\d]([a-z\d.-]*[a-z\d])?$/,
  reason: 'Cursor loads the plugins in ~/.cursor/plugins/local, unless your team forbids that.',
};

const LINKED_OUT: Verdict = {
  state: 'ignored',
  reason: 'Cursor skips a link that leads out of ~/.cursor/plugins/local. Put a copy of the plugin there.',
};

function addParts(context: Context, plugin: Plugin): void {
  const { files, start } = context;
  const { folder, origin, manifest, parsed } = plugin;
  const filesOf = (key: string, pattern: RegExp) =>
    placesOf(plugin, key, key)
      .flatMap((place) => (files.isFile(place) ? place : walk(files, place)))
      .filter((file) => pattern.test(file));

  const isOneSkill = valueAt(parsed.data, ['skills']) === undefined && !files.isFolder(path.join(folder, 'skills'));
  const skills = isOneSkill ? [path.join(folder, 'SKILL.md')] : filesOf('skills', /[/\\]SKILL\.md$/);
  for (const file of skills) addSkill(context, origin, file, start.cwd);
  addPluginServers(context, plugin, 'mcp.json');
  // A manifest at the top is the open standard's, which knows only skills and servers.
  if (path.dirname(manifest) === folder) return;

  const markdown = /\.(mdc?|markdown)$/;
  for (const file of filesOf('rules', markdown)) addRule(context, origin, path.parse(file).name, file, start.cwd);
  for (const file of filesOf('agents', markdown)) addAgent(context, origin, file);
  for (const file of filesOf('commands', /\.(mdc?|markdown|txt)$/))
    addCommand(context, origin, path.parse(file).name, file);
  for (const file of placesOf(plugin, 'hooks', 'hooks/hooks.json'))
    addSettings(context, origin, file, (data) => hooksVerdict(context, file, data, 'Cursor runs these hooks.'));
}

export function loadPlugins(context: Context): void {
  const { files, start } = context;
  const local = path.join(start.home, '.cursor', 'plugins', 'local');
  for (const name of files.list(local)) {
    const folder = path.join(local, name);
    const off = isInside(files.realPath(folder), files.realPath(local)) ? undefined : LINKED_OUT;
    const plugin = addPlugin(context, folder, FORMAT, { off });
    if (plugin) addParts(context, plugin);
  }
}
