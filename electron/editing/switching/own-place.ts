// This file says whether an entry's own file is the place for its switch.
import path from 'node:path';
import { hasOwnFile } from '../../../shared/entry-rules.ts';
import { normalizeId } from '../../formats/names.ts';
import { isInside, isInsideAny } from '../../fs/confinement.ts';
import type { ResolvedEntry } from '../../protocol/entry.ts';
import { CLAUDE_SKILLS } from '../../tools/compatible-paths.ts';
import { installedSkillNames } from '../../tools/installed-skills.ts';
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

const installed = new WeakMap<SwitchContext, Record<'workspace' | 'global', Set<string>>>();

export function isInstalled({ kind, source }: ResolvedEntry, context: SwitchContext): boolean {
  if (kind !== 'skill' || source.layer === 'explicit') return false;
  const { inspection, resolution } = context;
  const names =
    installed.get(context) ?? installedSkillNames(inspection.files, inspection.start, resolution.config.workspace);
  installed.set(context, names);
  return names[source.layer].has(normalizeId(path.basename(path.dirname(source.path))));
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
  if (isInstalled(entry, context)) return 'The skills command installed it, and an update would undo an edit.';
  if (isInsideAny(real, realRootOf(context, 'global'))) return undefined;
  // A linked skill is often a clone of its own. Any other link is how a home of dotfiles is kept.
  const isOthers =
    entry.kind === 'skill' ? real !== entry.source.path : workspace !== null && isInside(real, workspace);
  return isOthers ? 'It is a link, and what that leads to stays as it is.' : undefined;
}
