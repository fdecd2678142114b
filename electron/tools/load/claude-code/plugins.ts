// This file decides which plugins Claude Code loads: those of a marketplace, and those that lie among the skills.
import path from 'node:path';
import { isMap } from '../../../formats/values.ts';
import { expandHome } from '../../../fs/paths.ts';
import { valueAt } from '../../formats/keys.ts';
import { asJson } from '../documents.ts';
import { foldersDownTo } from '../folders.ts';
import type { LoadedEntry, Verdict } from '../loader.ts';
import { keysAt, textAt } from '../values.ts';
import type { Context, Setting } from './context.ts';
import { textOf } from './front-matter.ts';
import { mainCheckoutOf } from './places.ts';
import { CONTENT_KEYS, type Contents, contentsOf, type Declaration, namesAt, type Plugin } from './plugin-contents.ts';
import type { PluginSkills } from './skills.ts';

export const MANIFEST = path.join('.claude-plugin', 'plugin.json');

/** A plugin is there only for an entry that is `loaded`. */
interface Candidate {
  entry: LoadedEntry;
  plugin?: Plugin;
}

export function pluginsFolder(context: Context): string {
  const moved = textOf(context.start.env.CLAUDE_CODE_PLUGIN_CACHE_DIR);
  return moved ? absolute(context, moved) : path.join(context.places.user, 'plugins');
}

export function absolute({ start }: Context, name: string, from = start.cwd): string {
  return path.resolve(from, expandHome(name, start.home));
}

function dataOf({ files }: Context, file: string): unknown {
  return files.isFile(file) ? files.parse(file, asJson).value?.data : undefined;
}

function manifestFault(manifest: Declaration): string | undefined {
  const name = valueAt(manifest.data, ['name']);
  if (typeof name !== 'string' || !/^\S+$/.test(name)) return 'it needs a "name" with no spaces';
  const isWrong = (key: string) => (name: string) => !name.startsWith('./') && !(key === 'skills' && name === '.');
  const key = ['commands', 'agents', 'skills'].find((each) => namesAt(manifest, each).some(isWrong(each)));
  if (key) return `each path in "${key}" must start with "./"`;
  return namesAt(manifest, 'agents').every((file) => file.endsWith('.md'))
    ? undefined
    : '"agents" must name .md files, not folders';
}

/** The manifest is optional. One with a fault costs the whole plugin. */
function withManifest(context: Context, plugin: Plugin, reason: string): Candidate {
  const { id, root, listing, namedIn } = plugin;
  const file = path.join(root, MANIFEST);
  const name = { kind: 'plugin', id, path: file } as const;
  if (!context.files.isFile(file)) {
    const description = textOf(valueAt(listing?.data, ['description']));
    const line = listing?.file.lineOf(...listing.at);
    return {
      plugin,
      entry: context.list.add({ ...name, path: listing?.path ?? root, line, description, state: 'loaded', reason }),
    };
  }
  const { value, failure } = context.files.parse(file, asJson, namedIn);
  if (failure) return { entry: context.list.addUnread(name, failure) };
  const manifest = { path: file, file: value, at: [], data: value.data };
  const isDeclaredTwice =
    valueAt(listing?.data, ['strict']) === false &&
    CONTENT_KEYS.some((key) => valueAt(listing?.data, [key]) !== undefined);
  const fault =
    manifestFault(manifest) ?? (isDeclaredTwice && 'its marketplace declares its contents too, with "strict": false');
  if (fault)
    return {
      entry: context.list.add({
        ...name,
        state: 'rejected',
        reason: `Claude Code skips this plugin, because ${fault}.`,
      }),
    };
  const description = textOf(valueAt(value.data, ['description']));
  const entry = context.list.add({ ...name, state: 'loaded', reason, description });
  return { entry, plugin: { ...plugin, name: String(valueAt(value.data, ['name'])), manifest } };
}

interface Marketplace {
  root: string;
  catalogue: string;
  /** The plugins of a marketplace on this disk are read where they lie, and need no installing. */
  isLocal: boolean;
  namedIn?: string;
}

function marketplaceOf(context: Context, name: string): Marketplace | undefined {
  const known = valueAt(dataOf(context, path.join(pluginsFolder(context), 'known_marketplaces.json')), [name]);
  const extra = context.setting(
    ['extraKnownMarketplaces', name],
    context.isProjectTrusted ? undefined : ['user', 'managed'],
  );
  const source = valueAt(known ?? extra?.value, ['source']);
  const isLocal = ['directory', 'file'].includes(textAt(source, ['source']) ?? '');
  const place =
    textOf(valueAt(known, ['installLocation'])) ?? (isLocal ? textOf(valueAt(source, ['path'])) : undefined);
  if (!place) return undefined;
  const at = absolute(context, place, context.places.project);
  const common = { isLocal, namedIn: known ? undefined : extra?.file.path };
  if (context.files.isFile(at)) return { ...common, root: path.dirname(path.dirname(at)), catalogue: at };
  return { ...common, root: at, catalogue: path.join(at, '.claude-plugin', 'marketplace.json') };
}

function listingOf({ files }: Context, { catalogue, namedIn }: Marketplace, name: string): Declaration | undefined {
  const file = files.isFile(catalogue) ? files.parse(catalogue, asJson, namedIn).value : undefined;
  const plugins = valueAt(file?.data, ['plugins']);
  if (!file || !Array.isArray(plugins)) return undefined;
  const index = plugins.findIndex((each) => valueAt(each, ['name']) === name);
  return index === -1 ? undefined : { path: catalogue, file, at: ['plugins', String(index)], data: plugins[index] };
}

/** An install for one project serves its whole repository, and no other. */
function installedAt(context: Context, records: unknown): string | undefined {
  const { files, start, places } = context;
  const record = [records].flat().find((each) => {
    const folder = textOf(valueAt(each, ['projectPath']));
    if (!['project', 'local'].includes(textAt(each, ['scope']) ?? '')) return isMap(each);
    if (!folder) return false;
    const root = foldersDownTo(absolute(context, folder)).findLast((above) => files.exists(path.join(above, '.git')));
    return folder === start.cwd || (root !== undefined && mainCheckoutOf(files, root) === places.project);
  });
  const folder = textOf(valueAt(record, ['installPath']));
  return folder && absolute(context, folder);
}

function fromMarketplace(context: Context, id: string, enabled: Setting, records: unknown): Candidate {
  const { files } = context;
  const { file } = enabled;
  const add = (verdict: Verdict) => ({
    entry: context.list.add({
      kind: 'plugin',
      id,
      path: file.path,
      line: file.lineOf('enabledPlugins', id),
      ...verdict,
    }),
  });
  if (enabled.value === false) return add(context.disabledBy(file.path, 'switches it off in enabledPlugins'));
  const lacking = (what: string) =>
    add({ state: 'ignored', reason: `${context.shown(file.path)} enables this plugin, but Claude Code ${what}.` });
  const [name = '', marketplaceName = ''] = id.split('@');
  const marketplace = marketplaceOf(context, marketplaceName);
  if (!marketplace) return lacking('has not added its marketplace on this machine');
  const { root: shelf, catalogue, isLocal, namedIn } = marketplace;
  if (files.leadsOutside(catalogue, namedIn)) {
    const failure = {
      code: 'outside',
      message: 'Its marketplace lies outside the repository, so Dotdeck did not open it.',
    } as const;
    return { entry: context.list.addUnread({ kind: 'plugin', id, path: file.path }, failure) };
  }
  const listing = listingOf(context, marketplace, name);
  if (!listing) return lacking('does not find it in its copy of the marketplace');
  const source = valueAt(listing.data, ['source']);
  const liesInPlace = isLocal && typeof source === 'string';
  const root = liesInPlace ? path.resolve(shelf, source) : installedAt(context, records);
  if (!root || !files.isFolder(root)) return lacking('has not installed it for this folder');
  const reason = `Claude Code loads it, since ${context.shown(file.path)} enables it.`;
  const plugin = { id, name, root, listing, namedIn: liesInPlace ? catalogue : undefined, enabledIn: file.path };
  return withManifest(context, plugin, reason);
}

function fromMarketplaces(context: Context): Candidate[] {
  const record = path.join(pluginsFolder(context), 'installed_plugins.json');
  const installed = valueAt(dataOf(context, record), ['plugins']);
  const named = context.settings.flatMap(({ data }) => keysAt(data, ['enabledPlugins']));
  return [...new Set([...named, ...keysAt(installed)])].flatMap((id): Candidate | [] => {
    if (/@(builtin|skills-dir|synced|inline)$/.test(id)) return [];
    const [enabled, records] = [context.setting(['enabledPlugins', id]), valueAt(installed, [id])];
    if (enabled) return fromMarketplace(context, id, enabled, records);
    if (!installedAt(context, records)) return [];
    const reason = 'Claude Code has it installed, but no settings file here has it in enabledPlugins.';
    return { entry: context.list.add({ kind: 'plugin', id, path: record, state: 'disabled', reason }) };
  });
}

/** A project's count only in the start folder itself. */
function amongSkills(context: Context, switchedOff: Map<string, Verdict>): Candidate[] {
  const { files, places, start } = context;
  const [own, projects] = [path.join(places.user, 'skills'), path.join(start.cwd, '.claude', 'skills')];
  const taken = new Map<string, string>();
  return [...new Set([own, projects])].flatMap((folder) =>
    files.list(folder).flatMap((name): Candidate | [] => {
      const root = folder + path.sep + name;
      if (name.startsWith('.') || !files.isFile(root + path.sep + MANIFEST)) return [];
      const scope = folder === own ? 'user' : 'project';
      const reason = 'Claude Code loads this folder among the skills as a plugin.';
      const { entry, plugin } = withManifest(
        context,
        { id: `${name}@skills-dir`, name, root, amongSkills: scope },
        reason,
      );
      // A manifest that is rejected still gives the name by which the folder is switched off.
      const id = `${textOf(valueAt(dataOf(context, entry.path), ['name'])) ?? name}@skills-dir`;
      const [enabled, winner] = [context.setting(['enabledPlugins', id]), taken.get(id)];
      let verdict: Verdict | undefined;
      if (enabled?.value === false) {
        verdict = context.disabledBy(enabled.file.path, `switches off ${id} in enabledPlugins`);
        switchedOff.set(path.join(root, 'SKILL.md'), verdict);
      } else if (!plugin) return { entry };
      else if (scope === 'project' && !context.isProjectTrusted) {
        verdict = {
          state: 'untrusted',
          reason: "Claude Code loads a project's own plugin only once you trust the project, even under claude -p.",
        };
      } else if (winner) verdict = context.shadowedBy(winner, 'it has the same name');
      else if (!enabled && valueAt(plugin.manifest?.data, ['defaultEnabled']) === false)
        verdict = context.disabledBy(entry.path, 'sets defaultEnabled to false');
      if (!winner) taken.set(id, entry.path);
      Object.assign(entry, { id }, verdict);
      return verdict || !plugin ? { entry } : { entry, plugin: { ...plugin, id, enabledIn: enabled?.file.path } };
    }),
  );
}

/** A plugin that needs another is dropped with it, which may in turn drop a third. */
function withoutUnmetNeeds(candidates: Candidate[]): Plugin[] {
  const loaded = candidates.filter(({ entry, plugin }) => plugin && entry.state === 'loaded');
  const has = (id: string) => loaded.some(({ entry }) => entry.id === id || entry.id.startsWith(`${id}@`));
  for (const { entry, plugin } of loaded) {
    const marketplace = entry.id.slice(entry.id.indexOf('@'));
    const needs = [valueAt(plugin?.manifest?.data, ['dependencies']) ?? []].flat().map((need) => {
      const [name, from] = [textOf(valueAt(need, ['name']) ?? need) ?? '', textOf(valueAt(need, ['marketplace']))];
      return name.includes('@') || plugin?.amongSkills ? name : name + (from ? `@${from}` : marketplace);
    });
    const unmet = needs.find((id) => !has(id));
    if (unmet === undefined) continue;
    Object.assign(entry, {
      state: 'disabled',
      reason: `Claude Code leaves it out: it needs ${unmet}, which is not loaded.`,
    });
    return withoutUnmetNeeds(candidates);
  }
  return loaded.flatMap(({ plugin }) => plugin ?? []);
}

export function loadPlugins(context: Context): Contents & PluginSkills {
  const switchedOff = new Map<string, Verdict>();
  const plugins = withoutUnmetNeeds([...fromMarketplaces(context), ...amongSkills(context, switchedOff)]);
  const contents = plugins.map((plugin) => contentsOf(context, plugin));
  return {
    commands: contents.flatMap(({ commands }) => commands),
    skills: contents.flatMap(({ skills }) => skills),
    agents: contents.flatMap(({ agents }) => agents),
    servers: contents.flatMap(({ servers }) => servers),
    switchedOff,
  };
}
