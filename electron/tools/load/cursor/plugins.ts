// Cursor documents one folder of plugins. It keeps no readable record of those that came from a marketplace.
import path from 'node:path';
import { isInside } from '../../../fs/confinement.ts';
import { valueAt } from '../../formats/keys.ts';
import { addSettings, hooksVerdict } from '../editors/hooks.ts';
import { addPlugin, addPluginServers, type Plugin, type PluginFormat, placesOf } from '../editors/plugin.ts';
import type { Search, Verdict } from '../editors/search.ts';
import { walk } from '../folders.ts';
import { addRule } from './instructions.ts';
import { addAgent, addCommand, addSkill } from './skills.ts';

const FORMAT: PluginFormat = {
  manifests: ['.cursor-plugin/plugin.json', 'plugin.json'],
  name: /^[a-z\d]([a-z\d.-]*[a-z\d])?$/,
  reason: 'Cursor loads the plugins in ~/.cursor/plugins/local, unless your team forbids that.',
};

const LINKED_OUT: Verdict = {
  state: 'ignored',
  reason: 'Cursor skips a link that leads out of ~/.cursor/plugins/local. Put a copy of the plugin there.',
};

function addParts(search: Search, plugin: Plugin): void {
  const { files, start } = search;
  const { folder, origin, manifest, parsed } = plugin;
  const filesOf = (key: string, pattern: RegExp) =>
    placesOf(plugin, key, key)
      .flatMap((place) => (files.isFile(place) ? place : walk(files, place)))
      .filter((file) => pattern.test(file));

  const isOneSkill = valueAt(parsed.data, ['skills']) === undefined && !files.isFolder(path.join(folder, 'skills'));
  const skills = isOneSkill ? [path.join(folder, 'SKILL.md')] : filesOf('skills', /[/\\]SKILL\.md$/);
  for (const file of skills) addSkill(search, origin, file, start.cwd);
  addPluginServers(search, plugin, 'mcp.json');
  // A manifest at the top is the open standard's, which knows only skills and servers.
  if (path.dirname(manifest) === folder) return;

  const markdown = /\.(mdc?|markdown)$/;
  for (const file of filesOf('rules', markdown)) addRule(search, origin, path.parse(file).name, file, start.cwd);
  for (const file of filesOf('agents', markdown)) addAgent(search, origin, file);
  for (const file of filesOf('commands', /\.(mdc?|markdown|txt)$/))
    addCommand(search, origin, path.parse(file).name, file);
  for (const file of placesOf(plugin, 'hooks', 'hooks/hooks.json'))
    addSettings(search, origin, file, (data) => hooksVerdict(search, file, data, 'Cursor runs these hooks.'));
}

export function addPlugins(search: Search): void {
  const { files, start } = search;
  const local = path.join(start.home, '.cursor', 'plugins', 'local');
  for (const name of files.list(local)) {
    const folder = path.join(local, name);
    const off = isInside(files.realPath(folder), files.realPath(local)) ? undefined : LINKED_OUT;
    const plugin = addPlugin(search, folder, FORMAT, { off });
    if (plugin) addParts(search, plugin);
  }
}
