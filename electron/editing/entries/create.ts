import path from 'node:path';
import type { Edit } from '../../../shared/editing.ts';
import { DotdeckError } from '../../../shared/errors.ts';
import type { Kind } from '../../../shared/kinds.ts';
import { isJsonKind, KINDS } from '../../../shared/kinds.ts';
import { editFrontMatter } from '../../formats/front-matter-edit.ts';
import { setJsonValue } from '../../formats/json-edit.ts';
import { toPlainText } from '../../formats/line-endings.ts';
import { KIND_MODULES } from '../../protocol/kinds/index.ts';
import type { FormValues } from '../../protocol/kinds/kind-module.ts';
import { isPortableName } from '../../tools/skill-rules.ts';
import { nameOf } from '../preview/effects.ts';
import type { EntryEditor } from './entry-editor.ts';
import { assertIdFree, newFileNames, writeNewFile } from './entry-files.ts';
import { addJsonEntry, referToSecrets } from './json-entries.ts';

const ANTIGRAVITY_NOTE =
  "Antigravity loads this file too, without Dotdeck's approval and with its own names for tools.";

const refuse = (message: string) => new DotdeckError('invalid_value', message);

function readForm(kind: Kind, given: FormValues): FormValues {
  const values: FormValues = {};
  for (const { name, label, control, isRequired } of KINDS[kind].form) {
    const text = toPlainText(given[name] ?? '').trim();
    if (text) values[name] = control === 'line' ? text.replace(/\s*\n\s*/g, ' ') : text;
    else if (isRequired) throw refuse(`${label} is needed.`);
  }
  const parts = values.id === undefined ? [] : kind === 'command' ? values.id.split(':') : [values.id];
  if (!parts.every(isPortableName))
    throw refuse('An ID takes up to 64 lower-case letters and digits, with single hyphens between them.');
  if (kind === 'hook' && values.id === 'version')
    throw refuse('Other tools take a key "version" in hooks.json for the format of the file. Choose another ID.');
  return values;
}

/** The result is the plan's title. */
export function create(editor: EntryEditor, { kind, layer, values: given }: Extract<Edit, { type: 'create' }>): string {
  const values = readForm(kind, given);
  const { id = kind, body = '' } = values;
  const { workspace } = editor.resolution.config;
  assertIdFree(editor, layer, kind, id);
  if (isJsonKind(kind)) {
    const value = KIND_MODULES[kind].fromForm(values, editor.resolution.config);
    addJsonEntry(editor, layer, { kind, spelling: id }, (text, at) =>
      referToSecrets(editor, id, setJsonValue(text, at, value), at),
    );
    editor.builder.nameSecrets(editor.secrets.variablesByValue, { areTyped: true });
    if (kind === 'hook' && layer === 'workspace') editor.builder.notes.push(ANTIGRAVITY_NOTE);
  } else {
    const isAtTop = kind === 'repo-instructions' && layer === 'workspace' && workspace;
    const file = isAtTop ? path.join(workspace, 'AGENTS.md') : editor.pathIn(layer, ...newFileNames(kind, id));
    writeNewFile(editor, file, editFrontMatter('', KIND_MODULES[kind].fromForm(values), body));
  }
  return `Create the ${nameOf({ kind, id })}`;
}
