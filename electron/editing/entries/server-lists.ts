// A server that DotAgents has switched off stands in a list of `mcp.json`, and is switched on by leaving that list.
import type { Source } from '../../../shared/diagnostics.ts';
import { editJson, setJsonValue } from '../../formats/json-edit.ts';
import type { KeyPath } from '../../formats/values.ts';
import type { ResolvedEntry } from '../../protocol/entry.ts';
import type { EntryEditor } from './entry-editor.ts';
import { jsonPathOf, objectAt, spellingIn } from './json-entries.ts';

/** Each file is changed once, since the items of a list are known by their old positions. */
export function removeFromJson(editor: EntryEditor, positions: readonly Source[]): void {
  for (const [file, own] of Map.groupBy(positions, ({ path }) => path)) {
    const paths = own.map((source) => jsonPathOf(editor, { source }));
    const removals = [...new Map(paths.map((at) => [JSON.stringify(at), { at }])).values()];
    editor.change(file, (text) => editJson(text, removals));
  }
}

/** The lists name these servers at the returned positions. */
export function listPositionsOf(editor: EntryEditor, entries: readonly ResolvedEntry[]): Source[] {
  const positions = entries.flatMap(({ source, switchedOffAt = [] }) => switchedOffAt.map((at) => ({ source, at })));
  if (positions.some(({ source, at }) => source.layer !== at.layer))
    editor.builder.notes.push(
      'The global list switches it off, so a server of that name is switched on in every workspace.',
    );
  return positions.map(({ at }) => at);
}

/** The copy of a server, at these keys, gets the limits that the lists in its old file put on it. */
export function withListedLimits(text: string, at: KeyPath, entry: ResolvedEntry): string {
  if (entry.kind !== 'mcp-server') return text;
  const copy = objectAt(text, at);
  const set = (into: string, key: string, value: unknown) =>
    setJsonValue(into, [...at, spellingIn(copy, key) ?? key], value);
  const { disabledTools = [] } = entry.fields;
  const limited = entry.hasListedTools ? set(text, 'disabledTools', disabledTools) : text;
  if (!entry.switchedOffAt) return limited;
  return set(spellingIn(copy, 'enabled') ? set(limited, 'enabled', false) : limited, 'disabled', true);
}
