import type { PlanView } from '../../shared/editing.ts';
import { maskLiteralSecrets } from '../secrets/masking.ts';
import { textOf } from './plan/file-state.ts';
import type { Plan, Step } from './plan/plan.ts';
import { changesIn, viewOf } from './plan/view.ts';

/** Whole files are masked, since what makes a value secret, such as the flag before it, may lie outside the hunk. */
function maskDiff(diff: string, { before, after }: Step): string {
  const masked = new Map<string, string>();
  for (const text of [before, after].map((state) => textOf(state) ?? '')) {
    const lines = maskLiteralSecrets(text).split(/\r?\n/);
    for (const [index, line] of text.split(/\r?\n/).entries())
      if (lines[index] !== line) masked.set(line, lines[index] ?? '');
  }
  return diff.replace(
    /(?<=^|\n)([ +-])([^\n]*)/g,
    (_, sign: string, line: string) => sign + (masked.get(line) ?? line),
  );
}

/** `viewOf`, with no literal secret in its diffs. */
export function maskedViewOf(plan: Plan): PlanView {
  const view = viewOf(plan);
  const steps = new Map(changesIn(plan).map((step) => [step.path, step]));
  const files = view.files.map((file) => {
    const step = steps.get(file.path);
    return step && file.action !== 'link' ? { ...file, diff: maskDiff(file.diff, step) } : file;
  });
  return { ...view, files };
}
