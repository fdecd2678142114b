import { realpathSync } from 'node:fs';
import type { JournalRecord } from '../../shared/editing.ts';
import { DotdeckError } from '../../shared/errors.ts';
import { ConfigError } from '../config/config.ts';
import { findWorkspace } from '../config/find-workspace.ts';
import { findCutShort } from '../editing/plan/incomplete.ts';
import { Journal } from '../editing/plan/journal.ts';
import { PlanBuilder } from '../editing/plan/plan-builder.ts';
import { withEffects } from '../editing/preview/preview.ts';
import { planUndoIn } from '../editing/undo.ts';
import { dotdeckHomeOf, expandPath, userHomeOf } from '../fs/paths.ts';
import type { Resolution } from '../protocol/resolve.ts';
import { toLoadOptions } from './common-options.ts';
import { type PlanOptions, resolveForPlan, runPlan } from './plan.ts';
import { localTime, note, oneLine, print, printJson, printTable, shellWord, shortPath } from './terminal.ts';

/** The change to undo may be the very one that broke the configuration. */
function resolveIfPossible(options: PlanOptions): Promise<Resolution | undefined> {
  return resolveForPlan(options).catch((error) => {
    if (error instanceof ConfigError && error.source) return undefined;
    throw error;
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
}

function dismiss(journal: Journal, home: string, id: string | undefined, { json }: UndoOptions): number {
  const changes = findCutShort(home).filter((change) => !id || change.id === id);
  if (changes.length === 0) throw new DotdeckError('not_found', 'There is no such change that was cut short.');
  for (const change of changes) journal.dismiss(change.id);
  if (json) printJson({ dismissed: changes.map((change) => change.id) });
  else print(...changes.map(({ title }) => `"${oneLine(title)}" stays incomplete. It can still be undone.`));
  return 0;
}

/** Exits with 1 when some of the change stays. */
export async function undo(options: UndoOptions, id?: string): Promise<number> {
  const [home, userHome] = [dotdeckHomeOf(process.env), userHomeOf(process.env)];
  const journal = new Journal(home);
  if (options.dismiss) return dismiss(journal, home, id, options);
  if (options.overwrite && !id)
    throw new ConfigError('--overwrite needs the ID of the change; see "dotdeck undo --list".');
  const resolution = await resolveIfPossible(options);
  const workspace = resolution
    ? resolution.config.workspace
    : realpathSync.native(options.workspace ?? findWorkspace(process.cwd(), userHome));
  const globalRoot = resolution?.config.protocol.globalRoot;
  if (options.list) {
    (options.json ? printJson : printRecords)(journal.list(workspace, globalRoot));
    return 0;
  }
  const journalId = id ?? journal.nextToUndo(workspace, globalRoot);
  if (!journalId) throw new DotdeckError('not_found', 'There is nothing to undo here.');
  const overwritten =
    options.overwrite?.map((name) => PlanBuilder.locationOf(expandPath(name, process.cwd(), userHome))) ?? [];
  const plan = planUndoIn(home, resolution, journalId, overwritten);
  if (!options.json) print(`${oneLine(plan.title)}\n`);
  const baseline = { resolution, overrides: toLoadOptions(options) };
  runPlan(await withEffects(plan, baseline), options, { home, userHome });
  for (const file of plan.edited?.filter((each) => !overwritten.includes(each)) ?? []) {
    const shown = shortPath(file, userHome);
    note(
      `${shown} has changed since, so it stays. To discard that too: dotdeck undo ${journalId} --overwrite ${shellWord(shown)}`,
    );
  }
  return plan.isPartial ? 1 : 0;
}
