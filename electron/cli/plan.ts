import { count } from '../../shared/count.ts';
import { type Hunk, type LineType, lineTypeOf } from '../../shared/diff.ts';
import type { PlannedFile, PlanView } from '../../shared/editing.ts';
import { revealInvisible } from '../../shared/invisible.ts';
import type { Config } from '../config/config.ts';
import { loadConfig } from '../config/load.ts';
import { commitPlan } from '../editing/plan/commit.ts';
import type { Plan } from '../editing/plan/plan.ts';
import { viewOf } from '../editing/plan/view.ts';
import { formatHunks } from '../formats/diff.ts';
import { type Resolution, resolve } from '../protocol/resolve.ts';
import { type CommonOptions, noteWhatIsNotRead, toLoadOptions } from './common-options.ts';
import { oneLine, paint, plain, print, printJson, shortPath } from './terminal.ts';

export interface PlanOptions extends CommonOptions {
  dryRun?: boolean;
  create?: boolean;
}

/** A plan builds on what the scan has read, which `resolveFor` does not keep. */
export async function resolveForPlan(options: CommonOptions): Promise<Resolution> {
  const config = await loadConfig(toLoadOptions(options));
  noteWhatIsNotRead(config);
  return resolve(config);
}

const LINE_COLOURS: Partial<Record<LineType, 'green' | 'red'>> = { added: 'green', removed: 'red' };

function describeHunk(hunk: Hunk): string[] {
  const lines = hunk.lines.map((line) => {
    const [colour, safe] = [LINE_COLOURS[lineTypeOf(line)], plain(revealInvisible(line))];
    return colour ? paint(colour, safe) : safe;
  });
  const header = formatHunks([{ ...hunk, lines: [] }]);
  return [paint('dim', header), ...lines];
}

/** In JSON, a file's `diff` is a unified diff's text, or a link's target. */
const fileAsJson = ({ target, hunks, ...file }: PlannedFile) => ({ ...file, diff: target ?? formatHunks(hunks) });

function describePlan({ files, effects, notes, variables }: PlanView, userHome: string): string[] {
  const section = (heading: string, items: string[]) =>
    items.length === 0 ? [] : [paint('bold', heading), ...items.map((item) => `  ${oneLine(item)}`), ''];
  return [
    ...files.flatMap(({ action, path, oldName, target, hunks }) => {
      const from = oldName ? `${oneLine(oldName)} to ` : '';
      const heading = paint('bold', `${action} ${from}${shortPath(path, userHome)}`);
      if (target !== undefined) return [`${heading} -> ${oneLine(target)}`, ''];
      return [heading, ...hunks.flatMap(describeHunk), ''];
    }),
    ...section('Effects', effects),
    ...section('Notes', notes),
    ...section('Variables to set', variables),
  ];
}

const END_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT', 'SIGBREAK'] as const;

type Homes = Pick<Config, 'home' | 'userHome'>;

/** Gives the ID in the journal. No plan of the command line moves an entry that needs approval. */
export function writePlan(plan: Plan, { create = false }: PlanOptions, { home }: Homes): string | null {
  // A plan is written without a pause, so a listener, which runs only afterwards, lets it finish.
  const wait = () => {};
  for (const name of END_SIGNALS) process.on(name, wait);
  try {
    return commitPlan(plan, { home, approvals: [], create });
  } finally {
    setImmediate(() => {
      for (const name of END_SIGNALS) process.off(name, wait);
    });
  }
}

/** Shows a plan, and writes it unless this is a dry run, which ends by saying `howToWrite`. */
export function runPlan(plan: Plan, options: PlanOptions, homes: Homes, howToWrite = 'leave out --dry-run'): void {
  const view = viewOf(plan, { masksSecrets: true });
  const lines = options.json ? [] : describePlan(view, homes.userHome);
  if (lines.length > 0) print(lines.join('\n'));
  const { length } = view.files;
  // An undo with no file left to put back still settles its record.
  const hasWork = length > 0 || (plan.undoes !== undefined && !plan.isPartial);
  const journalId = !hasWork || options.dryRun ? null : writePlan(plan, options, homes);
  if (options.json) printJson({ ...view, files: view.files.map(fileAsJson), applied: journalId !== null, journalId });
  else if (length === 0) print('Nothing to change.');
  else if (options.dryRun) print(`Nothing was written. To write this, ${howToWrite}.`);
  else print(`Changed ${count(length, 'file')}.`);
}
