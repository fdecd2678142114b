// These functions find and write servers and presets in their files, whichever of the accepted layouts those have.

import type { Source } from '../../../shared/diagnostics.ts';
import type { WritableLayer } from '../../../shared/editing.ts';
import { DotdeckError } from '../../../shared/errors.ts';
import type { JsonKind } from '../../../shared/kinds.ts';
import { type JsonMember, parseJson, readJson } from '../../formats/json.ts';
import { editJson, type JsonEdit, setJsonValue } from '../../formats/json-edit.ts';
import { fold } from '../../formats/names.ts';
import { comparePositions, lastAtOrBefore } from '../../formats/positions.ts';
import { isMap, type KeyPath } from '../../formats/values.ts';
import { secretHoldersIn } from '../../protocol/checks/connection-values.ts';
import { isOnlyListed } from '../../protocol/dotagents/server-switches.ts';
import type { ResolvedEntry } from '../../protocol/entry.ts';
import { KIND_MODULES } from '../../protocol/kinds/index.ts';
import type { EntryEditor } from './entry-editor.ts';
import { newFileNames } from './entry-files.ts';

type Position = Pick<Source, 'line' | 'column'>;

/**
 * The returned function gives the keys that lead to the member at a position. It opens each object once, however often
 * it is asked.
 */
function pathsIn(root: JsonMember): (position: Position) => KeyPath | undefined {
  const opened = new Map<JsonMember, { members: JsonMember[]; byKey: Map<string, JsonMember[]> }>();
  function below(parent: JsonMember, position: Position): KeyPath | undefined {
    let own = opened.get(parent);
    if (!own) {
      const members = parent.members();
      own = { members, byKey: Map.groupBy(members, ({ key }) => key) };
      opened.set(parent, own);
    }
    const member = lastAtOrBefore(own.members, position, (each) => each);
    const rest = member && (comparePositions(member, position) === 0 ? [] : below(member, position));
    if (!member || !rest) return undefined;
    if (own.byKey.get(member.key)?.length !== 1)
      throw new DotdeckError('refused', `The key "${member.key}" appears twice in its file. Remove one first.`);
    return [Array.isArray(parent.value) ? Number(member.key) : member.key, ...rest];
  }
  return (position) => below(root, position);
}

const pathsByEditor = new WeakMap<EntryEditor, Map<string, ReturnType<typeof pathsIn> | undefined>>();

/** The keys lead to an entry in its file, as that file was resolved. */
export function jsonPathOf(editor: EntryEditor, { source }: Pick<ResolvedEntry, 'source'>): KeyPath {
  const byFile = pathsByEditor.get(editor) ?? new Map<string, ReturnType<typeof pathsIn> | undefined>();
  pathsByEditor.set(editor, byFile);
  if (!byFile.has(source.path)) {
    const root = parseJson(editor.resolvedText(source.path));
    byFile.set(source.path, root && pathsIn(root));
  }
  const at = byFile.get(source.path)?.(source);
  if (!at) throw new DotdeckError('stale', 'That entry is no longer there.');
  return at;
}

const valueIn = (data: unknown, at: KeyPath): unknown =>
  at.reduce((value, key) => (Object.hasOwn(Object(value), key) ? Object(value)[key] : undefined), data);

const valueAt = (text: string, at: KeyPath) => valueIn(readJson(text), at);

/** The result is an empty object when these keys lead to none. */
export function objectIn(data: unknown, at: KeyPath): object {
  const value = valueIn(data, at);
  return isMap(value) ? value : {};
}

export const objectAt = (text: string, at: KeyPath) => objectIn(readJson(text), at);

/** An object may spell a key in its own way, such as in another letter case. */
export const spellingIn = (holder: object, key: string) => Object.keys(holder).find((each) => fold(each) === fold(key));

function containerOf(editor: EntryEditor, kind: JsonKind, file: string, text: string): KeyPath {
  const sibling = editor.resolution.entries.findLast(
    (entry) => entry.kind === kind && entry.source.path === file && !isOnlyListed(entry),
  );
  if (sibling) return jsonPathOf(editor, sibling).slice(0, -1);
  const root = parseJson(text);
  const container = KIND_MODULES[kind].containerIn(root);
  return Array.isArray(container) ? container : ((root && pathsIn(root)(container)) ?? []);
}

/** The entry goes beside the others of its layer. `write` sets its value at the keys that it is given. */
export function addJsonEntry(
  editor: EntryEditor,
  layer: WritableLayer,
  { kind, spelling }: { kind: JsonKind; spelling: string },
  write: (text: string, at: KeyPath) => string,
): void {
  const file = editor.pathIn(layer, ...newFileNames(kind, spelling));
  editor.change(file, (text) => {
    const container = containerOf(editor, kind, file, text);
    const others = valueAt(text, container);
    if (kind === 'model-preset' && Array.isArray(others)) {
      const at = [...container, others.length];
      return setJsonValue(write(text, at), [...at, 'id'], spelling);
    }
    if (valueAt(text, [...container, spelling]) !== undefined)
      throw new DotdeckError('exists', `It already has a key "${spelling}".`);
    return write(text, [...container, spelling]);
  });
}

/** The edits turn the literal secrets of `entry`, which lies at these keys, into references. */
export function secretEdits(editor: EntryEditor, owner: string, entry: object, at: KeyPath): JsonEdit[] {
  return secretHoldersIn(entry).flatMap(({ holder, pathOf }) =>
    editor.secrets
      .rewrites(owner, holder)
      .map((rewrite) => ({ at: [...at, ...pathOf(rewrite.at)], value: rewrite.text })),
  );
}

export function referToSecrets(editor: EntryEditor, owner: string, text: string, at: KeyPath): string {
  return editJson(text, secretEdits(editor, owner, objectAt(text, at), at));
}
