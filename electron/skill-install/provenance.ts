// A lock may have come with a clone, so a plan says where the files that it names may not be what they seem.
import { fileURLToPath } from 'node:url';
import { PlanBuilder } from '../editing/plan/plan-builder.ts';
import { isInside } from '../fs/confinement.ts';
import type { SkillContext } from './context.ts';
import { type Examined, isLockedVersion } from './installed.ts';
import { readOriginal } from './originals.ts';
import type { SkillVersion } from './put.ts';
import { type Address, type Sources, shownSource } from './source/index.ts';

function folderOnThisMachine({ type, url }: Address): string | undefined {
  if (type !== 'local' && !/^file:/i.test(url)) return undefined;
  try {
    return PlanBuilder.targetOf(type === 'local' ? url : fileURLToPath(url));
  } catch {
    return url;
  }
}

export async function noteProvenance(
  context: SkillContext,
  skill: Examined,
  { address, fetched }: Pick<SkillVersion, 'address' | 'fetched'>,
  sources: Sources,
): Promise<void> {
  const { layer, lockFolder, builder } = context;
  builder.notes.push(...(await sources.doubtsAbout(address, fetched.commit)));
  const folder = layer === 'workspace' ? folderOnThisMachine(address) : undefined;
  if (!folder || isInside(folder, PlanBuilder.targetOf(lockFolder))) return;
  // Whoever wrote the hash had the files already, and a skill that was installed here before is no surprise.
  if (isLockedVersion(skill.entry, fetched) || readOriginal(context, skill.path)) return;
  builder.notes.push(
    shownSource(
      `The lock has files copied from ${folder}, which is on this machine and outside the workspace. See that none is private before you commit them.`,
    ),
  );
}
