// A config that names a plugin is enough for Codex to install it, so a project can switch on a plugin that it ships.
import path from 'node:path';
import { isMap } from '../../../formats/values.ts';
import { isInside } from '../../../fs/confinement.ts';
import { expandPath } from '../../../fs/paths.ts';
import { omit, valueAt } from '../../formats/keys.ts';
import { manifestIn, portableManifestIn } from '../../load/codex/plugin-manifest.ts';
import { installedFolder } from '../../load/codex/plugins.ts';
import { foldersDownTo } from '../../load/folders.ts';
import { pairsAt, textAt } from '../../load/values.ts';
import { CODEX_SETTINGS } from '../../switches/codex.ts';
import { type Adjustment, AT_START, IF_INSTALLED, IF_SWITCHED_ON, onlyIf, type Place } from '../item.ts';
import { addPlugin, eachOf, type Part, type Plugin, packagesIn, pluginsListedIn, valueIn } from '../plugins.ts';
import type { Document } from '../search.ts';
import type { Server } from '../servers.ts';
import { commandOf, keyLines } from '../texts.ts';
import { gateOf, INSTALLED, PLUGIN_HOOK, type Scope, SWITCHED_OFF } from './gates.ts';
import { hookWith } from './hooks.ts';
import { addNeededServers } from './skills.ts';
import { addUnnamed } from './unnamed.ts';

const MANIFEST = '.codex-plugin/plugin.json';
const CATALOGUES = [
  '.agents/plugins/marketplace.json',
  '.agents/plugins/api_marketplace.json',
  '.claude-plugin/marketplace.json',
  '.cursor-plugin/marketplace.json',
];

const isEnabledIn = (data: unknown, id: string) =>
  isMap(valueAt(data, ['plugins', id])) && valueAt(data, ['plugins', id, 'enabled']) !== false;

/** A portable manifest keeps what is Codex's own under `extensions`, or in a second manifest. */
function readingsOf({ search }: Scope, place: Place, root: string, listing?: Part): Plugin[] {
  const plugin = { root, manifest: manifestIn(search.files, root) ?? MANIFEST, listing };
  const portable = portableManifestIn(search.files, root);
  const document = portable && search.settings(place, portable);
  if (!document) return [plugin];
  const extension = { document, at: ['extensions', 'com.openai'] };
  return [plugin, { root, manifest: portable, listing: extension, usual: { mcpServers: ['mcp.json'] } }];
}

interface Contents {
  root: string;
  listing?: Part;
  /** This replaces what each hook and server would have. */
  adjusted?: Partial<Adjustment>;
  serverGate?: Adjustment['gate'];
}

function addContents(scope: Scope, place: Place, { root, listing, adjusted, serverGate = INSTALLED }: Contents): void {
  const { search } = scope;
  function servers({ settings }: Server): Adjustment {
    // A server's folder starts at the plugin's.
    const cwd = textAt(settings, ['cwd'])?.replace(/^(?=[^$])/, `${root}/`);
    const command = cwd && commandOf(settings.command, settings.args, { ...settings, cwd });
    return { gate: serverGate, ...(command && { commands: [command] }), ...adjusted };
  }
  const within = { ...place, variables: { PLUGIN_ROOT: root } };
  for (const reading of readingsOf(scope, within, root, listing)) {
    const plugin = addPlugin(search, within, reading, {
      hooks: (hook) => ({ ...hookWith(PLUGIN_HOOK, hook), ...adjusted }),
      servers,
    });
    for (const document of plugin.declarations) addUnnamed(search, document, '', serverGate);
    for (const document of plugin.documents('hooks')) addUnnamed(search, document, 'hooks', PLUGIN_HOOK);
    for (const document of plugin.documents('mcpServers')) addUnnamed(search, document, '* mcpServers.*', serverGate);
    for (const skill of plugin.skillFiles()) addNeededServers(search, plugin.place, skill);
  }
}

/** Codex writes these into a marketplace's table as it updates. */
const RECORD_KEYS = ['last_updated', 'last_revision'];

/** These are the keys `marketplaces` and `plugins` of one config. */
export function addPluginSettings(scope: Scope, document: Document): void {
  const add = (key: string, id: string, what: string, definition: object) =>
    scope.search.add(document, {
      kind: 'plugin',
      name: `${key}.${id}`,
      line: document.lineOf(key, id),
      what,
      text: [id, ...keyLines(definition)].join('\n'),
      definition,
      timing: AT_START,
      gate: gateOf(scope),
    });
  for (const [id, table] of pairsAt(document.data, ['marketplaces']))
    if (isMap(table)) add('marketplaces', id, 'Takes plugins from this source', omit(table, RECORD_KEYS));
  for (const [id, table] of pairsAt(document.data, ['plugins'])) {
    if (!isMap(table) || !isEnabledIn(document.data, id)) continue;
    const rest = omit(table, ['enabled']);
    // The user's own plugins are listed by what they hold.
    if (!scope.isOwn || JSON.stringify(rest).includes('"approve"'))
      add('plugins', id, 'Installs and loads a plugin', rest);
  }
}

function addCatalogue(scope: Scope, place: Place, folder: string, name: string, isEnabled: (id: string) => boolean) {
  const catalogue = scope.search.settings(onlyIf(place, IF_INSTALLED), path.join(folder, name));
  if (!catalogue) return;
  addUnnamed(scope.search, catalogue, 'plugins.*', INSTALLED);
  const idOf = (listing: Part) => `${textAt(valueIn(listing), ['name'])}@${textAt(catalogue.data, ['name'])}`;
  const shipped = pluginsListedIn(catalogue, folder);
  for (const { root, listing } of shipped) {
    if (isEnabled(idOf(listing))) addContents(scope, place, { root, listing, serverGate: gateOf(scope) });
    else addContents(scope, onlyIf(place, IF_INSTALLED), { root, listing });
  }
  const local = new Set(shipped.map(({ listing }) => valueIn(listing)));
  for (const listing of eachOf({ document: catalogue, at: ['plugins'] })) {
    if (local.has(valueIn(listing)) || !isEnabled(idOf(listing))) continue;
    const source = valueAt(valueIn(listing), ['source']) ?? null;
    scope.search.add(
      { ...place, path: catalogue.path },
      {
        kind: 'plugin',
        name: idOf(listing),
        line: catalogue.lineOf(...listing.at),
        what: 'Fetches a plugin, whose contents Dotdeck has not seen',
        text: keyLines(source).join('\n'),
        definition: source,
        packages: packagesIn(source),
        timing: AT_START,
        gate: gateOf(scope),
      },
    );
  }
}

/** `document` is the config of the place's folder. It may switch on a plugin of a catalogue above, or of one it names. */
export function addShippedPlugins(scope: Scope, place: Place, document: Document | undefined): void {
  const { search, config } = scope;
  const named = [document?.data, config.merged].flatMap((data) =>
    pairsAt(data, ['marketplaces']).flatMap(([, table]) => textAt(table, ['source']) ?? []),
  );
  const bases = [place.folder, path.join(place.folder, '.codex')];
  const sources = named.flatMap((source) => bases.map((base) => expandPath(source, base, search.start.home)));
  const folders = new Set([
    place.folder,
    ...(document ? [...foldersDownTo(place.folder, search.root), ...sources] : []),
  ]);
  const isEnabled = (id: string) => isEnabledIn(document?.data, id) || isEnabledIn(config.merged, id);
  const inRepository = { ...place, namedIn: path.join(place.folder, '.codex') };
  for (const folder of folders)
    if (isInside(folder, search.root))
      for (const name of CATALOGUES) addCatalogue(scope, inRepository, folder, name, isEnabled);

  if (place.folder !== search.root) return;
  for (const root of search.files.foldersHolding(MANIFEST))
    addContents(scope, onlyIf(inRepository, IF_INSTALLED), { root });
}

/** A plugin that no config names may be switched on through the user's account. */
export function addInstalledPlugins(scope: Scope, place: Place): void {
  const { search, config } = scope;
  const { files } = search;
  const cache = path.join(config.home, 'plugins', 'cache');
  const ids = files.list(cache).flatMap((from) => files.list(path.join(cache, from)).map((name) => `${name}@${from}`));
  for (const id of ids) {
    const root = installedFolder(id, { config, files });
    if (!root) continue;
    const { at } = CODEX_SETTINGS.plugin(id);
    if ([at, ['features', 'plugins']].some((key) => valueAt(config.merged, key) === false))
      addContents(scope, onlyIf(place, IF_SWITCHED_ON), { root, adjusted: { gate: SWITCHED_OFF, isOff: true } });
    else if (!isEnabledIn(config.merged, id)) addContents(scope, onlyIf(place, IF_SWITCHED_ON), { root });
    else {
      const title = `Switch off the whole plugin ${id} for Codex, in ${search.shown(config.user.file)}, unless a project switches it on`;
      const offSwitch = { type: 'setKey', path: config.user.file, at, value: false, title } as const;
      addContents(scope, place, { root, adjusted: { offSwitch } });
    }
  }
}
