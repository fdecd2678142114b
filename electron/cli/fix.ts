import path from 'node:path';
import type { Diagnostic } from '../../shared/diagnostics.ts';
import { DotdeckError } from '../../shared/errors.ts';
import { ConfigError } from '../config/config.ts';
import { loadConfig } from '../config/load.ts';
import { chooseFixes } from '../editing/fixes/choose-fixes.ts';
import { planFixes } from '../editing/fixes/plan-fixes.ts';
import { PlanBuilder } from '../editing/plan/plan-builder.ts';
import { withEffects } from '../editing/preview/preview.ts';
import { expandPath } from '../fs/paths.ts';
import { type Resolution, resolveOnce } from '../protocol/resolve.ts';
import { referenceLookUp } from '../secrets/look-up-variables.ts';
import type { CheckOptions } from './check.ts';
import { toLoadOptions } from './common-options.ts';
import { resolveForPlan, runPlan, writePlan } from './plan.ts';
import { note } from './terminal.ts';

/** The fixable problems at a place that is written as `check` prints it. */
function problemsAt(place: string, { diagnostics, config }: Resolution): Diagnostic[] {
  const [, name, line, column] = /^(.+?):(\d+)(?::(\d+))?:?$/.exec(place) ?? [];
  if (!name) throw new ConfigError('--only takes FILE:LINE or FILE:LINE:COLUMN, as "dotdeck check" prints it.');
  const file = PlanBuilder.targetOf(path.resolve(expandPath(name, process.cwd(), config.userHome)));
  const found = diagnostics.filter(
    ({ fix, source }) =>
      fix &&
      source.line === Number(line) &&
      (!column || source.column === Number(column)) &&
      PlanBuilder.targetOf(source.path) === file,
  );
  if (found.length > 0) return found;
  throw new DotdeckError('not_found', `No problem at ${place} has a fix. Run "dotdeck check" for today's places.`);
}

/** Makes the fixes as one plan, and resolves again. With `--json` only notes are printed: the diagnostics follow. */
export async function fix(options: CheckOptions): Promise<Resolution> {
  const resolution = await resolveForPlan(options);
  const { config, diagnostics } = resolution;
  const chosen =
    options.only?.flatMap((place) => problemsAt(place, resolution)) ??
    (await chooseFixes(config, diagnostics, options)).together;
  const lookUp = chosen.some(({ code }) => code === 'literal_secret') ? await referenceLookUp(config.home) : undefined;
  const plan = await planFixes(resolution, chosen, lookUp, { sparesIgnored: false });
  const baseline = { resolution, overrides: toLoadOptions(options) };
  if (!options.json) runPlan(await withEffects(plan, baseline), options, config, 'pass --fix and leave out --dry-run');
  else if (!options.dryRun) {
    writePlan(plan, options, config);
    for (const text of plan.notes) note(text);
  }
  return resolveOnce(await loadConfig(toLoadOptions(options)));
}
