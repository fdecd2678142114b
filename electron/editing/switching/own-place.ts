// This file says whether an entry's own file is the place for its switch.
import path from 'node:path';
import type { WritableLayer } from '../../../shared/editing.ts';
import { hasOwnFile } from '../../../shared/entry-rules.ts';
import { memoize } from '../../base/collections.ts';
import { normalizeId } from '../../formats/names.ts';
import { isInside, isInsideAny } from '../../fs/confinement.ts';
import type { ResolvedEntry } from '../../protocol/entry.ts';
import { CLAUDE_SKILLS } from '../../tools/compatible-paths.ts';
import { ifReadable } from '../../tools/read/files.ts';
import { type LockedSkill, lockPlaceOf, parseSkillsLock } from '../../tools/skills-lock.ts';
import { PlanBuilder } from '../plan/plan-builder.ts';
import type { SwitchContext } from './context.ts';

const realRootOf = ({ resolution }: SwitchContext, layer: string) =>
  resolution.scan.roots.flatMap((root) => (root.layer === layer && root.realPath) || []);

/** Dotdeck reads Claude Code's skills too, but they are that tool's files. */
export function isAnotherTools({ kind, source, realPath }: ResolvedEntry, context: SwitchContext): boolean {
  const { workspace, protocol } = context.resolution.config;
  const folders = [workspace, protocol.globalHome].flatMap((top) => (top ? path.join(top, CLAUDE_SKILLS) : []));
  const roots = [...realRootOf(context, 'workspace'), ...realRootOf(context, 'global')];
  return kind === 'skill' && isInsideAny(source.path, folders) && !isInsideAny(realPath, roots);
}

const installed = new WeakMap<SwitchContext, (layer: WritableLayer) => LockedSkill[]>();

/** A lock that cannot be read names nothing, as for the `skills` command. */
function lockedIn(layer: WritableLayer, { inspection, resolution, lookUp }: SwitchContext): LockedSkill[] {
  const place = lockPlaceOf(resolution.config, layer, lookUp);
  return (place && ifReadable(() => parseSkillsLock(place, inspection.files.read(place.file).value ?? null))) ?? [];
}

/** The `skills` command replaces a skill whole when it updates it, whichever program installed it. */
export function isInstalled({ kind, source }: ResolvedEntry, context: SwitchContext): boolean {
  if (kind !== 'skill' || source.layer === 'explicit') return false;
  const skillsOf = installed.get(context) ?? memoize((layer: WritableLayer) => lockedIn(layer, context));
  installed.set(context, skillsOf);
  const name = normalizeId(path.basename(path.dirname(source.path)));
  return skillsOf(source.layer).some(({ folderName }) => folderName === name);
}

/** The sentence says why the entry's file is not edited. The entry must be of the order's scope. */
export function whyNotEdited(entry: ResolvedEntry, context: SwitchContext): string | undefined {
  const { workspace } = context.resolution.config;
  if (isAnotherTools(entry, context)) return "It is another tool's file, which stays as it is.";
  if (!hasOwnFile(entry)) return 'It is part of the configuration.';
  if (entry.source.layer === 'explicit')
    return 'It lies in a folder that the configuration names, which stays as it is.';
  const real = PlanBuilder.targetOf(entry.source.path);
  if (entry.source.layer === 'workspace')
    return isInsideAny(real, [workspace ?? [], realRootOf(context, 'workspace')].flat())
      ? undefined
      : 'It is a link out of the workspace, and what that leads to stays as it is.';
  if (isInstalled(entry, context))
    return 'It is installed from a source, and an update by the skills command would undo an edit.';
  if (isInsideAny(real, realRootOf(context, 'global'))) return undefined;
  // A linked skill is often a clone of its own. Any other link is how a home of dotfiles is kept.
  const isOthers =
    entry.kind === 'skill' ? real !== entry.source.path : workspace !== null && isInside(real, workspace);
  return isOthers ? 'It is a link, and what that leads to stays as it is.' : undefined;
}
