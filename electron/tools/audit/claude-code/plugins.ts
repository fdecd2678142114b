// This file finds Claude Code's marketplaces and plugins: those that settings name, those among the skills, those that
// the user has installed, and those whose source a repository only ships.
import path from 'node:path';
import { isMap } from '../../../formats/values.ts';
import { isInside } from '../../../fs/confinement.ts';
import { valueAt } from '../../formats/keys.ts';
import { absolute, MANIFEST, pluginsFolder } from '../../load/claude-code/plugins.ts';
import { asJson } from '../../load/documents.ts';
import { isText, keysAt, pairsAt, textAt } from '../../load/values.ts';
import {
  AT_START,
  type Command,
  type Condition,
  type Gate,
  IF_INSTALLED,
  IF_SWITCHED_ON,
  onlyIf,
  type Place,
} from '../item.ts';
import {
  addPlugin,
  asDocument,
  eachOf,
  type Part,
  type Plugin,
  packagesIn,
  pluginsListedIn,
  valueIn,
} from '../plugins.ts';
import type { Document, Search } from '../search.ts';
import { addSettings } from '../settings.ts';
import { keyLines } from '../texts.ts';
import { addFirstPrompt, addWorkflows, isMarkdown, nameOfAgent, skillGates } from './folder.ts';
import { ENABLED, INSTALLED, OWN } from './gates.ts';
import type { Scope } from './scope.ts';
import { subagentStatusLine } from './settings.ts';

const CATALOGUE = path.join('.claude-plugin', 'marketplace.json');
const MARKETPLACE_KEYS = ['extraKnownMarketplaces', 'additionalMarketplaces'];

/** Claude Code ignores the hooks, servers and mode of a plugin's sub-agent. */
function addContents(search: Search, place: Place, source: Omit<Plugin, 'manifest'>, gate: Gate): void {
  const gates = { hooks: gate, modules: gate, servers: gate, lspServers: gate, monitors: gate, bin: gate };
  const plugin = addPlugin(search, place, { ...source, manifest: MANIFEST }, { ...gates, skills: skillGates(gate) });
  addWorkflows(search, plugin.place, plugin.files('workflows', ['workflows']), gate);
  for (const file of plugin.files('outputStyles', ['output-styles']).filter(isMarkdown))
    search.prompts.push({ ...plugin.place, path: file });
  const own = search.settings(plugin.place, path.join(source.root, 'settings.json'));
  for (const settings of [own, ...plugin.declared('settings').map(asDocument)]) {
    addSettings(search, settings, [subagentStatusLine(gate)]);
    const main = textAt(settings?.data, ['agent'])?.split(':').at(-1);
    for (const file of main ? plugin.files('agents', ['agents']).filter(isMarkdown) : []) {
      const agent = search.markdown(plugin.place, file);
      if (agent && nameOfAgent(agent) === main) addFirstPrompt(search, agent, gate);
    }
  }
}

/** A marketplace, or an entry of one, may name a command that makes a plugin or gets headers for its download. */
function commandsIn(value: unknown): Command[] {
  if (typeof value !== 'object' || value === null) return [];
  const own = ['command', 'headersHelper'].flatMap((key) => textAt(value, [key]) ?? []).map((run) => ({ run }));
  return [...own, ...['source', 'plugins'].flatMap((key) => [valueAt(value, [key])].flat().flatMap(commandsIn))];
}

function addSource(search: Search, listing: Part, gate: Gate): void {
  const document = asDocument(listing);
  const { data } = document;
  const [source, headersHelper] = [valueAt(data, ['source']), textAt(data, ['headersHelper'])];
  const commands = commandsIn({ source, headersHelper });
  const definition = { source, ...(headersHelper && { headersHelper }) };
  search.add(document, {
    kind: 'plugin',
    name: textAt(data, ['name']) ?? 'plugins',
    line: document.lineOf('source'),
    what: commands.length > 0 ? 'Runs a command to get a plugin' : 'Fetches a plugin',
    text: keyLines(definition).join('\n'),
    definition,
    commands,
    packages: packagesIn(source),
    timing: { stage: 'opening', when: 'when the plugin is installed or updated' },
    gate,
  });
}

interface Marketplace {
  catalogue: Document;
  root: string;
}

/** A marketplace is given by its folder, or by its file. */
function readMarketplace(search: Search, place: Place, at: string): Marketplace | undefined {
  const isFile = search.files.isFile(at);
  const catalogue = search.settings(place, isFile ? at : path.join(at, CATALOGUE));
  return catalogue && { catalogue, root: isFile ? path.dirname(path.dirname(at)) : at };
}

const isOnDisk = (source: unknown) => ['directory', 'file'].includes(textAt(source, ['source']) ?? '');

/** The user may have added a marketplace that lies in the repository, which then needs no setting of its own. */
function marketplacesOnDisk({ search, place, context, isHome }: Scope, settings: readonly Document[]) {
  const declared = settings.flatMap((file) =>
    MARKETPLACE_KEYS.flatMap((key) => pairsAt(file.data, [key])).map(([name, entry]) => ({ name, entry, file })),
  );
  const record = search.files.parse(path.join(pluginsFolder(context), 'known_marketplaces.json'), asJson).value;
  const users = context.settings.filter(({ scope }) => scope === 'user');
  const known = [...pairsAt(record?.data), ...users.flatMap(({ data }) => pairsAt(data, ['extraKnownMarketplaces']))];
  return [...declared, ...known.map(([name, entry]) => ({ name, entry, file: undefined }))].flatMap(
    ({ name, entry, file }) => {
      const source = valueAt(entry, ['source']);
      const written = isOnDisk(source)
        ? textAt(source, ['path'])
        : file
          ? undefined
          : textAt(entry, ['installLocation']);
      if (written === undefined) return [];
      const places = new Set([context.places.project, place.folder].map((from) => absolute(context, written, from)));
      return [...places].flatMap((at) => {
        if (!file && !isHome && !isInside(at, search.root)) return [];
        const marketplace = readMarketplace(search, { ...place, namedIn: file?.path }, at);
        return marketplace ? { ...marketplace, name, isInPlace: isOnDisk(source), isKnown: !file } : [];
      });
    },
  );
}

function addPluginSettings({ search, gates, switches, isHome }: Scope, settings: Document): void {
  addSettings(
    search,
    settings,
    MARKETPLACE_KEYS.map((key) => ({
      at: [key, '*'],
      kind: 'plugin',
      what: 'Adds a marketplace of plugins',
      timing: AT_START,
      gate: gates.strict,
      describe: (entry, at) => ({
        text: keyLines(entry, at.at(-1)).join('\n'),
        commands: commandsIn(entry),
        packages: packagesIn(valueAt(entry, ['source'])),
      }),
    })),
  );
  for (const [id, value] of pairsAt(settings.data, ['enabledPlugins'])) {
    if (value !== true) continue;
    switches.over(switches.plugin(id), () =>
      search.add(settings, {
        kind: 'plugin',
        name: id,
        line: settings.lineOf('enabledPlugins', id),
        what: 'Switches on a plugin',
        text: id,
        definition: true,
        timing: AT_START,
        gate: isHome ? OWN : ENABLED,
      }),
    );
  }
}

/** A plugin that is installed for one project is switched on in that project's settings. */
function conditionOf(record: unknown): Condition {
  const project = textAt(record, ['projectPath']);
  return project ? { stage: 'opening', when: `if the tool starts in ${project}` } : IF_SWITCHED_ON;
}

/** The plugins that a project's settings name are listed with their contents only where those lie in the repository. */
export function addNamedPlugins(scope: Scope, settings: readonly Document[]): void {
  const { search, place, context, gates, switches, isHome } = scope;
  for (const file of settings) addPluginSettings(scope, file);
  const isEnabled = (id: string) =>
    [...settings, ...context.settings].some(({ data }) => valueAt(data, ['enabledPlugins', id]) === true);
  const listings = new Map<string, Part>();

  for (const { name, catalogue, root, isInPlace, isKnown } of marketplacesOnDisk(scope, settings)) {
    // Trust is needed only to add a marketplace.
    const gate = isKnown ? gates.loose : gates.strict;
    const idsOf = (plugin = '') => [name, textAt(catalogue.data, ['name'])].map((shelf) => `${plugin}@${shelf}`);
    const within = { ...place, namedIn: catalogue.path };
    for (const listing of eachOf({ document: catalogue, at: ['plugins'] })) {
      const ids = idsOf(textAt(valueIn(listing), ['name']));
      for (const id of ids) listings.set(id, listing);
      const id = ids.find(isEnabled);
      if (isHome || !id || !isMap(valueAt(valueIn(listing), ['source']))) continue;
      switches.over(switches.plugin(id), () => addSource(search, listing, gates.strict));
    }
    for (const plugin of isInPlace ? pluginsListedIn(catalogue, root) : []) {
      const id = idsOf(plugin.name).find(isEnabled);
      if (id) switches.over(switches.plugin(id), () => addContents(search, within, plugin, gate));
      else if (!isHome) addContents(search, onlyIf(within, IF_INSTALLED), plugin, INSTALLED);
    }
  }
  if (!isHome) return;

  const installed = search.settings(place, path.join(pluginsFolder(context), 'installed_plugins.json'));
  for (const id of keysAt(installed?.data, ['plugins']))
    for (const record of [valueAt(installed?.data, ['plugins', id])].flat()) {
      const root = valueAt(record, ['installPath']);
      if (!isText(root)) continue;
      const isUsers = textAt(record, ['projectPath']) === undefined;
      const off = isUsers ? switches.plugin(id) : {};
      const where = isUsers && (isEnabled(id) || off.offIn) ? place : onlyIf(place, conditionOf(record));
      const plugin = { root: absolute(context, root), name: id.split('@')[0], listing: listings.get(id) };
      switches.over(off, () => addContents(search, where, plugin, OWN));
    }
}

/** Each folder here that has a manifest is a plugin, which needs no installing. */
export function addPluginsAmongSkills({ search, place, gates, switches, isHome }: Scope, folder: string): void {
  for (const name of search.files.list(folder)) {
    const root = path.join(folder, name);
    const manifest = search.settings(place, path.join(root, MANIFEST));
    if (!manifest) continue;
    const id = `${textAt(manifest.data, ['name']) ?? name}@skills-dir`;
    switches.over(switches.plugin(id), () => {
      addContents(search, place, { root }, gates.strict);
      // The user's own plugins are listed by what they hold.
      if (isHome) return;
      search.add(manifest, {
        kind: 'plugin',
        name: id,
        line: manifest.lineOf('name'),
        what: 'Loads this folder as a plugin',
        text: id,
        definition: true,
        timing: AT_START,
        gate: gates.strict,
      });
    });
  }
}

/** Claude Code keeps the plugins of the user's claude.ai account in this folder. */
export function addSyncedPlugins({ search, place, context }: Scope): void {
  const files = search.walk(place, path.join(pluginsFolder(context), 'synced'), { depth: 5 });
  for (const file of files.filter((each) => each.endsWith(path.sep + MANIFEST)))
    addContents(search, place, { root: path.dirname(path.dirname(file)) }, OWN);
}

export function addShippedPlugins({ search, place }: Scope): void {
  const shipped = onlyIf(place, IF_INSTALLED);
  for (const root of search.files.foldersHolding('.claude-plugin/plugin.json'))
    addContents(search, shipped, { root }, INSTALLED);
  for (const root of search.files.foldersHolding('.claude-plugin/marketplace.json')) {
    const catalogue = readMarketplace(search, shipped, root)?.catalogue;
    if (!catalogue) continue;
    const within = { ...shipped, namedIn: catalogue.path };
    for (const plugin of pluginsListedIn(catalogue, root)) addContents(search, within, plugin, INSTALLED);
    for (const listing of eachOf({ document: catalogue, at: ['plugins'] })) {
      const entry = valueIn(listing);
      if (commandsIn(entry).length > 0) addSource(search, listing, INSTALLED);
      // The files of a plugin that is fetched are not here, but its entry may declare hooks and servers itself.
      const nowhere = catalogue.path;
      if (isMap(valueAt(entry, ['source']))) addContents(search, within, { root: nowhere, listing }, INSTALLED);
    }
  }
}
