// The locks of installed skills stay true when a skill is deleted, moved or overridden.
import path from 'node:path';
import type { WritableLayer } from '../../../shared/editing.ts';
import { DotdeckError } from '../../../shared/errors.ts';
import { quote } from '../../base/diagnostics.ts';
import type { ResolvedEntry } from '../../protocol/entry.ts';
import { CLAUDE_SKILLS } from '../../tools/compatible-paths.ts';
import { ifReadable } from '../../tools/read/files.ts';
import { type LockedSkill, lockPlaceOf, pinOf } from '../../tools/skills-lock.ts';
import { bytesOf, readState } from '../plan/file-state.ts';
import { SkillLock } from '../skill-lock.ts';
import { originalFileOf } from '../skill-originals.ts';
import type { EntryEditor } from './entry-editor.ts';

const folderNameOf = ({ source }: ResolvedEntry) => path.basename(path.dirname(source.path));

const originalOf = ({ resolution }: EntryEditor, { source }: ResolvedEntry, layer: WritableLayer) =>
  originalFileOf(resolution.config, layer, path.dirname(source.path));

function lockOf({ builder, resolution, lookUp }: EntryEditor, layer: WritableLayer): SkillLock {
  const place = lockPlaceOf(resolution.config, layer, lookUp);
  if (!place) throw new DotdeckError('refused', 'No workspace is open.');
  return new SkillLock(builder, place);
}

const namedIn = (lock: SkillLock | undefined, entry: ResolvedEntry) =>
  lock?.skills.filter(({ folderName }) => entry.kind === 'skill' && folderName === folderNameOf(entry)) ?? [];

/** The `skills` command may also have copied a skill into Claude Code's folder alone. */
function wasInstalledCopy({ builder, resolution: { scan, config } }: EntryEditor, entry: ResolvedEntry): boolean {
  const { layer, path: file } = entry.source;
  const top = layer === 'global' ? config.protocol.globalHome : config.workspace;
  const own = path.join(scan.roots.find((root) => root.layer === layer)?.path ?? '', 'skills');
  const isInPlace = [own, top && path.join(top, CLAUDE_SKILLS)].includes(path.dirname(path.dirname(file)));
  return isInPlace && !builder.exists(path.join(own, folderNameOf(entry), path.basename(file)));
}

/** The plan has removed the entries' files. The result is what the lock said of them, and no longer says. */
function forgetIn(editor: EntryEditor, layer: WritableLayer, entries: readonly ResolvedEntry[]): LockedSkill[] {
  const { notes } = editor.builder;
  const skills = entries.filter(
    (entry) => entry.kind === 'skill' && entry.source.layer === layer && wasInstalledCopy(editor, entry),
  );
  if (skills.length === 0) return [];
  let lock: SkillLock;
  try {
    lock = lockOf(editor, layer);
  } catch (error) {
    if (!(error instanceof DotdeckError)) throw error;
    notes.push(`The lock of installed skills is left as it is, and may still name the skill. ${error.message}`);
    return [];
  }
  const named = skills.flatMap((entry) => namedIn(lock, entry));
  for (const { name, isForeign } of named)
    if (isForeign) notes.push(`${lock.place.file} still names ${quote(name)}, since another program wrote that entry.`);
    else lock.set(name, null);
  lock.save();
  for (const entry of skills) editor.builder.writePrivate(originalOf(editor, entry, layer), null);
  return named.filter(({ isForeign }) => !isForeign);
}

export function forgetDeleted(editor: EntryEditor, entries: readonly ResolvedEntry[]): void {
  for (const layer of ['workspace', 'global'] as const) forgetIn(editor, layer, entries);
}

/** A copy would otherwise pass for the lock's skill, with edits. */
export function assertNotLocked(editor: EntryEditor, entry: ResolvedEntry, layer: WritableLayer): void {
  const lock = entry.kind === 'skill' ? ifReadable(() => lockOf(editor, layer)) : undefined;
  const [locked] = namedIn(lock, entry);
  if (lock && locked)
    throw new DotdeckError(
      'exists',
      `${lock.place.file} names a skill ${quote(locked.name)}, which is not installed. Install or remove that first.`,
    );
}

/** An override is the workspace's own from now on, since a source of the user's may be private. */
export function noteOverride(editor: EntryEditor, entry: ResolvedEntry): void {
  const lock = entry.kind === 'skill' ? ifReadable(() => lockOf(editor, 'global')) : undefined;
  if (namedIn(lock, entry).length > 0)
    editor.builder.notes.push('The copy is in no lock, so an update reaches only the global skill.');
}

/** The skill's entry and its original go with it, so that it is still updated. */
export function moveLockEntry(editor: EntryEditor, entry: ResolvedEntry): void {
  const [moved] = forgetIn(editor, 'workspace', [entry]);
  if (!moved || moved.whyUnmanaged) return;
  const [from, to] = [lockOf(editor, 'workspace'), lockOf(editor, 'global')];
  to.set(moved.name, pinOf(from.place, moved.entry));
  to.save();
  const { config } = editor.resolution;
  const original = ifReadable(() => readState(originalOf(editor, entry, 'workspace')));
  const root = editor.resolution.scan.roots.find(({ layer }) => layer === 'global');
  if (root && original?.type === 'file')
    editor.builder.writePrivate(
      originalFileOf(config, 'global', path.join(root.path, 'skills', moved.folderName)),
      bytesOf(original),
    );
}
