// The editor shows what the other tools would make of a text that is not saved yet.
import type { Diagnostic } from '../../../shared/diagnostics.ts';
import { diagnostic, ReadError } from '../../base/diagnostics.ts';
import { runToEnd } from '../../base/slices.ts';
import { readDocument } from '../../formats/front-matter-edit.ts';
import { parseJson } from '../../formats/json.ts';
import { parseToml } from '../../formats/toml.ts';
import { findContentProblems } from '../../inspection/content/problems.ts';
import type { Inspection } from '../../inspection/inspect-tools.ts';
import { findToolProblems } from '../../inspection/problems.ts';
import { layerOf } from '../../inspection/views.ts';
import type { Step } from '../plan/plan.ts';
import type { Preview } from './preview.ts';
import { inspectAfter, toolEffectsBetween } from './tool-effects.ts';

/** Instructions have no front matter, so a rule on their first line is no fault. */
export function syntaxErrorsOf(inspection: Inspection, file: string, text: string): Diagnostic[] {
  const hasFrontMatter = () => inspection.agentFiles.some(({ kind, path }) => path === file && kind !== 'instructions');
  try {
    if (/\.jsonc?$/i.test(file)) parseJson(text);
    else if (/\.toml$/i.test(file)) parseToml(text);
    else if (/\.(mdc?|markdown)$/i.test(file) && hasFrontMatter()) readDocument(text);
    return [];
  } catch (error) {
    if (!(error instanceof ReadError)) throw error;
    const source = { layer: layerOf(file, inspection), path: file, ...error.at };
    return [diagnostic('error', error.code, error.message, source)];
  }
}

/** The diagnostics are those of `file`, by whichever of its names the tools reach it. */
export async function previewForTools(before: Inspection, steps: readonly Step[], file: string): Promise<Preview> {
  const after = await inspectAfter(before, steps);
  const realPath = after.files.realPath(file);
  const content = runToEnd(findContentProblems(after, { only: realPath }));
  const diagnostics = [...findToolProblems(after), ...content.problems].flatMap(({ diagnostic: found }) =>
    after.files.realPath(found.source.path) === realPath ? { ...found, source: { ...found.source, path: file } } : [],
  );
  return { effects: toolEffectsBetween(before, after, steps), diagnostics };
}
