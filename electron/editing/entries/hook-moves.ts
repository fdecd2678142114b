// A hook and a command's shell lines mean something else in the other layer. These checks go before such a copy.
import { listOf } from '../../../shared/count.ts';
import { whyNotOverridden } from '../../../shared/entry-rules.ts';
import { DotdeckError } from '../../../shared/errors.ts';
import { shellLinesOf } from '../../formats/shell-lines.ts';
import type { ResolvedEntry } from '../../protocol/entry.ts';
import { lineOf } from '../../trust/hook-handlers.ts';
import { type ShellLine, scriptsOfShellLines } from '../../trust/shell-scripts.ts';
import { nameOf } from '../preview/effects.ts';
import type { EntryEditor } from './entry-editor.ts';

const RELATIVE_PROGRAM = /^"?(?:\.\.?|\$\{?\w+_PROJECT_DIR\}?"?)\/\S+/;

export function assertMayOverride(entry: ResolvedEntry): void {
  const refusal = whyNotOverridden(entry);
  if (refusal) throw new DotdeckError('refused', `The ${nameOf(entry)} ${refusal}.`);
  // The shell expands a hook's variables, so a saved secret could not take the literal one's place.
  if (entry.kind === 'hook' && entry.literalSecrets?.length) {
    const message = `The ${nameOf(entry)} holds what looks like a secret, and a workspace's files are shared. Write it as $NAME in ${entry.source.path} first.`;
    throw new DotdeckError('refused', message);
  }
}

function linesOf({ kind, fields }: ResolvedEntry): ShellLine[] {
  if (kind === 'hook') return fields.handlers.map(lineOf).filter((line) => line !== null);
  return kind === 'command' ? shellLinesOf(fields.body).map(({ command }) => command) : [];
}

/** What is global starts in whichever workspace is open, so a script's relative name would mean that workspace's. */
export function checkMoveToGlobal({ resolution, builder }: EntryEditor, entry: ResolvedEntry): void {
  const lines = linesOf(entry);
  const found = scriptsOfShellLines(lines, resolution.config).map(({ name }) => name);
  // A script that is not there yet is not found.
  const names =
    found.length > 0 ? found : lines.flatMap((line) => RELATIVE_PROGRAM.exec([line].flat().join(' '))?.[0] ?? []);
  if (names.length > 0) {
    const message = `The ${nameOf(entry)} runs ${listOf(names.slice(0, 3))} of this workspace. In the global layer that would mean whatever another repository keeps under that name. Move the script into your home, and name it by its full path first.`;
    throw new DotdeckError('refused', message);
  }
  if (lines.length > 0) builder.notes.push("Its commands will start in each workspace's folder, as your own.");
}
