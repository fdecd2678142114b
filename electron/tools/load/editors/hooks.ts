// Both editors run the hooks in files of their own, and can run those in Claude Code's settings.
import { asJsonWithComments } from '../documents.ts';
import type { Verdict } from '../loader.ts';
import { keysAt } from '../values.ts';
import type { Context, Origin } from './context.ts';

export const isClaudeSettings = (file: string) => /[/\\]\.claude[/\\]settings(\.local)?\.json$/.test(file);

/** `judge` gives the state of a JSON file that parses. */
export function addSettings(context: Context, origin: Origin, file: string, judge: (data: unknown) => Verdict): void {
  if (!context.takes(file)) return;
  const name = { kind: 'settings', id: context.shown(file), path: file } as const;
  const { value, failure } = context.files.parse(file, asJsonWithComments, origin.namedIn);
  if (failure) {
    context.addFailed(origin, name, failure);
    return;
  }
  const entry = { ...name, ...judge(value.data) };
  // A switch makes no difference to a file that has nothing for the editor.
  context.addFrom(entry.state === 'ignored' ? { plugin: origin.plugin } : origin, entry);
}

export function hooksVerdict({ editor }: Context, file: string, data: unknown, reason: string): Verdict {
  if (keysAt(data, ['hooks']).length > 0) return { state: 'loaded', reason };
  return isClaudeSettings(file)
    ? { state: 'ignored', reason: `${editor} would take hooks from this file, which has none.` }
    : { state: 'loaded', reason: `${editor} reads this file, which has nothing under "hooks".` };
}
