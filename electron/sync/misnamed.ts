// An entry can vanish because a key, a file or a folder is misnamed. That must not pass for its deletion.

import path from 'node:path';
import { isLenientKind, type LenientKind, topNameOf } from '../../shared/kinds.ts';
import { SYNCED_KINDS, type SyncedKind } from '../../shared/sync.ts';
import { losesWholeFile } from '../../shared/vocabulary.ts';
import { readJson } from '../formats/json.ts';
import { normalizeId } from '../formats/names.ts';
import { suggestKey } from '../formats/typos.ts';
import { isMap } from '../formats/values.ts';
import { isInside, isInsideAny } from '../fs/confinement.ts';
import { isPassedOver } from '../protocol/discovery/markdown-tree.ts';
import { COMMAND_FILES } from '../protocol/kinds/command.ts';
import { otherFoldersOf } from '../protocol/kinds/index.ts';
import { RULE_FILES } from '../protocol/kinds/rule.ts';
import { ifReadable, readEach } from '../tools/read/files.ts';
import type { SyncContext } from './context.ts';
import type { EntryRef } from './entries.ts';

const stemOf = (name: string) => normalizeId(name).replace(/^\./, '').replace(/\..*/, '');
/** The stems are the name itself, and what is left of it without each of its extensions. */
const stemsOf = (name: string) => [...`${name}.`.matchAll(/\./g)].map(({ index }) => normalizeId(name.slice(0, index)));

const isNear = (name: string, proper: string) =>
  stemOf(name).startsWith(stemOf(proper)) || suggestKey(stemOf(name), [stemOf(proper)]) !== undefined;
const renameIt = (stray: string, proper: string) => `${stray} is not read. Name it ${proper}, or move it away.`;

type Finder = (id: string) => string | undefined;

/** A key counts at any depth, if its value looks like a server. */
function serverNamesIn(data: unknown): string[] {
  if (Array.isArray(data)) return data.flatMap(serverNamesIn);
  return Object.entries(isMap(data) ? data : {}).flatMap(([key, value]) =>
    isMap(value) && ('command' in value || 'url' in value) ? normalizeId(key) : serverNamesIn(value),
  );
}

/** The map leads from each ID that the files below a folder would give, whatever their extensions, to such a file. */
function idsInTree({ builder }: SyncContext, top: string, separator: string, read: ReadonlySet<string>) {
  const files = new Map<string, string>();
  const folders = [{ at: top, names: [] as string[] }];
  for (const { at, names } of folders) {
    for (const name of readEach([at], (each) => builder.list(each)).found.filter((each) => !isPassedOver(each))) {
      const file = path.join(at, name);
      if (read.has(file)) continue;
      if (ifReadable(() => builder.state(file).type) === 'folder') folders.push({ at: file, names: [...names, name] });
      else for (const stem of stemsOf(name)) files.set(normalizeId([...names, stem].join(separator)), file);
    }
  }
  return files;
}

/** A key counts at any depth below the top, and at the top if it holds no object. */
function misplacedHookNames(data: unknown, depth = 0): string[] {
  return Object.entries(typeof data === 'object' && data !== null ? data : {}).flatMap(([key, value]) => [
    ...(depth > 0 === isMap(value) ? [normalizeId(key)] : []),
    ...misplacedHookNames(value, depth + 1),
  ]);
}

/** Other things lie near these kinds' names too, such as a `hooks` folder of scripts, so a place counts only if it has the ID. */
function examineLenient(context: SyncContext, kind: LenientKind): Finder {
  const { builder, folder, resolution } = context;
  const propers = [topNameOf(kind) ?? '', ...Object.keys(otherFoldersOf(kind))];
  const names = readEach([folder], (each) => builder.list(each)).found;
  const own = names.filter((name) => propers.includes(name.toLowerCase())).map((name) => path.join(folder, name));
  const read = new Set(resolution.scan.entries.map(({ source }) => source.path));
  const unread = resolution.diagnostics.find(
    (each) =>
      isInsideAny(each.source.path, own) &&
      (read.has(each.source.path) ? each.code === 'nothing_loaded' && each.severity !== 'info' : losesWholeFile(each)),
  );
  if (unread) return () => `${unread.source.path}: ${unread.message}`;

  const found = new Map<string, string>();
  const strays = names.flatMap((name) => {
    const proper = !propers.includes(name.toLowerCase()) && propers.find((each) => isNear(name, each));
    return proper ? { at: path.join(folder, name), proper } : [];
  });
  if (kind !== 'hook') {
    const { separator } = kind === 'rule' ? RULE_FILES : COMMAND_FILES;
    for (const { at, proper } of strays)
      for (const id of idsInTree(context, at, separator, read).keys()) found.set(id, renameIt(at, proper));
    for (const [id, file] of own.flatMap((at) => [...idsInTree(context, at, separator, read)]))
      found.set(id, `${file} is there, but gives no ${kind}. Fix it, or remove it.`);
    return (id) => found.get(id);
  }
  const dataOf = (at: string) => ifReadable(() => readJson(builder.readText(at) ?? ''));
  for (const { at, proper } of strays) {
    const inner = path.join(at, proper);
    const file = dataOf(inner) === undefined ? at : inner;
    const [data, advice] = [dataOf(file), renameIt(file, path.join(folder, proper))];
    // A file that does not parse could hold any name.
    if (data === undefined && /\.json/i.test(path.basename(file))) return () => advice;
    for (const id of misplacedHookNames([data])) found.set(id, advice);
  }
  for (const at of own) {
    const data = dataOf(at);
    if (data === undefined) return () => `${at} is empty. To have no hooks, write {}.`;
    for (const id of misplacedHookNames(data)) found.set(id, `${at} has it, but not as an object at the top.`);
  }
  return (id) => found.get(id);
}

/** The returned function says, in a sentence, what may be hiding an entry that is not there. */
export function misnamedEntryFinder(context: SyncContext): (ref: EntryRef) => string | undefined {
  const { builder, folder, resolution } = context;
  const list = (at: string) => readEach([at], (each) => builder.list(each)).found;

  function examine(kind: SyncedKind): Finder {
    if (isLenientKind(kind)) return examineLenient(context, kind);
    const [proper, names] = [topNameOf(kind) ?? '', list(folder)];
    const own = names.find((name) => name.toLowerCase() === proper);
    if (!own) {
      const stray = names.find(
        (name) => !SYNCED_KINDS.map(topNameOf).includes(name.toLowerCase()) && isNear(name, proper),
      );
      return () => stray && renameIt(path.join(folder, stray), proper);
    }
    const at = path.join(folder, own);
    const warning = resolution.diagnostics.find(
      ({ severity, code, source }) =>
        severity !== 'info' &&
        ['nothing_loaded', 'unknown_artifact', 'skill_file_name'].includes(code) &&
        isInside(source.path, at),
    );
    if (warning) return () => `${warning.source.path}: ${warning.message}`;
    if (kind === 'instructions') return () => undefined;
    if (kind === 'mcp-server') {
      const data = ifReadable(() => readJson(builder.readText(at) ?? ''));
      if (data === undefined) return () => `${at} is empty. To have no servers, write { "mcpServers": {} }.`;
      const misplaced = new Set(serverNamesIn(data));
      return (id) => (misplaced.has(id) ? `${at} has it, but not right under "mcpServers".` : undefined);
    }
    const read = new Set(resolution.scan.entries.flatMap(({ source }) => [source.path, path.dirname(source.path)]));
    const unread = list(at).filter((name) => !name.endsWith('~') && !read.has(path.join(at, name)));
    const byStem = new Map(unread.flatMap((name) => stemsOf(name).map((stem) => [stem, path.join(at, name)] as const)));
    return (id) => {
      const place = byStem.get(id);
      // A folder that holds nothing was emptied on purpose.
      const isLeft = place && (/\.\w+$/.test(place) || list(place).some((name) => !name.startsWith('.')));
      return isLeft ? `${place} is there, but gives no ${kind}. Fix it, or remove it.` : undefined;
    };
  }

  const finders = new Map<SyncedKind, Finder>();
  return ({ kind, id }) => {
    const find = finders.get(kind) ?? examine(kind);
    finders.set(kind, find);
    return find(id);
  };
}
