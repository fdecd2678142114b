import path from 'node:path';
import { count } from '../../shared/count.ts';
import type { PlannedFile, PlanView } from '../../shared/editing.ts';
import { compareText } from '../../shared/order.ts';
import { OTHER_TOOL_NAMES } from '../../shared/other-tools.ts';
import { describeGrowth, describeNotCarried, describeTokens } from '../../shared/sync-text.ts';
import { loadConfig } from '../config/load.ts';
import type { Baseline } from '../editing/context.ts';
import { EditingService } from '../editing/service.ts';
import { formatHunks } from '../formats/diff.ts';
import { dotdeckHomeOf, userHomeOf } from '../fs/paths.ts';
import { type Resolution, resolve } from '../protocol/resolve.ts';
import { type CommonOptions, noteWhatIsNotRead, toLoadOptions } from './common-options.ts';
import { describeHunk } from './hunks.ts';
import { oneLine, paint, print, printJson, shortPath } from './terminal.ts';

export interface PlanOptions extends CommonOptions {
  dryRun?: boolean;
  create?: boolean;
  /** The text of a file that goes is not printed, since it has only moved. */
  hidesRemovedTexts?: boolean;
  /** The files are only named, and many in one folder are counted. */
  isBrief?: boolean;
  /** Each line names a command that deals with something that the plan leaves undone. */
  nextSteps?: string[];
  /** The figures come after the notes, as suits a change whose purpose is to save tokens. */
  endsWithTokens?: boolean;
}

const MOST_NAMES = 4;

const END_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT', 'SIGBREAK'] as const;

/** A plan is written without a pause, so a listener, which runs only afterwards, lets it finish. */
function ignoringEndSignals<Result>(write: () => Result): Result {
  const wait = () => {};
  for (const name of END_SIGNALS) process.on(name, wait);
  try {
    return write();
  } finally {
    setImmediate(() => {
      for (const name of END_SIGNALS) process.off(name, wait);
    });
  }
}

const home = dotdeckHomeOf(process.env);

export const editing = new EditingService({
  home,
  loadLookUp: async () => (await import('../secrets/look-up-variables.ts')).referenceLookUp(home),
  masksEveryDiff: true,
  guardWrite: ignoringEndSignals,
});

/** A plan builds on what the scan has read, which `resolveFor` does not keep. */
export async function resolveToChange(options: CommonOptions): Promise<Resolution> {
  const config = await loadConfig(toLoadOptions(options));
  noteWhatIsNotRead(config);
  return resolve(config);
}

export async function baselineFor(options: CommonOptions): Promise<Baseline> {
  const resolution = await resolveToChange(options);
  const { config } = resolution;
  const tools = { inspect: async () => (await import('./other-tools.ts')).inspectFor(config, options) };
  return { workspace: config.workspace, resolution, overrides: toLoadOptions(options), tools };
}

/** In JSON, a file's `diff` is a unified diff's text, or a link's target. */
const fileAsJson = ({ target, hunks, ...file }: PlannedFile) => ({ ...file, diff: target ?? formatHunks(hunks) });

export const section = (heading: string, items: string[]) =>
  items.length === 0 ? [] : [paint('bold', heading), ...items.map((item) => `  ${oneLine(item)}`), ''];

export function describeFile({ action, path, oldName, target, hunks }: PlannedFile, userHome: string): string[] {
  const from = oldName ? `${oneLine(oldName)} to ` : '';
  const heading = paint('bold', `${action} ${from}${shortPath(path, userHome)}`);
  if (target !== undefined) return [`${heading} -> ${oneLine(target)}`];
  return hunks.length === 0 ? [heading] : [heading, ...hunks.flatMap(describeHunk), ''];
}

/** A skill's files that come or go with its `SKILL.md` have one line, and so have many like changes in one folder. */
export function nameFiles(files: PlannedFile[], placeOf: (file: string) => string, namesAll = false): string[] {
  const keyOf = (action: string, folder: string) => `${action} ${folder}`;
  const skills = new Set(
    files.flatMap(({ action, path: file }) =>
      action !== 'change' && path.basename(file) === 'SKILL.md' ? keyOf(action, path.dirname(file)) : [],
    ),
  );
  const skillOf = (action: string, at: string): string | undefined =>
    path.dirname(at) === at
      ? undefined
      : (skillOf(action, path.dirname(at)) ?? (skills.has(keyOf(action, at)) ? at : undefined));
  const placed = files
    .toSorted((a, b) => compareText(a.path, b.path))
    .map((file) => {
      const skill = skillOf(file.action, file.path);
      return { file, isSkill: skill !== undefined, folder: skill ?? path.dirname(file.path) };
    });
  return [...Map.groupBy(placed, ({ file, folder }) => keyOf(file.action, folder)).values()].flatMap((own) => {
    const [first] = own;
    if (first && own.length > (first.isSkill ? 1 : MOST_NAMES) && !namesAll) {
      const { action } = first.file;
      const change =
        action === 'link' || action === 'unlink'
          ? `${action === 'link' ? 'create' : 'delete'} ${count(own.length, 'link')}`
          : `${action} ${count(own.length, 'file')}`;
      return `${change} in ${placeOf(first.folder)}`;
    }
    return own.map(
      ({ file: { action, path, target } }) => `${action} ${placeOf(path)}${target ? ` -> ${oneLine(target)}` : ''}`,
    );
  });
}

function describePlan(
  { files, effects, notes, variables, tokens = [], conflicts = [] }: PlanView,
  userHome: string,
  { nextSteps = [], endsWithTokens, isBrief }: PlanOptions,
): string[] {
  const figures = section('Tokens in every request, estimated', [
    ...tokens.map(describeTokens),
    ...describeGrowth(tokens),
  ]);
  return [
    ...(isBrief
      ? nameFiles(files, (file) => shortPath(file, userHome))
      : files.flatMap((file) => describeFile(file, userHome))),
    ...(isBrief || files.at(-1)?.hunks.length === 0 ? [''] : []),
    ...conflicts.flatMap(({ tool, path, hunks }) => [
      paint('bold', `conflict in ${shortPath(path, userHome)}: - is in .agents, + is in ${OTHER_TOOL_NAMES[tool]}`),
      ...hunks.flatMap(describeHunk),
      '',
    ]),
    ...section('Effects', effects),
    ...(endsWithTokens ? [] : figures),
    ...section('Notes', notes),
    ...section('Variables to set', variables),
    ...(endsWithTokens ? figures : []),
    ...section('Next', nextSteps),
  ];
}

/** The plan is written unless this is a dry run. Its JSON, if that is wanted, is printed afterwards. */
export async function applyUnlessDry(view: PlanView, options: PlanOptions): Promise<void> {
  // An undo with no file left to put back still settles its record.
  const hasWork = view.files.length > 0 || (view.undoes !== undefined && !view.isPartial);
  const journalId = !hasWork || options.dryRun ? null : await editing.apply(view.id, { create: options.create });
  const next = options.nextSteps?.length ? { nextSteps: options.nextSteps } : {};
  if (options.json)
    printJson({ ...view, files: view.files.map(fileAsJson), ...next, applied: journalId !== null, journalId });
}

/** The plan is printed, and then written unless this is a dry run, which ends by saying `howToWrite`. */
export async function showAndApply(
  view: PlanView,
  options: PlanOptions,
  howToWrite = 'leave out --dry-run',
): Promise<void> {
  const files = view.files.map((file) =>
    options.hidesRemovedTexts && file.action !== 'change' ? { ...file, hunks: [] } : file,
  );
  const lines = options.json ? [] : describePlan({ ...view, files }, userHomeOf(process.env), options);
  if (lines.length > 0) print(lines.join('\n'));
  await applyUnlessDry(view, options);
  if (options.json) return;
  const { length } = view.files;
  const loss = describeNotCarried(view.notCarried ?? []);
  const say = (outcome: string) => print(loss ? `${outcome} ${loss}; see the notes.` : outcome);
  if (length === 0) say('Nothing to change.');
  else if (options.dryRun) say(`Nothing was written. To write this, ${howToWrite}.`);
  else say(`Changed ${count(length, 'file')}.`);
}
