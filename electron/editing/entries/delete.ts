import fs from 'node:fs';
import path from 'node:path';
import type { Source } from '../../../shared/diagnostics.ts';
import { DotdeckError } from '../../../shared/errors.ts';
import { isJsonKind } from '../../../shared/kinds.ts';
import type { ResolvedEntry } from '../../protocol/entry.ts';
import { PlanBuilder } from '../plan/plan-builder.ts';
import type { EntryEditor } from './entry-editor.ts';
import { assertOwnFile, ownPathOf } from './entry-files.ts';
import { removeFromJson } from './server-lists.ts';

/** The map holds the links that resolution met and those of other tools, each with the path that it leads to now. */
function knownLinks({ resolution: { scan }, toolLinks }: EntryEditor): Map<string, string> {
  const met = [...scan.disk.folders].flatMap(([folder, children]) =>
    children.flatMap((child) => (child.isSymbolicLink() ? path.join(folder, child.name) : [])),
  );
  const targets = new Map<string, string>();
  for (const link of [...met, ...toolLinks].filter((each) => fs.existsSync(each)))
    targets.set(PlanBuilder.locationOf(link), PlanBuilder.targetOf(link));
  return targets;
}

/** With `leavesSecrets`, the entries have been copied, and their files of secrets stay because no copy takes them. */
function removePaths(editor: EntryEditor, paths: readonly string[], leavesSecrets: boolean): void {
  const { builder } = editor;
  const links = knownLinks(editor);
  const gone = new Set<string>();
  for (const ownPath of paths) {
    const state = builder.state(ownPath);
    if (state.type === 'link') builder.notes.push(`${ownPath} is a link, so ${state.target} stays.`);
    else gone.add(PlanBuilder.targetOf(ownPath));
    if (leavesSecrets) builder.removeAllButSecrets(ownPath);
    else builder.remove(ownPath);
  }
  // A link may lead by way of another, so all are checked before any is removed.
  const dangling = [...links].filter(
    ([link, target]) => builder.isLink(link) && (gone.has(target) || !builder.exists(link)),
  );
  for (const [link] of dangling) {
    try {
      builder.remove(link);
      builder.notes.push(`The link ${link} is removed too, since it would lead to nothing.`);
    } catch (error) {
      if (!(error instanceof DotdeckError && error.code === 'path_escape')) throw error;
      builder.notes.push(`The link ${link} will lead to nothing. It lies outside what this action may touch.`);
    }
  }
}

/** `alsoAt` names other members of JSON files, which are removed in the same change, before their positions move. */
export function removeEntries(
  editor: EntryEditor,
  entries: readonly ResolvedEntry[],
  { leavesSecrets = false, alsoAt = [] }: { leavesSecrets?: boolean; alsoAt?: Source[] } = {},
): void {
  entries.forEach(assertOwnFile);
  const inJson = entries.filter(({ kind }) => isJsonKind(kind));
  // A name that stayed in its file's list would switch off the weaker server, or the next of that name.
  const listed = inJson.flatMap(({ source, switchedOffAt = [] }) =>
    switchedOffAt.filter(({ path }) => path === source.path),
  );
  removeFromJson(editor, [...inJson.map(({ source }) => source), ...listed, ...alsoAt]);
  const paths = entries.flatMap((entry) => (isJsonKind(entry.kind) ? [] : ownPathOf(editor, entry)));
  if (paths.length > 0) removePaths(editor, paths, leavesSecrets);
}
