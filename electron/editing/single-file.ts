// The text editor and Settings each change one named file, and only if it is as they read it.
import { hash } from 'node:crypto';
import { changedMeanwhile } from './plan/file-state.ts';
import { PlanBuilder } from './plan/plan-builder.ts';

/** The revision is null when there is no file. */
export const revisionOf = (saved: string | null) => (saved === null ? null : hash('sha256', saved));

/** The builder may touch this file alone, wherever its links lead. The caller has vouched for that. */
export function builderForFile(file: string, workspace: string | null): PlanBuilder {
  const realPath = PlanBuilder.targetOf(file);
  return new PlanBuilder({ roots: [realPath], agentsFolders: [], workspace });
}

/** The read is refused unless the saved file is still at `revision`. */
export function readAtRevision(builder: PlanBuilder, file: string, revision: string | null): string | null {
  const saved = builder.readText(file);
  if (revisionOf(saved) !== revision) throw changedMeanwhile(file);
  return saved;
}
