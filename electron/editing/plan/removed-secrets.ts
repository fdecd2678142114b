// A secret that a plan takes out of a file may have no other copy, and the journal forgets. So it is first saved in a
// private folder that nothing prunes.
import path from 'node:path';
import { DotdeckError, messageOf } from '../../../shared/errors.ts';
import { writeAtomically } from '../../fs/atomic-write.ts';
import { makeFolder } from '../../fs/ownership.ts';
import { findSecretsInFile } from '../../secrets/scanner.ts';
import { bytesOf, type FileState, fileOf, piecesOf, textOf } from './file-state.ts';
import type { RemovedSecrets, Step } from './plan.ts';
import { isKeyFile } from './privacy.ts';

/** A larger file is data, and is not searched. */
const MAX_SEARCHED_BYTES = 4 * 1024 * 1024;
const MAX_NAMED_IN_NOTE = 5;

type Secret = [value: string, name: string];

/** In a tool's settings, a value that merely looks generated counts too: saving one too many does no harm. */
function secretsIn(file: string, state: FileState): Secret[] {
  if (state.type !== 'file' || (!state.bytes && state.size > MAX_SEARCHED_BYTES)) return [];
  const text = textOf({ ...state, bytes: bytesOf(state) }) ?? '';
  const found = findSecretsInFile(text, /\.(?:jsonc?|toml)$/i.test(file));
  return found.flatMap(({ name, values: [value] }): Secret[] => (value ? [[value, name]] : []));
}

const toVariable = (name: string) =>
  name
    .replace(/\W+/g, '_')
    .replace(/^_+/, '')
    .replace(/^(?=\d)/, '_')
    .toUpperCase() || 'SECRET';

const shellQuoted = (value: string) => `'${value.replaceAll("'", String.raw`'\''`)}'`;

/**
 * The files save the secrets that these steps take away and put nowhere else, and the notes say where in `folder` they
 * are. `names` gives the variable for a value that became a reference, and `typed` the values that come from a form.
 */
export function findRemovedSecrets(
  steps: readonly Step[],
  { names: variables, typed }: { names: ReadonlyMap<string, string>; typed: ReadonlySet<string> },
  folder: string,
): { files: RemovedSecrets; notes: string[] } {
  const own = steps.filter(({ isPrivate }) => !isPrivate);
  const written = new Set(own.flatMap(({ after }) => (after.type === 'file' ? [after.hash] : [])));
  const files: RemovedSecrets = new Map();
  const notes: string[] = [];
  const lost = new Map([...typed].map((value) => [value, { name: variables.get(value), source: 'the form' }]));
  for (const { path: file, before, after } of own) {
    if (before.type !== 'file' || written.has(before.hash)) continue;
    // A key file is all secret. One that is only edited, such as ~/.claude.json, is searched like any other.
    if (after.type !== 'file' && isKeyFile(file, before)) {
      const copy = path.join(folder, `${files.size + 1}-${path.basename(file)}`);
      files.set(copy, before);
      notes.push(`${file} may hold secrets, so a copy is saved as ${copy}.`);
    } else {
      for (const [value, name] of secretsIn(file, before))
        lost.set(value, { name: variables.get(value) ?? toVariable(name), source: file });
    }
  }
  for (const { path: file, after } of lost.size > 0 ? own : [])
    for (const [value] of secretsIn(file, after)) if (!variables.has(value)) lost.delete(value);
  if (lost.size === 0) return { files, notes };

  const list = path.join(folder, 'variables.env');
  const sections = [...Map.groupBy(lost, ([, { source }]) => source)].flatMap(([source, secrets]) => [
    `# From ${JSON.stringify(source).slice(1, -1)}`,
    ...secrets.map(([value, { name }]) => `${name}=${shellQuoted(value)}`),
  ]);
  files.set(list, fileOf(Buffer.from(`${sections.join('\n')}\n`), 0o600));
  const names = [...new Set([...lost.values()].map(({ name }) => name))];
  const what = names.length > MAX_NAMED_IN_NOTE ? `${lost.size} secrets` : names.join(', ');
  notes.push(
    `So that no secret is lost, ${list} gets the value of ${what}. Only you can read that file, and it stays until you delete it.`,
  );
  return { files, notes };
}

/** If a secret cannot be saved, the function throws before anything else is written. */
export function saveRemovedSecrets(files: RemovedSecrets): void {
  try {
    for (const [file, content] of files) {
      makeFolder(path.dirname(file), 0o700);
      writeAtomically(file, () => piecesOf(content), undefined, 0o600);
    }
  } catch (error) {
    throw new DotdeckError('io_error', `A secret could not be saved, so nothing was changed. ${messageOf(error)}`);
  }
}
