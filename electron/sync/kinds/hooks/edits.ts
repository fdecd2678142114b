// Handlers are added to one of a tool's files here, changed in it and removed. All else in the file stays as it is.
import { isDeepStrictEqual } from 'node:util';
import { readJson } from '../../../formats/json.ts';
import { editJson, type JsonEdit } from '../../../formats/json-edit.ts';
import { isMap, type KeyPath } from '../../../formats/values.ts';
import { UntranslatableError } from '../../../tools/formats/errors.ts';
import { type HookFormat, LABELS } from '../../../tools/formats/hook-formats.ts';
import { omit, valueAt } from '../../../tools/formats/keys.ts';
import { managedKeysOf, type ToolHandler } from '../../../tools/formats/translate-hook.ts';
import { inFile } from '../../../tools/read/files.ts';
import type { SyncContext } from '../../context.ts';
import type { FoundHandler } from './groups.ts';

export interface Addition {
  written: ToolHandler;
  /** The new handler is a later version of this one. It gets that one's other keys, and its place where it can. */
  replaced?: FoundHandler;
}

function keysOf(format: HookFormat, { written, replaced }: Addition): Record<string, unknown> {
  const managed = managedKeysOf(format).filter((key) => !(replaced?.hasOwnLabel && LABELS.includes(key)));
  return { ...written.keys, ...omit(replaced?.keys ?? {}, [...managed, ...Object.keys(written.keys)]) };
}

/** The edits remove these places, or the highest list, group or map that holds nothing else and is not `kept`. */
function removalsIn(value: unknown, at: KeyPath, gone: ReadonlySet<string>, kept: ReadonlySet<string>): JsonEdit[] {
  if (gone.has(JSON.stringify(at))) return [{ at }];
  const children: [string | number, unknown][] = Array.isArray(value)
    ? [...value.entries()]
    : Object.entries(isMap(value) ? value : {}).filter(([key]) => at.length === 1 || key === 'hooks');
  const edits = children.flatMap(([key, child]) => removalsIn(child, [...at, key], gone, kept));
  const removed = edits.filter((edit) => edit.at.length === at.length + 1);
  return removed.length > 0 && removed.length === children.length && !kept.has(JSON.stringify(at)) ? [{ at }] : edits;
}

function editsOf(
  format: HookFormat,
  data: unknown,
  removed: readonly FoundHandler[],
  added: readonly Addition[],
): JsonEdit[] {
  const gone = new Set(removed);
  const edits: JsonEdit[] = [];
  const appended = added.filter((addition) => {
    const { written, replaced } = addition;
    const isSameTime = replaced?.event === written.event && replaced.matcher === written.matcher;
    if (!isSameTime || replaced.fault || !gone.delete(replaced)) return true;
    const keys = keysOf(format, addition);
    for (const key of Object.keys({ ...replaced.keys, ...keys }))
      if (!isDeepStrictEqual(replaced.keys[key], keys[key]))
        edits.push({ at: [...replaced.at, key], value: keys[key] });
    return false;
  });
  if (appended.length > 0 && format.isFlat && valueAt(data, ['version']) === undefined)
    edits.push({ at: ['version'], value: 1 });
  const events = valueAt(data, ['hooks']);
  if (appended.length > 0 && !isMap(events)) edits.push({ at: ['hooks'], value: {} });
  const kept = new Set<string>();
  for (const [event, additions] of Map.groupBy(appended, ({ written }) => written.event)) {
    const items = additions.map((addition) => {
      const [{ matcher }, keys] = [addition.written, keysOf(format, addition)];
      return { ...(matcher && { matcher }), ...(format.isFlat ? keys : { hooks: [keys] }) };
    });
    const list = valueAt(events, [event]);
    const at = ['hooks', event];
    if (Array.isArray(list)) edits.push(...items.map((value, index) => ({ at: [...at, list.length + index], value })));
    else if (list === undefined || list === null) edits.push({ at, value: items });
    else throw new UntranslatableError(`"hooks.${event}" must be a list.`);
    kept.add(JSON.stringify(at)).add(JSON.stringify(['hooks']));
  }
  const places = new Set([...gone].map(({ at }) => JSON.stringify(at)));
  return [...removalsIn(events, ['hooks'], places, kept), ...edits];
}

export function editHookFile(
  { builder }: SyncContext,
  format: HookFormat,
  file: string,
  { removed, added }: { removed: readonly FoundHandler[]; added: readonly Addition[] },
): void {
  if (removed.length + added.length === 0) return;
  const before = builder.readText(file) ?? '';
  const text = inFile(file, () => editJson(before, editsOf(format, readJson(before), removed, added)));
  // The text is tested, and not its value, so that a file with a comment stays.
  if (/^\{(?:"version":1,?)?\}$/.test(text.replace(/\s/g, '')) && !builder.isLink(file)) builder.remove(file);
  else builder.writeText(file, text);
}
