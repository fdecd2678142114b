import { whyNotSwitchedOff } from '../../../shared/entry-rules.ts';
import { DotdeckError } from '../../../shared/errors.ts';
import { explainMachineSwitch } from '../../../shared/explain.ts';
import { isJsonKind } from '../../../shared/kinds.ts';
import { editFrontMatter, readDocument } from '../../formats/front-matter-edit.ts';
import { setJsonValue } from '../../formats/json-edit.ts';
import { fold } from '../../formats/names.ts';
import type { KeyPath } from '../../formats/values.ts';
import { isOnlyListed } from '../../protocol/dotagents/server-switches.ts';
import type { ResolvedEntry } from '../../protocol/entry.ts';
import { nameOf } from '../preview/effects.ts';
import { removeEntries } from './delete.ts';
import type { EntryEditor } from './entry-editor.ts';
import { assertIdFree, assertOwnFile, isNote, newFileNames, ownPathOf, writeNewFile } from './entry-files.ts';
import { addJsonEntry, jsonPathOf, objectAt, spellingIn } from './json-entries.ts';
import { listPositionsOf } from './server-lists.ts';

const EXPORT_NOTE =
  'Other tools do not know "enabled". They go on loading it until an export sets their own switch, or removes their copy.';
const SKILL_OVERRIDE_NOTE =
  'Other tools take this override for a broken skill, or for one more. "dotdeck disable" leaves no such file.';
const NOTES_NOTE =
  'DotAgents does not know "enabled" in a note. It still uses the note, and drops the key when it next saves it.';
/**
 * Front matter that held `enabled` alone leaves empty fences. They stay only where they keep a rule from being read as
 * a fence.
 */
const EMPTY_FENCES = /^---\n---\n(?!\s*---)/;

interface EnableOptions {
  /** Enabling removes a key that stands last, where disabling adds it, so that the file is as it was. */
  leavesNoKey?: boolean;
}

function setEnabledInJson(text: string, at: KeyPath, enabled: boolean, { leavesNoKey }: EnableOptions): string {
  const holder = objectAt(text, at);
  const [onKey, offKey] = [spellingIn(holder, 'enabled'), spellingIn(holder, 'disabled')];
  const only = onKey && offKey ? undefined : (onKey ?? offKey);
  if (enabled && leavesNoKey && only && only === Object.keys(holder).at(-1))
    return setJsonValue(text, [...at, only], undefined);
  const result = offKey ? setJsonValue(text, [...at, offKey], !enabled) : text;
  // DotAgents knows only `disabled`.
  if (at[0] === 'mcpConfig' && !offKey && !onKey && !enabled) return setJsonValue(text, [...at, 'disabled'], true);
  return onKey || !(offKey || enabled) ? setJsonValue(result, [...at, onKey ?? 'enabled'], enabled) : result;
}

function setEnabledInMarkdown(
  text: string,
  isForeignKey: boolean,
  enabled: boolean,
  { leavesNoKey }: EnableOptions,
): string {
  const { fields } = readDocument(text);
  if (enabled && !fields.some(({ key }) => fold(key) === 'enabled')) return text;
  const isLast = fold(fields.at(-1)?.key ?? '') === 'enabled';
  const dropsKey = enabled && (isForeignKey || fields.length === 1 || (leavesNoKey && isLast));
  return editFrontMatter(text, { enabled: dropsKey ? undefined : enabled }).replace(EMPTY_FENCES, '');
}

/** Such an entry is disabled, holds nothing, and is there only to shadow another. */
function isOverrideOnly(editor: EntryEditor, entry: ResolvedEntry): boolean {
  if (isOnlyListed(entry)) return true;
  if (entry.state !== 'disabled' || !editor.resolution.entries.some(({ shadowedBy }) => shadowedBy === entry.key))
    return false;
  const text = editor.resolvedText(entry.source.path);
  if (isJsonKind(entry.kind)) {
    const keys = Object.keys(objectAt(text, jsonPathOf(editor, entry)));
    return keys.every((key) => ['enabled', 'disabled', 'id', 'provider'].includes(fold(key)));
  }
  const { fields, body } = readDocument(text);
  return !body && fields.length === 1 && editor.builder.list(ownPathOf(editor, entry)).length <= 1;
}

export function setEnabled(
  editor: EntryEditor,
  entries: readonly ResolvedEntry[],
  enabled: boolean,
  options: EnableOptions = {},
): void {
  entries.forEach(assertOwnFile);
  const changing = entries.filter(({ state }) => state === 'invalid' || (state === 'disabled') === enabled);
  const overrides = changing.filter((entry) => isOverrideOnly(editor, entry));
  for (const entry of changing.filter((each) => !overrides.includes(each))) {
    editor.resolvedText(entry.source.path);
    const at = isJsonKind(entry.kind) && jsonPathOf(editor, entry);
    // The Agent Skills rules do not allow the key at all, and DotAgents' notes lack it.
    const isForeignKey = entry.kind === 'skill' || isNote(editor, entry);
    editor.change(entry.source.path, (text) =>
      at ? setEnabledInJson(text, at, enabled, options) : setEnabledInMarkdown(text, isForeignKey, enabled, options),
    );
  }
  // Enabling such an override would leave an empty entry. Removing it brings back the one below.
  removeEntries(editor, overrides, { alsoAt: enabled ? listPositionsOf(editor, changing) : [] });
  if (!enabled && changing.some((entry) => isNote(editor, entry))) editor.builder.notes.push(NOTES_NOTE);
}

/** An edit of one entry exports nothing, and says so where another tool may have the entry. */
export function noteOtherTools(editor: EntryEditor, entries: readonly ResolvedEntry[]): void {
  if (entries.some(({ kind }) => kind === 'skill' || kind === 'rule' || kind === 'command'))
    editor.builder.notes.push(EXPORT_NOTE);
}

/** An edit of the entry's file cannot lift the configuration's switch, which the user must be told. */
export function noteMachineSwitches({ resolution, builder }: EntryEditor, keys: readonly string[]): void {
  for (const entry of resolution.entries)
    if (entry.disabledBy && keys.includes(entry.key))
      builder.notes.push(`The ${nameOf(entry)} stays off. ${explainMachineSwitch(entry.disabledBy)}`);
}

export function switchOff(editor: EntryEditor, entry: ResolvedEntry): void {
  const { kind, spelling } = entry;
  const refusal = whyNotSwitchedOff(entry);
  if (refusal) throw new DotdeckError('refused', `The ${nameOf(entry)} ${refusal}.`);
  assertIdFree(editor, 'workspace', kind, spelling);
  if (kind === 'skill') editor.builder.notes.push(SKILL_OVERRIDE_NOTE);
  if (isJsonKind(kind)) {
    addJsonEntry(editor, 'workspace', { kind, spelling }, (text, at) => {
      // In a list, or at the top level, only what has a provider counts as a preset.
      const needsProvider = entry.kind === 'model-preset' && (at.length === 1 || typeof at.at(-1) === 'number');
      return setJsonValue(text, at, { ...(needsProvider && { provider: entry.fields.provider }), enabled: false });
    });
  } else {
    writeNewFile(
      editor,
      editor.pathIn('workspace', ...newFileNames(kind, spelling)),
      editFrontMatter('', { enabled: false }, ''),
    );
  }
}
