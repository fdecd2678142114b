import { SYNCED_KINDS, type SyncedKind } from '../../shared/sync.ts';
import { splitFrontMatter } from '../formats/front-matter.ts';
import { toPlainText } from '../formats/line-endings.ts';
import { isInside } from '../fs/confinement.ts';
import { fingerprintOf } from '../protocol/fingerprint.ts';
import { ifReadable } from '../tools/read/files.ts';
import type { CodingTool } from '../tools/tool.ts';
import type { SyncContext } from './context.ts';
import { keyOf, nameOf, type SyncedEntry } from './entries.ts';
import type { Copy } from './kinds/kind-syncer.ts';
import { misnamedEntryFinder } from './misnamed.ts';
import { createStatus, type EntryStatus, type SyncStatus, withAcceptance } from './status.ts';
import type { Syncers } from './syncers.ts';

/** The fingerprint is of a Markdown copy's front matter, less the two lines that an export often changes. */
export function ownKeysOf({ builder }: SyncContext, { path: file, hasAdditions }: Copy): string | undefined {
  if (!/\.mdc?$/.test(file) || !hasAdditions?.()) return undefined;
  const block = ifReadable(() => splitFrontMatter(toPlainText(builder.readText(file) ?? '')).block);
  return block ? fingerprintOf(block.replace(/^(?:description|argument-hint):.*\n?/gm, '').trim()) : undefined;
}

/**
 * The result is undefined for a copy that Dotdeck did not write, which stays. Keys such as `model` that a copy had when
 * it was imported go with an entry that is gone, but not with one that may be switched on again.
 */
export function removal(
  context: SyncContext,
  kind: SyncedKind,
  copy: Copy,
  why: string,
  isGone = false,
): SyncStatus | undefined {
  const { records } = context;
  const location = { kind, id: copy.id, path: copy.path };
  if (!records.has(location)) return undefined;
  const isUnedited = records.matches(location, copy.fingerprint());
  const isAsExported =
    isUnedited && (!copy.hasAdditions?.() || (isGone && records.hadKeys(location, ownKeysOf(context, copy))));
  const addToPlan = () => {
    copy.remove();
    context.records.record(location, undefined);
  };
  const what = isAsExported
    ? 'An export removes the copy that Dotdeck wrote.'
    : `Its copy ${isUnedited ? 'was edited, or has more than Dotdeck wrote' : 'was edited since the export'}, and overwriting removes it.`;
  return createStatus('drifted', `${why} ${what}`, {
    path: copy.path,
    addToPlan,
    needsConfirmation: !isAsExported,
    isRemoval: true,
    changedIn: isAsExported ? 'agents' : 'both',
  });
}

/** A diff shows that a copy goes but not why, so a note is added for one whose entry is still in use. */
export function removalWithNote(
  context: SyncContext,
  tool: CodingTool,
  entry: SyncedEntry,
  copy: Copy,
  why: string,
): SyncStatus | undefined {
  const removed = removal(context, entry.kind, copy, why);
  const addToPlan = () => {
    removed?.addToPlan?.();
    context.builder.notes.push(`${tool.name}, ${nameOf(entry)}: its copy is removed. ${why}`);
  };
  return removed && { ...removed, addToPlan };
}

/** A file that did not load hides its entries, which must not pass for deleted. */
export function loadErrorsOf({ resolution, scope, folder }: SyncContext) {
  const hiding = ['parse_error', 'io_error', 'limit_exceeded', 'path_escape', 'not_regular_file', 'invalid_value'];
  return resolution.diagnostics.filter(
    ({ severity, code, source }) =>
      severity === 'error' &&
      source.layer === scope &&
      hiding.includes(code) &&
      isInside(source.path, folder) &&
      !/^(?:tasks|memories|knowledge|models\.json|system-prompt\.md)/i.test(source.path.slice(folder.length + 1)),
  );
}

/** A leftover is a copy that Dotdeck wrote, of an entry that is gone. */
export function leftoversOf(context: SyncContext, tool: CodingTool, syncers: Syncers): EntryStatus[] {
  const root = context.resolution.scan.roots.find(({ layer }) => layer === context.scope);
  if (root?.state !== 'read' || loadErrorsOf(context).length > 0) return [];
  const present = new Set(context.entries.map(keyOf));
  // A skill's link has its folder's name, which need not be its ID.
  const links = new Set(
    context.entries.flatMap((entry) => (entry.kind === 'skill' ? [entry.source.path.split(/[/\\]/).at(-2)] : [])),
  );
  const findMisnamed = misnamedEntryFinder(context);
  return SYNCED_KINDS.flatMap((kind) =>
    syncers[kind].copies.flatMap((copy) => {
      const { id, spelling } = copy;
      const isPresent = present.has(keyOf({ kind, id })) || (kind === 'skill' && links.has(spelling));
      // A file's own text is recorded once it is imported, and never was an entry.
      const isOwnText = kind === 'instructions' && id !== kind;
      const removed =
        isPresent || isOwnText ? undefined : removal(context, kind, copy, 'It is no longer in .agents.', true);
      if (!removed) return [];
      const cause = findMisnamed({ kind, id });
      const refusal = cause && `The ${nameOf({ kind, id, spelling })} seems gone, perhaps by mistake. ${cause}`;
      const status = refusal ? createStatus('unreadable', refusal, { path: copy.path }) : removed;
      return [{ kind, id, spelling, status: withAcceptance(status, context, tool, { kind, id }) }];
    }),
  );
}
