// An off switch is meant for the user alone, so this file checks where it would be written, and says who else could get it.
import { DotdeckError } from '../../../shared/errors.ts';
import { gitIgnoreTest } from '../../fs/git-ignore.ts';
import { trackedNames } from '../../fs/git-index.ts';
import type { Inspection } from '../../inspection/inspect-tools.ts';
import { layerOf } from '../../inspection/views.ts';
import type { Resolution } from '../../protocol/resolve.ts';
import { relativeName } from '../../tools/load/folders.ts';
import type { ToolFix } from '../../tools/load/loader.ts';
import type { Plan } from '../plan/plan.ts';
import { planToolFix } from './plan-tool-fix.ts';

export function sharingNotes(realPath: string, inspection: Inspection): string[] {
  const { root, home } = inspection.examined;
  if (layerOf(realPath, inspection) !== 'workspace' || inspection.start.gitRoot !== root) return [];
  const name = relativeName(realPath, root);
  const tracked = trackedNames(root);
  if (!tracked) return [`Git's index cannot be read, so Dotdeck cannot tell whether ${name} is shared with others.`];
  // On some disks a file answers to any spelling.
  if (tracked.some((each) => each.toLowerCase() === name.toLowerCase()))
    return [`Git tracks ${name}, so a commit would share this change, and a pull could undo it.`];
  return gitIgnoreTest(root, home)(realPath)
    ? []
    : [`Git does not ignore ${name}, so a commit could share it. Add it to .git/info/exclude to keep it your own.`];
}

/** The user's own links, as in a home of dotfiles, are followed. A repository's could lead to a file that all share. */
export async function planOffSwitch(resolution: Resolution, inspection: Inspection, fix: ToolFix): Promise<Plan> {
  const realPath = inspection.files.realPath(fix.path);
  if (layerOf(fix.path, inspection) === 'workspace' && realPath !== fix.path)
    throw new DotdeckError(
      'path_escape',
      `A link in the repository leads ${fix.path} to ${realPath}, so Dotdeck does not write your own setting there.`,
    );
  const plan = await planToolFix(resolution, inspection, fix);
  return { ...plan, notes: [...plan.notes, ...sharingNotes(realPath, inspection)] };
}
