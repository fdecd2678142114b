// Plugins and custom tools are programs. This file says which OpenCode runs, and cannot say what they then add.
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import type { EntryName } from '../entries.ts';
import { renameKeyFix } from '../fixes.ts';
import { walk } from '../folders.ts';
import type { Verdict } from '../loader.ts';
import { shownValue } from '../values.ts';
import { type Config, configsWithList, type Layer } from './config.ts';
import type { Context } from './context.ts';
import { isConfig } from './definitions.ts';
import { findDenial, type Rule, type Source } from './permissions.ts';
import { PLUGINS } from './schema.ts';

interface Plugin {
  /** Of two plugins with one package or one file, the later wins. */
  identity: string;
  entry: EntryName;
  source: Source;
  verdict: Verdict;
}

export const ENDINGS = ['.ts', '.tsx', '.js', '.mjs', '.cjs'];
const RUNS: Verdict = { state: 'loaded', reason: 'OpenCode runs this plugin when it starts, and asks nothing first.' };

function scriptsIn({ files }: Context, parent: string, name: string): string[] {
  const all = [name, `${name}s`].flatMap((each) => walk(files, path.join(parent, each), { depth: 1 }));
  return all.filter((file) => /\.[jt]s$/.test(file));
}

const entryOf = (file: string): EntryName => ({ kind: 'plugin', id: path.parse(file).name, path: file });

export function fileOf(spec: string, folder: string): string | undefined {
  if (spec.startsWith('.') || path.isAbsolute(spec)) return path.resolve(folder, spec);
  try {
    return spec.startsWith('file://') ? path.resolve(fileURLToPath(spec)) : undefined;
  } catch {
    return path.resolve(folder, spec);
  }
}

function namedPlugin({ files }: Context, source: Config, spec: string, index: number): Plugin {
  const place = { kind: 'plugin', ...source.locate('plugin', String(index)) } as const;
  const named = fileOf(spec, source.folder);
  if (named === undefined) {
    const name = /^((?:@[\w.-]+\/)?[\w.-]+)(?:@|$)/.exec(spec)?.[1];
    // Any other form may hold a password, so only its last part is shown.
    const lastPart = /[\w.-]*$/.exec(spec.replace(/[?#].*/s, '').slice(-200))?.[0] ?? '';
    const id = spec.includes('://') && !name ? shownValue(source.hide(spec)) : source.hide(name ?? lastPart);
    const reason = 'OpenCode installs this package and runs it when it starts. Dotdeck did not look at what it adds.';
    return { identity: name ?? spec, entry: { ...place, id }, source, verdict: { state: 'loaded', reason } };
  }
  const inside = ['package.json', ...ENDINGS.map((ending) => `index${ending}`)].map((name) => path.join(named, name));
  const file = [named, ...inside, ...ENDINGS.map((ending) => named + ending)].find(
    (each) => files.isFile(each) || files.isUnknown(each),
  );
  const id = source.hide(path.parse(named).name);
  if (file) return { identity: file, entry: { ...entryOf(file), id, importedBy: source.file }, source, verdict: RUNS };
  const shown = shownValue(source.hide(spec));
  const verdict: Verdict = { state: 'rejected', reason: `OpenCode finds no plugin at ${shown}.` };
  return { identity: named, entry: { ...place, id: spec.includes('://') ? shown : id }, source, verdict };
}

export function loadPlugins(context: Context, layers: readonly Layer[]): void {
  const { places, list, shown } = context;
  const configs = layers.filter(isConfig);
  const counted = configsWithList(configs, 'plugin');
  const all = layers.flatMap((layer): Plugin[] => {
    if (!isConfig(layer)) {
      const source = { name: shown(layer) };
      return scriptsIn(context, layer, 'plugin').map((file) => ({
        identity: file,
        entry: entryOf(file),
        source,
        verdict: RUNS,
      }));
    }
    const specs = counted.includes(layer) ? (layer.data.plugin as unknown[]) : [];
    return specs.map((spec, index) => namedPlugin(context, layer, String([spec].flat()[0]), index));
  });
  for (const namesakes of Map.groupBy(places.isSet('OPENCODE_PURE') ? [] : all, ({ identity }) => identity).values()) {
    const winner = namesakes.at(-1);
    for (const { entry, verdict } of new Map(namesakes.map((each) => [each.entry.path, each])).values()) {
      if (!winner || entry.path === winner.entry.path) list.add({ ...entry, ...verdict });
      else
        list.add({
          ...entry,
          state: 'shadowed',
          reason: `OpenCode takes this plugin as ${winner.source.name} names it.`,
          related: [winner.entry.path],
        });
    }
  }
  for (const { file, data, locate } of new Map(configs.map((config) => [config.file, config])).values()) {
    if (!file || data.plugin !== undefined || !Array.isArray(data.plugins) || data.plugins.length === 0) continue;
    const message = 'This version of OpenCode sets up plugins from "plugin". It may still run the code in "plugins".';
    const fix = renameKeyFix(file, 'plugins', 'plugin');
    list.find({ code: 'ignored_key', message, ...locate('plugins'), fix: PLUGINS(data.plugins) ? undefined : fix });
  }
}

/** A file's default export is a tool of the file's name. Its other exports get longer names, and may be no tools. */
export function loadTools(context: Context, rules: readonly Rule[]): void {
  const { files, places, list, shown } = context;
  const scripts = places.own.flatMap((folder) => scriptsIn(context, folder, 'tool'));
  const exportsOf = (file: string) => files.read(file).value?.match(/^export\s+(?!type\b|interface\b)\S+/gm) ?? [];
  const isDefault = (line: string) => /\sdefault\b/.test(line);
  for (const [name, namesakes] of Map.groupBy(scripts, (file) => path.parse(file).name)) {
    const denial = findDenial(rules, name);
    const winner = namesakes.findLast((file) => exportsOf(file).some(isDefault));
    for (const file of namesakes) {
      const exported = exportsOf(file);
      const isOneTool = exported.length > 0 && exported.every(isDefault);
      let verdict: Verdict = {
        state: 'loaded',
        reason: 'OpenCode runs this file when it starts, and offers the tools in it to the model.',
      };
      if (isOneTool && denial) {
        const reason = `A permission in ${denial.name} hides this tool from the model. OpenCode still runs the file.`;
        verdict = { state: 'disabled', reason, related: denial.file ? [denial.file] : undefined };
      } else if (isOneTool && winner && winner !== file) {
        const reason = `OpenCode offers the tool in ${shown(winner)} in place of this one. It still runs this file.`;
        verdict = { state: 'shadowed', reason, related: [winner] };
      }
      list.add({ ...entryOf(file), ...verdict });
    }
  }
}
