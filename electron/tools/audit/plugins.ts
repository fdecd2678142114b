// Several tools read plugins in nearly Claude Code's shape. This file lists what one plugin can run or allow.
import path from 'node:path';
import { isMap } from '../../formats/values.ts';
import { isInside } from '../../fs/confinement.ts';
import { omit } from '../formats/keys.ts';
import { relativeName } from '../load/folders.ts';
import { isText, pairsAt, textAt, textsOf } from '../load/values.ts';
import { addHooks } from './hooks.ts';
import { AT_START, type Description, EACH_COMMAND, type Gate, onlyIf, type Place } from './item.ts';
import type { Document, Search } from './search.ts';
import { addServers } from './servers.ts';
import { addShellLines } from './shell-lines.ts';
import {
  addAllowedTools,
  addSkill,
  type HookGate,
  isSkillFile,
  nameOfSkill,
  ON_INVOKING,
  type SkillGates,
  shellLinesOfSkill,
  whileInUse,
} from './skills.ts';
import { commandOf, commandWithVariables, keyLines } from './texts.ts';

/** A tool has no gate for a part that it ignores. */
export interface PluginGates {
  hooks?: HookGate;
  /** A file of hooks may also name JavaScript, which the tool loads into itself. */
  modules?: Gate;
  servers?: Parameters<typeof addServers>[3];
  lspServers?: Gate;
  monitors?: Gate;
  bin?: Gate;
  /** These serve for its commands too. */
  skills?: SkillGates;
}

/** The keys `at` lead to a value in a document. They may hold the indexes of lists. */
export interface Part {
  document: Document;
  at: readonly string[];
}

export interface Plugin {
  /** The path is absolute. */
  root: string;
  /** The path starts at the root. The file need not be there. */
  manifest: string;
  /** A plugin has this name where no manifest gives one. */
  name?: string;
  /** A marketplace's entry for the plugin may declare whatever its manifest may. */
  listing?: Part;
  /** A tool may look in other places than Claude Code does, where the manifest names none. */
  usual?: Partial<typeof USUAL>;
}

const USUAL = {
  hooks: ['hooks/hooks.json'],
  mcpServers: ['.mcp.json'],
  lspServers: ['.lsp.json'],
  monitors: ['monitors/monitors.json'],
  skills: ['skills'],
  commands: ['commands'],
};
type Key = keyof typeof USUAL;

export function valueIn({ document, at }: Part): unknown {
  const childOf = (value: unknown, key: string) =>
    typeof value === 'object' && value && Object.hasOwn(value, key) ? Reflect.get(value, key) : undefined;
  return at.reduce(childOf, document.data);
}

export const below = ({ document, at }: Part, ...keys: string[]): Part => ({ document, at: [...at, ...keys] });

/** Anything but a list counts as a list of one. */
export function eachOf(part: Part): Part[] {
  const value = valueIn(part);
  if (value === undefined) return [];
  return Array.isArray(value) ? value.map((_, index) => below(part, String(index))) : [part];
}

/** The shared readers take the keys of maps alone, so a part within a list becomes a document of its own. */
export function asDocument(part: Part): Document {
  const { document, at } = part;
  return { ...document, data: valueIn(part), lineOf: (...keys) => document.lineOf(...at, ...keys) };
}

const isBundle = (name: string) => /\.(mcpb|dxt)$/.test(name);

/** A reader finds one plugin's parts. It takes the usual places too where a manifest replaces them, as versions differ. */
export class PluginReader {
  readonly place: Place;
  readonly root: string;
  readonly name: string;
  /** These are the manifest and the marketplace's entry. */
  readonly declarations: Document[];
  readonly #search: Search;
  readonly #usual: typeof USUAL;

  constructor(search: Search, place: Place, { root, manifest, name, listing, usual }: Plugin) {
    this.#search = search;
    this.#usual = { ...USUAL, ...usual };
    this.root = root;
    this.place = { ...place, variables: { CLAUDE_PLUGIN_ROOT: root, ...place.variables } };
    const own = search.settings(this.place, path.resolve(root, manifest));
    const listed = listing && { ...asDocument(listing), ...this.place };
    this.declarations = [own ?? [], listed ?? []].flat();
    this.name =
      this.declarations.flatMap(({ data }) => textAt(data, ['name']) ?? [])[0] ?? (name || path.basename(root));
  }

  /** A manifest may hold a key that is still on trial under `experimental`. */
  declared(key: string): Part[] {
    return this.declarations.flatMap((document) =>
      [[key], ['experimental', key]].flatMap((at) => eachOf({ document, at })),
    );
  }

  /** The paths are absolute. No tool takes one that leaves the plugin. */
  paths(key: string, usual: readonly string[]): string[] {
    const names = [...usual, ...this.declared(key).map(valueIn).filter(isText)];
    const paths = new Set(names.map((name) => path.resolve(this.root, name)));
    return [...paths].filter((file) => isInside(file, this.root));
  }

  /** A key may hold its settings, or name files that do. */
  documents(key: Key): Document[] {
    const inline = this.declared(key).filter((part) => isMap(valueIn(part)));
    const files = this.paths(key, this.#usual[key]).filter((file) => !isBundle(file));
    return [...files.flatMap((file) => this.#search.settings(this.place, file) ?? []), ...inline.map(asDocument)];
  }

  /** The result lists the files that a key names, and those in the folders that it names. */
  files(key: string, usual: readonly string[], depth?: number): string[] {
    const search = this.#search;
    return this.paths(key, usual).flatMap((at) =>
      search.files.isFile(at) ? at : search.walk(this.place, at, { depth }),
    );
  }

  skillFiles(): string[] {
    const skills = this.files('skills', [...this.#usual.skills, 'SKILL.md'], 2);
    const commands = this.files('commands', this.#usual.commands);
    return [...skills.filter(isSkillFile), ...commands.filter((file) => /\.md$/i.test(file))];
  }
}

/** A file may leave out the key under which its settings usually stand. */
const keysTo = ({ data }: Document, key: string) => (isMap(data) && isMap(data[key]) ? [key] : []);

function addModules(search: Search, document: Document, gate: Gate): void {
  for (const part of eachOf({ document, at: ['modules'] })) {
    const value = valueIn(part);
    const files = textsOf(value).map((name) => path.resolve(path.dirname(document.path), name));
    search.add(document, {
      kind: 'plugin',
      name: 'modules',
      line: document.lineOf(...part.at),
      what: 'Loads JavaScript into the tool',
      text: keyLines(value).join('\n'),
      definition: value,
      // A module may import its neighbours.
      files: files.flatMap((file) => [file, path.dirname(file) + path.sep]),
      timing: AT_START,
      gate,
    });
  }
}

/** A bundle is an archive that holds a server. */
function addBundles(search: Search, plugin: PluginReader, gates: NonNullable<PluginGates['servers']>): void {
  for (const part of plugin.declared('mcpServers')) {
    const id = valueIn(part);
    if (!isText(id) || !isBundle(id)) continue;
    const adjusted = typeof gates === 'function' ? gates({ id, settings: {} }) : { gate: gates };
    if (!adjusted) continue;
    search.add(part.document, {
      kind: 'mcp-server',
      name: id,
      line: part.document.lineOf(...part.at),
      what: 'Unpacks a bundle, and starts the MCP server in it',
      text: id,
      definition: id,
      files: URL.canParse(id) ? [] : [path.resolve(plugin.root, id)],
      timing: AT_START,
      ...adjusted,
    });
  }
}

type Program = Pick<Description, 'name' | 'what' | 'timing' | 'gate'>;

function addProgram(search: Search, part: Part, program: Program): void {
  const settings = valueIn(part);
  const command = isMap(settings) && commandOf(settings.command, settings.args, settings);
  if (!command) return;
  search.add(part.document, {
    kind: 'settings-command',
    line: part.document.lineOf(...part.at, 'command'),
    text: commandWithVariables(command),
    definition: settings,
    commands: [command],
    ...program,
  });
}

/** The map of language servers is the whole document, or stands under `lspServers`. */
export function addLspServers(search: Search, document: Document, gate: Gate): void {
  const at = keysTo(document, 'lspServers');
  const timing = { stage: 'session', when: 'when a file of its language is used' } as const;
  for (const [name] of pairsAt(document.data, at))
    addProgram(search, { document, at: [...at, name] }, { name, what: 'Starts a language server', timing, gate });
}

function addMonitors(search: Search, document: Document, gate: Gate): void {
  for (const part of eachOf({ document, at: [] })) {
    const skill = /^on-skill-invoke:(.+)/.exec(textAt(valueIn(part), ['when']) ?? '')?.[1];
    addProgram(search, part, {
      name: textAt(valueIn(part), ['name']) ?? 'monitor',
      what: 'Runs a command in the background',
      timing: skill ? whileInUse(`/${skill}`) : AT_START,
      gate,
    });
  }
}

function addBin(search: Search, { place, root }: PluginReader, gate: Gate): void {
  const folder = path.join(root, 'bin');
  const programs = search.walk(place, folder, { depth: 1 });
  if (!programs[0]) return;
  const names = programs.map((file) => relativeName(file, root));
  search.add(
    { ...place, path: folder },
    {
      kind: 'plugin',
      name: 'bin',
      line: 1,
      what: "Adds these programs to the shell's PATH",
      text: names.join('\n'),
      definition: names,
      files: programs,
      timing: EACH_COMMAND,
      gate,
    },
  );
}

/** A manifest may map a command's name to its file or its text, and to the tools that it may use. */
function addMappedCommands(search: Search, plugin: PluginReader, gates: SkillGates): void {
  for (const part of plugin.declared('commands')) {
    for (const [id, command] of pairsAt(valueIn(part))) {
      const name = `${plugin.name}:${id}`;
      const document = onlyIf(asDocument(below(part, id)), whileInUse(`/${name}`));
      const [source, content] = [textAt(command, ['source']), textAt(command, ['content'])];
      const file = path.resolve(plugin.root, source ?? '.');
      if (isInside(file, plugin.root)) addSkill(search, plugin.place, { path: file, name }, gates);
      if (gates.allowedTools) addAllowedTools(search, document, ['allowedTools'], gates.allowedTools);
      if (!content || !gates.shellLines) continue;
      // The whole text stands on one line of the JSON.
      const lines = shellLinesOfSkill(content).map((line) => ({ ...line, offset: 0 }));
      const text = { ...document, body: '', bodyLine: document.lineOf('content') };
      addShellLines(search, text, lines, { timing: ON_INVOKING, gate: gates.shellLines });
    }
  }
}

/** The result lets a finder list what only its own tool reads in a plugin. */
export function addPlugin(search: Search, place: Place, source: Plugin, gates: PluginGates): PluginReader {
  const plugin = new PluginReader(search, place, source);
  const { hooks, modules, servers, lspServers, monitors, bin, skills } = gates;
  if (hooks)
    for (const document of plugin.documents('hooks')) {
      const data = isMap(document.data) ? omit(document.data, ['modules']) : undefined;
      addHooks(search, { ...document, data }, keysTo(document, 'hooks'), hooks);
      if (modules) addModules(search, document, modules);
    }
  if (servers) {
    for (const document of plugin.documents('mcpServers'))
      addServers(search, document, keysTo(document, 'mcpServers'), servers);
    addBundles(search, plugin, servers);
  }
  if (lspServers) for (const document of plugin.documents('lspServers')) addLspServers(search, document, lspServers);
  if (monitors) for (const document of plugin.documents('monitors')) addMonitors(search, document, monitors);
  if (bin) addBin(search, plugin, bin);
  if (skills) {
    for (const file of plugin.skillFiles())
      addSkill(search, plugin.place, { path: file, name: `${plugin.name}:${nameOfSkill(file)}` }, skills);
    addMappedCommands(search, plugin, skills);
  }
  return plugin;
}

/** A marketplace may take a plugin from an npm package. */
export function packagesIn(source: unknown): string[] {
  const [name, version] = [textAt(source, ['package']), textAt(source, ['version'])];
  return name ? [version ? `${name}@${version}` : name] : [];
}

/** These plugins of a marketplace lie beside it, where their paths start at `root`. The others are fetched. */
export function pluginsListedIn(catalogue: Document, root: string): { name: string; root: string; listing: Part }[] {
  const base = textAt(catalogue.data, ['metadata', 'pluginRoot']) ?? '.';
  return eachOf({ document: catalogue, at: ['plugins'] }).flatMap((listing) => {
    const entry = valueIn(listing);
    const isLocal = textAt(entry, ['source', 'source']) === 'local';
    const source = textAt(entry, isLocal ? ['source', 'path'] : ['source']);
    if (source === undefined) return [];
    const folder = path.resolve(root, source.startsWith('.') ? '.' : base, source);
    return { name: textAt(entry, ['name']) ?? '', root: folder, listing };
  });
}
