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
import { addJsonEntry, referToSecrets } from './json-entries.ts';
import { assertFree, namesOf, writeNew } from './places.ts';

const refuse = (message: string) => new DotdeckError('invalid_value', message);

function readForm(kind: Kind, given: FormValues): FormValues {
  const values: FormValues = {};
  for (const { name, label, control, isRequired } of KINDS[kind].form) {
    const text = toPlainText(given[name] ?? '').trim();
    if (text) values[name] = control === 'line' ? text.replace(/\s*\n\s*/g, ' ') : text;
    else if (isRequired) throw refuse(`${label} is needed.`);
  }
  if (values.id !== undefined && !isPortableName(values.id))
    throw refuse('An ID takes up to 64 lower-case letters and digits, with single hyphens between them.');
  return values;
}

/** Gives the plan's title. */
export function create(bench: EntryEditor, { kind, layer, values: given }: Extract<Edit, { type: 'create' }>): string {
  const values = readForm(kind, given);
  const { id = kind, body = '' } = values;
  const { workspace } = bench.resolution.config;
  assertFree(bench, layer, kind, id);
  if (isJsonKind(kind)) {
    const value = KIND_MODULES[kind].fromForm(values, bench.resolution.config);
    addJsonEntry(bench, layer, { kind, spelling: id }, (text, at) =>
      referToSecrets(bench, id, setJsonValue(text, at, value), at),
    );
    bench.draft.nameSecrets(bench.secrets.variablesByValue, { areTyped: true });
  } else {
    const isAtTop = kind === 'repo-instructions' && layer === 'workspace' && workspace;
    const file = isAtTop ? path.join(workspace, 'AGENTS.md') : bench.placeIn(layer, ...namesOf(kind, id));
    writeNew(bench, file, editFrontMatter('', KIND_MODULES[kind].fromForm(values), body));
  }
  return `Create the ${nameOf({ kind, id })}`;
}
