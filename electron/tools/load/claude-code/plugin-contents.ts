// This file lists what one plugin brings, by its folders, its manifest and its marketplace's entry for it.
import path from 'node:path';
import { isInside } from '../../../fs/confinement.ts';
import { valueAt } from '../../formats/keys.ts';
import type { SettingsFile } from '../documents.ts';
import { relativeName } from '../folders.ts';
import { pairsAt, textAt, textsOf } from '../values.ts';
import { type AgentFile, agentFilesIn } from './agents.ts';
import type { Context } from './context.ts';
import { asMarkdown, textOf } from './front-matter.ts';
import type { ServerFile } from './servers.ts';
import type { SkillFile } from './skill-names.ts';
import { commandsIn, skillsIn } from './skills.ts';

/** A declaration is a plugin's manifest, or its entry in a marketplace. */
export interface Declaration {
  path: string;
  file: SettingsFile;
  at: string[];
  data: unknown;
}

export interface Plugin {
  id: string;
  /** The names of its contents start with this. */
  name: string;
  root: string;
  manifest?: Declaration;
  listing?: Declaration;
  /** This file's setting gave the root. */
  namedIn?: string;
  /** This settings file switches the plugin on. */
  enabledIn?: string;
  /** The plugin is a folder among the skills of this scope. */
  amongSkills?: 'user' | 'project';
}

export interface Contents {
  commands: SkillFile[];
  skills: SkillFile[];
  agents: AgentFile[];
  servers: ServerFile[];
}

export const CONTENT_KEYS = ['commands', 'agents', 'skills', 'hooks', 'outputStyles'];

export const namesAt = (declaration: Declaration | undefined, key: string) =>
  textsOf(valueAt(declaration?.data, [key]));

/** A path may not leave the plugin. */
const within = ({ root }: Plugin, names: string[]) =>
  names.map((name) => path.resolve(root, name)).filter((file) => isInside(file, root));

const declared = (plugin: Plugin, key: string) =>
  within(plugin, [...namesAt(plugin.manifest, key), ...namesAt(plugin.listing, key)]);

/** The manifest's paths replace the usual folder, while a marketplace's add to it. */
function placesFor(plugin: Plugin, key: string): string[] {
  const isReplaced = valueAt(plugin.manifest?.data, [key]) !== undefined;
  return [...new Set([...(isReplaced ? [] : [path.join(plugin.root, key)]), ...declared(plugin, key)])];
}

function commandsOf(context: Context, plugin: Plugin): SkillFile[] {
  const { namedIn } = plugin;
  const found = placesFor(plugin, 'commands').flatMap((place): SkillFile[] =>
    context.files.isFile(place)
      ? [{ kind: 'command', id: path.basename(place, '.md'), path: place, namedIn }]
      : commandsIn(context, place, namedIn),
  );

  const mapped = pairsAt(plugin.manifest?.data, ['commands']).flatMap(([id, command]) =>
    within(plugin, [textOf(valueAt(command, ['source'])) ?? '.'])
      .filter((file) => context.files.isFile(file))
      .map(
        (file): SkillFile => ({
          kind: 'command',
          id,
          path: file,
          namedIn,
          description: textOf(valueAt(command, ['description'])),
        }),
      ),
  );
  return [...found, ...mapped];
}

function skillsOf(context: Context, plugin: Plugin): SkillFile[] {
  const { files } = context;
  const { root, listing, namedIn, amongSkills } = plugin;
  const [usual, more] = [path.join(root, 'skills'), declared(plugin, 'skills')];
  // Plugins that share their marketplace's root each take only the skills that they name.
  const sharesRoot = /^\.\/?$/.test(textAt(listing?.data, ['source']) ?? '') && namesAt(listing, 'skills').length > 0;
  const hasNoOthers = more.length === 0 && !files.isFolder(usual);
  const folders = new Set([...(sharesRoot ? [] : [usual]), ...more, ...(hasNoOthers ? [root] : [])]);
  const found = [...folders].flatMap((folder): SkillFile[] => {
    const file = path.join(folder, 'SKILL.md');
    if (!files.isFile(file)) return folder === root && hasNoOthers ? [] : skillsIn(context, folder, namedIn);
    if (folder === root && amongSkills) return [];
    const id = textOf(files.parse(file, asMarkdown, namedIn).value?.keys.name) ?? path.basename(folder);
    return [{ kind: 'skill', id, path: file, namedIn }];
  });
  return [...Map.groupBy(found, (skill) => skill.path).values()].flatMap((same) => same.slice(0, 1));
}

function agentsOf(context: Context, plugin: Plugin): AgentFile[] {
  const { id, name, namedIn } = plugin;
  return placesFor(plugin, 'agents').flatMap((place): AgentFile[] => {
    if (context.files.isFile(place)) return [{ path: place, folder: place, plugin: id, prefix: `${name}:`, namedIn }];
    return agentFilesIn(context, place, namedIn).map((agent) => {
      const folders = relativeName(agent.path, place).split('/').slice(0, -1);
      return { ...agent, plugin: id, prefix: [name, ...folders, ''].join(':') };
    });
  });
}

/** The strongest comes first. A plugin's file may leave out the `mcpServers` key. */
function serversOf(context: Context, plugin: Plugin): ServerFile[] {
  const { id, name, root, manifest, listing, namedIn, amongSkills } = plugin;
  const common = {
    scope: 'plugin',
    plugin: id,
    prefix: `plugin:${name}:`,
    fromPlugin: { folder: root, enabledIn: plugin.enabledIn },
    needsApproval: amongSkills === 'project',
  } as const;
  const inline = [manifest, manifest ? undefined : listing].flatMap((each) =>
    each
      ? {
          ...common,
          path: each.path,
          file: each.file,
          at: [...each.at, 'mcpServers'],
          servers: valueAt(each.data, ['mcpServers']),
        }
      : [],
  );
  const paths = new Set([...declared(plugin, 'mcpServers').reverse(), path.join(root, '.mcp.json')]);
  const inFiles = [...paths].flatMap((at): ServerFile | [] => {
    const file = at.endsWith('.json') ? context.readJson(at, namedIn, id) : undefined;
    if (!file) return [];
    const keys = valueAt(file.data, ['mcpServers']) ? ['mcpServers'] : [];
    return { ...common, path: at, file, at: keys, servers: valueAt(file.data, keys) };
  });
  return [...inline, ...inFiles];
}

export function contentsOf(context: Context, plugin: Plugin): Contents {
  const named = (file: SkillFile) => ({ ...file, id: `${plugin.name}:${file.id}`, plugin: plugin.id });
  const hooks = path.join(plugin.root, 'hooks', 'hooks.json');
  if (context.readJson(hooks, plugin.namedIn, plugin.id))
    context.addSettings(hooks, {
      state: 'loaded',
      reason: 'Claude Code reads the hooks of this plugin.',
      plugin: plugin.id,
    });
  return {
    commands: commandsOf(context, plugin).map(named),
    skills: skillsOf(context, plugin).map(named),
    agents: agentsOf(context, plugin),
    servers: serversOf(context, plugin),
  };
}
