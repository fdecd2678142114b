// OpenCode imports plugins, custom tools and providers' packages into its own process. This file lists them.
import path from 'node:path';
import { isMap } from '../../../formats/values.ts';
import { valueAt } from '../../formats/keys.ts';
import { ENDINGS, fileOf } from '../../load/opencode/plugins.ts';
import { isText, pairsAt, textsOf } from '../../load/values.ts';
import { AT_START, type Description, type Place, type Source } from '../item.ts';
import type { Document, Search } from '../search.ts';
import { keyLines } from '../texts.ts';
import type { Config } from './config.ts';
import { AT_LAUNCH, UNASKED } from './gates.ts';

const SCRIPTS = [
  { folder: 'plugin', kind: 'plugin', what: 'Runs a plugin', timing: AT_LAUNCH },
  { folder: 'tool', kind: 'custom-tool', what: 'Runs the code of a custom tool', timing: AT_START },
] as const;

/** A folder may be named in the singular or the plural. */
export function filesIn(search: Search, place: Place, folder: string, depth?: number): string[] {
  return [folder, `${folder}s`].flatMap((each) => search.walk(place, each, { depth }));
}

/** OpenCode ignores the case of an ending on macOS and Windows. */
export function addScripts(search: Search, place: Place, parent: string): void {
  for (const { folder, ...common } of SCRIPTS)
    for (const file of filesIn(search, place, path.join(parent, folder), 1)) {
      if (!/\.[jt]s$/i.test(file)) continue;
      search.text(place, file);
      const own = { name: path.basename(file), line: 1, text: search.shown(file), definition: null, files: [file] };
      search.add({ ...place, path: file }, { ...common, ...own, gate: UNASKED });
    }
}

const textsIn = (value: unknown): string[] => (isMap(value) ? Object.values(value).flatMap(textsIn) : textsOf(value));

/** Bun tries further endings, and takes a `.ts` file for a missing `.js` one. */
function modulesAt({ files }: Search, named: string): string[] {
  if (files.isFile(named)) return [named];
  const stems = [named, named.replace(/\.[cm]?jsx?$/, ''), path.join(named, 'index')];
  const endings = [...ENDINGS, '.jsx', '.mts', '.cts'];
  return stems.flatMap((stem) => endings.map((ending) => stem + ending)).filter((file) => files.isFile(file));
}

/** A folder's `package.json` may name the file that is imported. */
function entriesAt(search: Search, source: Source, named: string): string[] {
  const place = { ...source, namedIn: source.path };
  const manifest = search.settings(place, path.join(named, 'package.json'));
  const mains = ['main', 'module', 'exports'].flatMap((key) => textsIn(valueAt(manifest?.data, [key])));
  const modules = [named, ...mains.map((main) => path.resolve(named, main))].flatMap((each) => modulesAt(search, each));
  for (const file of new Set(modules)) search.text(place, file);
  return [...(manifest ? [manifest.path] : []), ...modules];
}

/** A setting names its code by a path from its own file, or as a package. */
export function codeNamedBy(search: Search, config: Config, spec: string): Pick<Description, 'files' | 'packages'> {
  const named = fileOf(String(config.fill(spec)), path.dirname(config.path));
  const files = config.filesIn(spec);
  return named === undefined ? { files, packages: [spec] } : { files: [...files, ...entriesAt(search, config, named)] };
}

function addList(search: Search, config: Config, document: Document, at: string[], timing = AT_LAUNCH): void {
  const list = valueAt(document.data, at);
  for (const [index, entry] of (Array.isArray(list) ? list : []).entries()) {
    const [spec, options] = isMap(entry) ? [entry.package, entry.options] : [entry].flat();
    if (!isText(spec) || !spec) continue;
    const code = codeNamedBy(search, config, spec);
    search.add(document, {
      kind: 'plugin',
      // A new version of a package is a change, and no new item.
      name: code.packages ? spec.replace(/(?<=.)@.*/s, '') : spec,
      line: document.lineOf(...at, String(index)),
      what: code.packages ? 'Installs a package and runs it as a plugin' : 'Runs a plugin',
      text: [spec, ...(pairsAt(options).length > 0 ? keyLines(options, 'options') : [])].join('\n'),
      definition: entry,
      ...code,
      timing,
      gate: UNASKED,
    });
  }
}

/** The part of OpenCode that reads the newer key fills nothing in, so a token can hide that key from the rest. */
export function addNamedPlugins(search: Search, config: Config): void {
  addList(search, config, config, ['plugin']);
  for (const key of ['plugin', 'plugins']) if (config.unfilled) addList(search, config, config.unfilled, [key]);
}

export function addScreenPlugins(search: Search, config: Config | undefined): void {
  if (!config) return;
  for (const at of [['plugin'], ['tui', 'plugin']])
    addList(search, config, config, at, { stage: 'opening', when: "when OpenCode's terminal interface starts" });
}
