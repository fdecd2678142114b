import { count } from '../../shared/count.ts';
import type { Diagnostic } from '../../shared/diagnostics.ts';
import { SEVERITIES } from '../../shared/vocabulary.ts';
import type { Resolution } from '../protocol/resolve.ts';
import { note, oneLine, paint, shortPath } from './terminal.ts';

const COLOURS = { error: 'red', warning: 'yellow', info: 'cyan' } as const;
const NOUNS = { error: 'error', warning: 'warning', info: 'note' };

export function formatDiagnostic({ severity, code, message, source }: Diagnostic, userHome: string): string {
  const position = `${shortPath(source.path, userHome)}:${source.line}:${source.column}`;
  return `${paint('bold', position)}: ${paint(COLOURS[severity], severity)} ${paint('dim', code)}: ${oneLine(message)}`;
}

export function tally(diagnostics: readonly Diagnostic[]): string {
  const counts = SEVERITIES.map(
    (severity) => [severity, diagnostics.filter((each) => each.severity === severity).length] as const,
  );
  return (
    counts.flatMap(([severity, number]) => (number > 0 ? [count(number, NOUNS[severity])] : [])).join(', ') ||
    'No problems'
  );
}

/** An entry that has an error is missing from a list or a run, which would otherwise pass for complete. */
export function noteErrors({ diagnostics }: Resolution): void {
  const errors = diagnostics.filter(({ severity }) => severity === 'error');
  if (errors.length > 0) note(`The files have ${count(errors.length, 'error')}; "dotdeck check" lists them.`);
}
