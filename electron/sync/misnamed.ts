// An entry can vanish because a key, a file or a folder is misnamed. That must not pass for its deletion.

import path from 'node:path';
import { topNameOf } from '../../shared/kinds.ts';
import { SYNCED_KINDS, type SyncedKind } from '../../shared/sync.ts';
import { readJson } from '../formats/json.ts';
import { normalizeId } from '../formats/names.ts';
import { suggestKey } from '../formats/typos.ts';
import { isMap } from '../formats/values.ts';
import { isInside } from '../fs/confinement.ts';
import { readEach } from '../tools/read/files.ts';
import type { SyncContext } from './context.ts';
import type { EntryRef } from './entries.ts';

const stemOf = (name: string) => normalizeId(name).replace(/^\./, '').replace(/\..*/, '');
/** The stems are the name itself, and what is left of it without each of its extensions. */
const stemsOf = (name: string) => [...`${name}.`.matchAll(/\./g)].map(({ index }) => normalizeId(name.slice(0, index)));

/** A key counts at any depth, if its value looks like a server. */
function serverNamesIn(data: unknown): string[] {
  if (Array.isArray(data)) return data.flatMap(serverNamesIn);
  return Object.entries(isMap(data) ? data : {}).flatMap(([key, value]) =>
    isMap(value) && ('command' in value || 'url' in value) ? normalizeId(key) : serverNamesIn(value),
  );
}

/** The returned function says, in a sentence, what may be hiding an entry that is not there. */
export function misnamedEntryFinder({
  builder,
  folder,
  resolution,
}: SyncContext): (ref: EntryRef) => string | undefined {
  const list = (at: string) => readEach([at], (each) => builder.list(each)).found;

  function examine(kind: SyncedKind): (id: string) => string | undefined {
    const [proper, names] = [topNameOf(kind) ?? '', list(folder)];
    const own = names.find((name) => name.toLowerCase() === proper);
    if (!own) {
      const isNear = (name: string) =>
        stemOf(name).startsWith(stemOf(proper)) || suggestKey(stemOf(name), [stemOf(proper)]);
      const stray = names.find((name) => !SYNCED_KINDS.map(topNameOf).includes(name.toLowerCase()) && isNear(name));
      return () => stray && `${path.join(folder, stray)} is not read. Name it ${proper}, or move it away.`;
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
      const [data] = readEach([at], () => [readJson(builder.readText(at) ?? '')]).found;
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

  const finders = new Map<SyncedKind, ReturnType<typeof examine>>();
  return ({ kind, id }) => {
    const find = finders.get(kind) ?? examine(kind);
    finders.set(kind, find);
    return find(id);
  };
}
