// A review says what a plan's skills hold, cost and run, before anything is written. The real loaders, audit and checks
// are asked about the disk as the plan would leave it, and for an update also about the disk as it is.
import type { WritableLayer } from '../../shared/editing.ts';
import type { SkillFindings } from '../../shared/skill-review.ts';
import { prepareToCount } from '../cost/counter.ts';
import type { Step } from '../editing/plan/plan.ts';
import type { SyncInput } from '../sync/context.ts';
import { auditOf, runsOf } from './review/audit.ts';
import { cautionsOf } from './review/cautions.ts';
import { checkOf, diagnosticsOf, inspect } from './review/check.ts';
import { type ChangedSkill, filesOf, gapsOf } from './review/files.ts';
import { type Side, sidesOf } from './review/sides.ts';
import { tokensOf } from './review/tokens.ts';

async function examine(side: Side) {
  const inspection = await inspect(side);
  const auditing = auditOf(side);
  // The tokenizer's thread gets its texts first, and counts while the rest is done.
  const [tokens, audit, diagnostics] = await Promise.all([
    tokensOf(side, inspection, () => auditing.then((each) => each.inspection)),
    auditing,
    checkOf(side, inspection),
  ]);
  return { audit, tokens, diagnostics };
}

/** `steps` are the whole plan's. The result has the order of the skills. */
export async function findingsOf(
  input: SyncInput,
  layer: WritableLayer,
  steps: readonly Step[],
  skills: readonly ChangedSkill[],
): Promise<SkillFindings[]> {
  if (skills.length === 0) return [];
  prepareToCount();
  const sides = await sidesOf(input, layer, steps, skills);
  const [after, before, cautions] = await Promise.all([
    examine(sides.after),
    sides.before && examine(sides.before),
    cautionsOf(sides.after, skills),
  ]);
  return skills.map((skill, index) => {
    const was = skill.before ? before : undefined;
    const files = filesOf(skill);
    return {
      files,
      tokens: { before: was?.tokens.get(skill.path) ?? null, after: after.tokens.get(skill.path) ?? null },
      runs: runsOf(skill.path, after.audit, was?.audit),
      cautions: cautions[index] ?? [],
      diagnostics: diagnosticsOf(skill.path, after.diagnostics, was?.diagnostics),
      gaps: gapsOf(files, skill.after),
    };
  });
}
