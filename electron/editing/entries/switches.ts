import { whyNotSwitchedOff } from '../../../shared/entry-rules.ts';
import { DotdeckError } from '../../../shared/errors.ts';
import { isJsonKind } from '../../../shared/kinds.ts';
import { editFrontMatter, readDocument } from '../../formats/front-matter-edit.ts';
import { setJsonValue } from '../../formats/json-edit.ts';
import { fold } from '../../formats/names.ts';
import type { KeyPath } from '../../formats/values.ts';
import { isOnlyListed } from '../../protocol/dotagents/server-switches.ts';
import type { ResolvedEntry } from '../../protocol/entry.ts';
import { nameOf } from '../preview/effects.ts';
import type { EntryEditor } from './entry-editor.ts';
import { addJsonEntry, jsonPathOf, objectAt, spellingIn } from './json-entries.ts';
import { assertFree, assertOwnFile, homeOf, isNote, namesOf, writeNew } from './places.ts';
import { removeEntries } from './remove.ts';
import { listings } from './server-lists.ts';

const OTHER_TOOLS_NOTE =
  'Only .agents tools know "enabled". Others may still load a disabled skill, or reject its file.';
const NOTES_NOTE =
  'DotAgents does not know "enabled" in a note. It still uses the note, and drops the key when it next saves it.';
/** What is left of front matter that held `enabled` alone, unless it keeps a rule from being read as a fence. */
const EMPTY_FENCES = /^---\n---\n(?!\s*---)/;

function switchInJson(text: string, at: KeyPath, enabled: boolean): string {
  const holder = objectAt(text, at);
  const [onKey, offKey] = [spellingIn(holder, 'enabled'), spellingIn(holder, 'disabled')];
  const result = offKey ? setJsonValue(text, [...at, offKey], !enabled) : text;
  // DotAgents knows only `disabled`.
  if (at[0] === 'mcpConfig' && !offKey && !onKey && !enabled) return setJsonValue(text, [...at, 'disabled'], true);
  return onKey || !(offKey || enabled) ? setJsonValue(result, [...at, onKey ?? 'enabled'], enabled) : result;
}

function switchInMarkdown(text: string, isForeignKey: boolean, enabled: boolean): string {
  const { fields } = readDocument(text);
  if (enabled && !fields.some(({ key }) => fold(key) === 'enabled')) return text;
  const dropsKey = enabled && (isForeignKey || fields.length === 1);
  return editFrontMatter(text, { enabled: dropsKey ? undefined : enabled }).replace(EMPTY_FENCES, '');
}

/** A disabled entry that holds nothing, and is there only to shadow another. */
function isBareSwitch(bench: EntryEditor, entry: ResolvedEntry): boolean {
  if (isOnlyListed(entry)) return true;
  if (entry.state !== 'disabled' || !bench.resolution.entries.some(({ shadowedBy }) => shadowedBy === entry.key))
    return false;
  const text = bench.resolvedText(entry.source.path);
  if (isJsonKind(entry.kind)) {
    const keys = Object.keys(objectAt(text, jsonPathOf(bench, entry)));
    return keys.every((key) => ['enabled', 'disabled', 'id', 'provider'].includes(fold(key)));
  }
  const { fields, body } = readDocument(text);
  return !body && fields.length === 1 && bench.draft.list(homeOf(bench, entry)).length <= 1;
}

export function setEnabled(bench: EntryEditor, entries: readonly ResolvedEntry[], enabled: boolean): void {
  entries.forEach(assertOwnFile);
  const changing = entries.filter(({ state }) => state === 'invalid' || (state === 'disabled') === enabled);
  const bare = changing.filter((entry) => isBareSwitch(bench, entry));
  for (const entry of changing.filter((each) => !bare.includes(each))) {
    bench.resolvedText(entry.source.path);
    const at = isJsonKind(entry.kind) && jsonPathOf(bench, entry);
    // The Agent Skills rules do not allow the key at all, and DotAgents' notes lack it.
    const isForeignKey = entry.kind === 'skill' || isNote(bench, entry);
    bench.change(entry.source.path, (text) =>
      at ? switchInJson(text, at, enabled) : switchInMarkdown(text, isForeignKey, enabled),
    );
  }
  // Enabled, it would be an empty entry. Without it, the one below is back.
  removeEntries(bench, bare, { alsoAt: enabled ? listings(bench, changing) : [] });
  if (!enabled && changing.some((entry) => isNote(bench, entry))) bench.draft.notes.push(NOTES_NOTE);
  if (!enabled && changing.some(({ kind }) => kind === 'skill')) bench.draft.notes.push(OTHER_TOOLS_NOTE);
}

export function switchOff(bench: EntryEditor, entry: ResolvedEntry): void {
  const { kind, spelling } = entry;
  const refusal = whyNotSwitchedOff(entry);
  if (refusal) throw new DotdeckError('refused', `The ${nameOf(entry)} ${refusal}.`);
  assertFree(bench, 'workspace', kind, spelling);
  if (kind === 'skill') bench.draft.notes.push(OTHER_TOOLS_NOTE);
  if (isJsonKind(kind)) {
    addJsonEntry(bench, 'workspace', { kind, spelling }, (text, at) => {
      // In a list, or at the top level, only what has a provider counts as a preset.
      const needsProvider = entry.kind === 'model-preset' && (at.length === 1 || typeof at.at(-1) === 'number');
      return setJsonValue(text, at, { ...(needsProvider && { provider: entry.fields.provider }), enabled: false });
    });
  } else {
    writeNew(
      bench,
      bench.placeIn('workspace', ...namesOf(kind, spelling)),
      editFrontMatter('', { enabled: false }, ''),
    );
  }
}
