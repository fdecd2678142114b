// Edits of one named file: the text editor's, and the settings'.
import { hash } from 'node:crypto';
import { changedMeanwhile } from './plan/file-state.ts';
import { PlanBuilder } from './plan/plan-builder.ts';

/** Null when there is no file. */
export const revisionOf = (saved: string | null) => (saved === null ? null : hash('sha256', saved));

/** A builder that may touch this file alone, wherever its links lead. The caller has vouched for that. */
export function builderForFile(file: string, workspace: string | null): PlanBuilder {
  const realPath = PlanBuilder.targetOf(file);
  return new PlanBuilder({ roots: [realPath], agentsFolders: [], workspace });
}

/** The file as saved. Refused unless it is still at `revision`. */
export function readAtRevision(builder: PlanBuilder, file: string, revision: string | null): string | null {
  const saved = builder.readText(file);
  if (revisionOf(saved) !== revision) throw changedMeanwhile(file);
  return saved;
}
