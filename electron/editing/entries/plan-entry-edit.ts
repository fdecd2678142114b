import type { Diagnostic } from '../../../shared/diagnostics.ts';
import type { Edit } from '../../../shared/editing.ts';
import { DotdeckError } from '../../../shared/errors.ts';
import { isLenientKind, KINDS } from '../../../shared/kinds.ts';
import type { ResolvedEntry } from '../../protocol/entry.ts';
import type { Resolution } from '../../protocol/resolve.ts';
import { lockPlaceOf } from '../../tools/skills-lock.ts';
import type { Plan } from '../plan/plan.ts';
import { PlanBuilder } from '../plan/plan-builder.ts';
import { nameOf } from '../preview/effects.ts';
import { resolveAfter } from '../preview/resolve-after.ts';
import type { LookUp } from '../secret-references.ts';
import { rootsForLock } from '../skill-lock.ts';
import { create } from './create.ts';
import { removeEntries } from './delete.ts';
import { noteMachineSwitches, noteOtherTools, setEnabled, switchOff } from './enable.ts';
import { EntryEditor } from './entry-editor.ts';
import { forgetDeleted } from './installed-skills.ts';
import { moveToGlobal, override } from './move-and-override.ts';
import { toolLinksOf } from './tool-links.ts';

type EntryEdit = Extract<Edit, { type: 'create' } | { key: string } | { keys: string[] }>;

const ON_ONE_ENTRY = {
  override: { work: override, title: (name: string) => `Override ${name} in this workspace` },
  moveToGlobal: { work: moveToGlobal, title: (name: string) => `Move ${name} to the global layer` },
  switchOff: { work: switchOff, title: (name: string) => `Disable ${name} in this workspace` },
};

const describe = ([first, ...others]: ResolvedEntry[]) =>
  first && others.length === 0 ? `the ${nameOf(first)}` : `${others.length + 1} entries`;

/** The result is the plan's title. */
function addEdit(editor: EntryEditor, edit: EntryEdit): string {
  if (edit.type === 'create') return create(editor, edit);
  const entries = editor.entries('keys' in edit ? edit.keys : [edit.key]);
  switch (edit.type) {
    case 'setEnabled':
      setEnabled(editor, entries, edit.enabled);
      if (edit.enabled) noteMachineSwitches(editor, edit.keys);
      else noteOtherTools(editor, entries);
      return `${edit.enabled ? 'Enable' : 'Disable'} ${describe(entries)}`;
    case 'delete':
      removeEntries(editor, entries);
      forgetDeleted(editor, entries);
      return `Delete ${describe(entries)}`;
    default:
      for (const entry of entries) ON_ONE_ENTRY[edit.type].work(editor, entry);
      if (edit.type === 'switchOff') noteOtherTools(editor, entries);
      return ON_ONE_ENTRY[edit.type].title(describe(entries));
  }
}

/** In a file these are only warnings, for the kinds that have no errors. */
const FORM_FAULTS: readonly Diagnostic['code'][] = ['invalid_value', 'long_timeout', 'literal_secret'];

/** A form's values are checked by the readers themselves, so that the two cannot disagree. */
async function assertLoads(
  before: Resolution,
  { steps }: Plan,
  { kind, layer, values }: Extract<Edit, { type: 'create' }>,
): Promise<void> {
  const after = await resolveAfter(before, steps, { cwd: process.cwd() });
  const known = new Set(before.diagnostics.map(({ source, message }) => source.path + message));
  const isFault = ({ severity, code }: Diagnostic) =>
    severity === 'error' || (isLenientKind(kind) && FORM_FAULTS.includes(code));
  const newError = after.diagnostics.find(
    (each) => isFault(each) && each.source.layer !== 'explicit' && !known.has(each.source.path + each.message),
  );
  if (newError) throw new DotdeckError('invalid_value', newError.message);
  const id = values.id?.trim();
  if (
    isLenientKind(kind) &&
    !after.entries.some((each) => each.kind === kind && each.id === id && each.source.layer === layer)
  )
    throw new DotdeckError(
      'invalid_value',
      `A ${KINDS[kind].noun} with the ID "${id}" would not be read. Choose another.`,
    );
}

export async function planEntryEdit(resolution: Resolution, edit: EntryEdit, lookUp: LookUp): Promise<Plan> {
  const links = toolLinksOf(resolution.config, lookUp);
  // The user's own links may be removed wherever they lie. A repository's must not widen what a plan may touch.
  const lock = rootsForLock(lockPlaceOf(resolution.config, 'global', lookUp));
  const editor = new EntryEditor(resolution, lookUp, [...links.global.map(PlanBuilder.locationOf), ...lock]);
  editor.toolLinks = [...links.workspace, ...links.global];
  const plan = editor.toPlan(addEdit(editor, edit), { savesSecrets: edit.type !== 'delete' });
  if (edit.type === 'create') await assertLoads(resolution, plan, edit);
  return plan;
}
