// Both editors run the hooks in files of their own, and can run those in Claude Code's settings.
import { isMap } from '../../../formats/values.ts';
import { valueAt } from '../../formats/keys.ts';
import { asJsonWithComments } from '../documents.ts';
import type { Origin, Search, Verdict } from './search.ts';

export const isClaudeSettings = (file: string) => /[/\\]\.claude[/\\]settings(\.local)?\.json$/.test(file);

/** `judge` gives the state of a JSON file that parses. */
export function addSettings(search: Search, origin: Origin, file: string, judge: (data: unknown) => Verdict): void {
  if (!search.takes(file)) return;
  const name = { kind: 'settings', id: search.shown(file), path: file } as const;
  const { value, failure } = search.files.parse(file, asJsonWithComments, origin.namedIn);
  if (failure) {
    search.addFailed(origin, name, failure);
    return;
  }
  const entry = { ...name, ...judge(value.data) };
  // A switch makes no difference to a file that has nothing for the editor.
  search.addFrom(entry.state === 'ignored' ? { plugin: origin.plugin } : origin, entry);
}

export function hooksVerdict({ editor }: Search, file: string, data: unknown, reason: string): Verdict {
  const hooks = valueAt(data, ['hooks']);
  if (isMap(hooks) && Object.keys(hooks).length > 0) return { state: 'loaded', reason };
  return isClaudeSettings(file)
    ? { state: 'ignored', reason: `${editor} would take hooks from this file, which has none.` }
    : { state: 'loaded', reason: `${editor} reads this file, which has nothing under "hooks".` };
}
