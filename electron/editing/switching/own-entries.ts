// Dotdeck's own entries are switched here: in their files, by an override, or else in the configuration.
import { whyNotSwitchedOff } from '../../../shared/entry-rules.ts';
import { explainMachineSwitch } from '../../../shared/explain.ts';
import { isJsonKind } from '../../../shared/kinds.ts';
import { isForWorkspace } from '../../config/switch-patterns.ts';
import { isInsideAny } from '../../fs/confinement.ts';
import type { ToolMatch } from '../../inspection/switch-targets.ts';
import type { ResolvedEntry } from '../../protocol/entry.ts';
import { asInFiles, namesEntry } from '../../protocol/machine-switches.ts';
import { rank } from '../../protocol/precedence.ts';
import type { Resolution } from '../../protocol/resolve.ts';
import { shownPath } from '../../tools/load/folders.ts';
import { setEnabled, switchOff } from '../entries/enable.ts';
import type { EntryEditor } from '../entries/entry-editor.ts';
import { adviceFor, type SwitchContext, targetName } from './context.ts';
import { listedAs, whyStillListed } from './machine-list.ts';
import { isAnotherTools, isInstalled, whyNotEdited } from './own-place.ts';

export interface OwnChanges {
  /** These entries have their switch in `.agents`, so it is an export that takes it to the other tools. */
  exported: ResolvedEntry[];
  /** These names go into the configuration's list, each with the reason. */
  toList: Map<string, string>;
}

export const isInScope = ({ source }: ResolvedEntry, { isGlobal }: SwitchContext) =>
  (source.layer === 'workspace') !== isGlobal;

/** The result holds the entries that decide in the order's scope, as their files have them. With --global, no workspace has a say. */
export function decidingAmong(entries: readonly ResolvedEntry[], { isGlobal }: SwitchContext): ResolvedEntry[] {
  const written = entries.map(asInFiles);
  const ranked = isGlobal ? rank(written.filter(({ source }) => source.layer !== 'workspace')).entries : written;
  const sound = new Set(ranked.flatMap(({ kind, id, status }) => (status === 'invalid' ? [] : `${kind}:${id}`)));
  return ranked.filter(({ kind, id, status }) =>
    status === 'invalid' ? !sound.has(`${kind}:${id}`) : status !== 'shadowed',
  );
}

/** The entries of one JSON file are changed together, since each is known by its old position. */
function editFiles(editor: EntryEditor, context: SwitchContext, entries: readonly ResolvedEntry[]): ResolvedEntry[] {
  const batches = Map.groupBy(entries, ({ kind, state, key }) =>
    state === 'invalid' ? key : isJsonKind(kind) && kind,
  );
  return [...batches.values()].flatMap(
    (batch) =>
      context.report.attempt(
        batch.map((entry) => targetName(entry)),
        () => {
          setEnabled(editor, batch, context.enabled, { leavesNoKey: true });
          return batch;
        },
      ) ?? [],
  );
}

/** Most tools read `.agents/skills`, and a link shows them more. To them an override is a broken entry, or one more. */
function isReadByTools({ kind }: ResolvedEntry, { resolution, inspection }: SwitchContext): boolean {
  const roots = resolution.scan.roots.flatMap(({ layer, realPath }) => (layer === 'workspace' && realPath) || []);
  const isLinked = (entry: ToolMatch['entry']) =>
    entry.kind === kind && entry.state !== 'ignored' && isInsideAny(inspection.files.realPath(entry.path), roots);
  return kind === 'skill' || Object.values(inspection.tools).some(({ entries }) => entries.some(isLinked));
}

/** The sentence says why the workspace gets no override of this lower entry. */
function whyNoOverride(
  entry: ResolvedEntry,
  all: readonly ResolvedEntry[],
  context: SwitchContext,
): string | undefined {
  if (isAnotherTools(entry, context) || entry.source.layer === 'explicit') return whyNotEdited(entry, context);
  if (whyNotSwitchedOff(entry)) return 'No file of a workspace can switch it off.';
  if (!context.resolution.scan.roots.some(({ layer, state }) => layer === 'workspace' && state === 'read'))
    return 'This workspace has no .agents folder in use.';
  // A tool's switch for a rule needs its path on this machine, which no export for the team can write.
  if (entry.kind === 'rule' || isReadByTools(entry, context)) return 'Your global file stays as it is.';
  const isTaken = all.some(
    ({ kind, id, source }) => kind === entry.kind && id === entry.id && source.layer === 'workspace',
  );
  return isTaken ? "The workspace's own entry of that name is broken." : undefined;
}

export function disableOwn(editor: EntryEditor, context: SwitchContext, found: readonly ResolvedEntry[]): OwnChanges {
  const { report, resolution, isGlobal } = context;
  const changes: OwnChanges = { exported: [], toList: new Map() };
  const inPlace: ResolvedEntry[] = [];
  for (const entry of decidingAmong(found, context)) {
    const name = targetName(entry);
    const listed = resolution.config.disabled.find(
      (each) => namesEntry(each, entry) && !(isGlobal && isForWorkspace(each)),
    );
    const isOwn = isInScope(entry, context);
    const why = isOwn ? whyNotEdited(entry, context) : whyNoOverride(entry, found, context);
    if (entry.state === 'disabled') {
      report.settled(name, 'Already off in Dotdeck.');
      if (isOwn && !why) changes.exported.push(entry);
    } else if (listed) report.settled(name, `Already off in Dotdeck. ${explainMachineSwitch(listed.source)}`);
    else if (!isOwn && entry.kind === 'task')
      report.obstacle(name, `A global task runs outside every workspace. ${adviceFor(context).everywhere}`);
    else if (isOwn && !why) inPlace.push(entry);
    else if (entry.state === 'invalid')
      report.note(name, 'Dotdeck cannot use it, so it does not load it; see Problems.');
    else if (why && /[*?]/.test(entry.id))
      report.obstacle(name, `${why} The configuration would take its ID for a glob.`);
    else if (why) changes.toList.set(name, why);
    else
      report.attempt([name], () => {
        switchOff(editor, entry);
        changes.exported.push(entry);
        report.note(
          name,
          "Your global file stays as it is. An override in the workspace's .agents switches it off here.",
        );
      });
  }
  const edited = editFiles(editor, context, inPlace);
  for (const { kind, id, source, status } of isGlobal ? resolution.entries : [])
    if (
      source.layer === 'workspace' &&
      status === 'effective' &&
      found.some((each) => each.kind === kind && each.id === id)
    )
      report.note(
        targetName({ kind, id }),
        'This workspace still has its own of that name, which is switched here alone.',
      );
  for (const entry of edited.filter((each) => isInstalled(each, context)))
    report.note(
      targetName(entry),
      "It is installed from a source. Dotdeck's update keeps it off, but that of the skills command switches it on again.",
    );
  return { ...changes, exported: [...changes.exported, ...edited] };
}

/** Dotdeck's entries are switched on, except those in the configuration's lists. The result holds those that change. */
export function enableOwn(
  editor: EntryEditor,
  context: SwitchContext,
  found: readonly ResolvedEntry[],
): ResolvedEntry[] {
  const { report, resolution, isGlobal } = context;
  const lifted = listedAs(context.targets, context);
  const inPlace: ResolvedEntry[] = [];
  for (const entry of decidingAmong(found, context)) {
    const name = targetName(entry);
    const listed = resolution.config.disabled.filter((each) => namesEntry(each, entry));
    const holding = listed.find((each) => !lifted.includes(each));
    if (holding) report.obstacle(name, whyStillListed(holding, context));
    const isByGlobalList = !isGlobal && entry.switchedOffAt?.some(({ layer }) => layer !== 'workspace');
    if (entry.state === 'invalid') report.obstacle(name, 'Dotdeck cannot use it until it is fixed; see Problems.');
    else if (entry.state !== 'disabled') {
      if (listed.length === 0) report.settled(name, 'Already on in Dotdeck.');
    } else if (!isInScope(entry, context) || isByGlobalList)
      report.obstacle(
        name,
        `It is switched off in your own files, for every workspace. ${adviceFor(context).everywhere}`,
      );
    else inPlace.push(entry);
  }
  return editFiles(editor, context, inPlace);
}

/** A key of another tool, or the entry below an override, may keep off what has just been enabled. */
export function noteStillOff(context: SwitchContext, enabled: readonly ResolvedEntry[], after: Resolution): void {
  const names = new Set(enabled.map((entry) => targetName(entry)));
  const namesakes = after.entries.filter((entry) => names.has(targetName(entry)));
  for (const entry of decidingAmong(namesakes, context).filter(({ state }) => state === 'disabled')) {
    const advice = isInScope(entry, context) ? 'Edit it there.' : adviceFor(context).everywhere;
    const file = shownPath(entry.source.path, context.inspection.start);
    context.report.obstacle(targetName(entry), `Still off in Dotdeck, by ${file}. ${advice}`);
  }
}
