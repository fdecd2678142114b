import { existsSync } from 'node:fs';
import { ConfigError } from '../config/config.ts';
import { loadConfig } from '../config/load.ts';
import type { FilePosition } from '../editing/fixes/plan-fixes.ts';
import { expandPath, userHomeOf } from '../fs/paths.ts';
import { type Resolution, resolveOnce } from '../protocol/resolve.ts';
import { shownRootOf } from './check-report.ts';
import { toLoadOptions } from './common-options.ts';
import { baselineFor, editing, type PlanOptions, showAndApply } from './plan.ts';
import { note } from './terminal.ts';

export interface FixOptions extends PlanOptions {
  global?: boolean;
  only?: string[];
}

/** A name starts at the repository's root, as `check` prints it, or else at the current folder. */
function parsePosition(written: string, root: string): FilePosition {
  const [, name, line, column] = /^(.+?):(\d+)(?::(\d+))?:?$/.exec(written) ?? [];
  if (!name) throw new ConfigError('--only takes FILE:LINE or FILE:LINE:COLUMN, as "dotdeck check" prints it.');
  const from = (folder: string) => expandPath(name, folder, userHomeOf(process.env));
  const file = from(existsSync(from(root)) ? root : process.cwd());
  return { written, file, line: Number(line), column: column ? Number(column) : undefined };
}

/**
 * The fixes are made as one plan, and the files are resolved again. With `--json` only notes are printed, as the
 * diagnostics follow.
 */
export async function fix(options: FixOptions): Promise<Resolution> {
  const baseline = await baselineFor(options);
  const root = baseline.resolution ? shownRootOf(baseline.resolution.config) : process.cwd();
  const selection = { global: options.global, only: options.only?.map((each) => parsePosition(each, root)) };
  if (options.json && !options.dryRun) {
    for (const text of await editing.applyFixes(baseline, selection, { create: options.create })) note(text);
  } else {
    const view = await editing.planFixes(baseline, selection);
    if (!options.json) await showAndApply(view, options, 'pass --fix and leave out --dry-run');
  }
  return resolveOnce(await loadConfig(toLoadOptions(options)));
}
