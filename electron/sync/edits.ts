// The syncers of all kinds share these ways to put a change into the plan.
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { quote } from '../base/diagnostics.ts';
import { toPlainText } from '../formats/line-endings.ts';
import { isMap } from '../formats/values.ts';
import { UntranslatableError } from '../tools/formats/errors.ts';
import { valueAt } from '../tools/formats/keys.ts';
import type { SyncContext } from './context.ts';

/** An edit sets the value at a path in JSON or TOML. With no value, it removes what is there. */
export interface KeyEdit {
  at: string[];
  value?: unknown;
}

/** The edits make `current`, the map at `at`, agree with `wanted` in that map's keys and in `managed`. Other keys stay. */
export function editsFor(current: unknown, at: string[], wanted: object, managed: Iterable<string>): KeyEdit[] {
  if (!isMap(current)) return [{ at, value: wanted }];
  return [...new Set([...Object.keys(wanted), ...managed])].flatMap((key) => {
    const [before, after] = [valueAt(current, [key]), valueAt(wanted, [key])];
    if (isDeepStrictEqual(before, after)) return [];
    return isMap(before) && isMap(after)
      ? editsFor(before, [...at, key], after, Object.keys(before))
      : [{ at: [...at, key], value: after }];
  });
}

/** `change` sees a plain text, and the file keeps its byte order mark and line endings. */
export function editText({ builder }: SyncContext, file: string, change: (text: string) => string): void {
  const before = builder.readText(file) ?? '';
  const mark = before.startsWith('\ufeff') ? '\ufeff' : '';
  // Mixed endings are left as they are.
  const isCrlf = before.includes('\r\n') && !/(?<!\r)\n/.test(before);
  const after = change(isCrlf ? toPlainText(before) : before.slice(mark.length));
  builder.writeText(file, mark + (isCrlf ? after.replaceAll('\n', '\r\n') : after));
}

/** The result is the path of this name in the `.agents` folder, in whatever letter case it was saved. */
export function inAgentsFolder({ builder, folder }: SyncContext, name: string): string {
  return path.join(folder, builder.list(folder).find((each) => each.toLowerCase() === name) ?? name);
}

/** A name from a file, or from the user, is checked before it becomes a folder's. */
export function assertFileName(name: string): void {
  if (/^\.|^\s*$|[/\\\p{Cc}]/u.test(name) || Buffer.byteLength(name) > 240)
    throw new UntranslatableError(
      `${quote(name)} cannot name a folder: it is too long, starts with a dot or holds a slash.`,
    );
}
