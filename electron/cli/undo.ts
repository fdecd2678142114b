import { realpathSync } from 'node:fs';
import type { JournalRecord } from '../../shared/editing.ts';
import { DotdeckError } from '../../shared/errors.ts';
import { shellWord } from '../base/shell-word.ts';
import { ConfigError } from '../config/config.ts';
import { findWorkspace } from '../config/find-workspace.ts';
import type { Baseline } from '../editing/context.ts';
import { PlanBuilder } from '../editing/plan/plan-builder.ts';
import { expandPath, userHomeOf } from '../fs/paths.ts';
import { toLoadOptions } from './common-options.ts';
import { baselineFor, editing, type PlanOptions, showAndApply } from './plan.ts';
import { localTime, note, oneLine, print, printJson, printTable, shortPath } from './terminal.ts';

/** Longer diffs would push what the undo does off the screen. */
const MOST_DIFF_LINES = 200;

/** The change to undo may be the very one that broke the configuration. */
function baselineEvenIfBroken(options: PlanOptions): Promise<Baseline> {
  return baselineFor(options).catch((error) => {
    if (!(error instanceof ConfigError && error.source)) throw error;
    const workspace = realpathSync.native(options.workspace ?? findWorkspace(process.cwd(), userHomeOf(process.env)));
    const tools = { inspect: () => Promise.reject(error) };
    return { workspace, resolution: undefined, error, overrides: toLoadOptions(options), tools };
  });
}

function printRecords(records: JournalRecord[]): void {
  const rows = records.map(({ id, at, state, paths, title }) => [
    id,
    localTime(at),
    state,
    String(paths.length),
    title,
  ]);
  if (rows.length > 0) printTable(['ID', 'WHEN', 'STATE', 'FILES', 'CHANGE'], rows);
  else print('Dotdeck has changed nothing here.');
}

interface UndoOptions extends PlanOptions {
  list?: boolean;
  overwrite?: string[];
  dismiss?: boolean;
  verbose?: boolean;
}

async function dismiss({ json }: UndoOptions, id?: string): Promise<number> {
  const changes = await editing.dismiss(id);
  if (changes.length === 0) throw new DotdeckError('not_found', 'There is no such incomplete change.');
  if (json) printJson({ dismissed: changes.map((change) => change.id) });
  else print(...changes.map(({ title }) => `"${oneLine(title)}" stays incomplete. It can still be undone.`));
  return 0;
}

/** An undo exits with 1 when some of the change stays. */
export async function undo(options: UndoOptions, id?: string): Promise<number> {
  if (options.dismiss) return dismiss(options, id);
  if (options.overwrite && !id)
    throw new ConfigError('--overwrite needs the ID of the change; see "dotdeck undo --list".');
  const baseline = await baselineEvenIfBroken(options);
  if (options.list) {
    (options.json ? printJson : printRecords)(await editing.history(baseline));
    return 0;
  }
  const userHome = userHomeOf(process.env);
  const overwritten =
    options.overwrite?.map((name) => PlanBuilder.locationOf(expandPath(name, process.cwd(), userHome))) ?? [];
  const plan = await editing.planUndo(baseline, id, overwritten);
  if (!options.json) print(`${oneLine(plan.title)}\n`);
  const { length } = plan.files.flatMap(({ hunks }) => hunks.flatMap(({ lines }) => lines));
  const isBrief = !options.verbose && !options.json && length > MOST_DIFF_LINES;
  const brief = 'The diff is long, so it is printed only with --verbose.';
  await showAndApply(isBrief ? { ...plan, notes: [...plan.notes, brief] } : plan, { ...options, isBrief });
  for (const file of plan.edited?.filter((each) => !overwritten.includes(each)) ?? []) {
    const shown = shortPath(file, userHome);
    note(
      `${shown} has changed since, so it stays. To discard that too: dotdeck undo ${plan.undoes} --overwrite ${shellWord(shown)}`,
    );
  }
  return plan.isPartial ? 1 : 0;
}
