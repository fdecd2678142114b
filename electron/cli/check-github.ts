// These are the workflow commands by which GitHub Actions puts a note on a line of a pull request.
import type { Diagnostic } from '../../shared/diagnostics.ts';
import { shownSeverity } from '../../shared/problem-groups.ts';
import { listedIn, type Report } from './check-report.ts';
import { labelOf } from './diagnostics.ts';
import { oneLine, plain, print, withoutWorkflowCommands } from './terminal.ts';

const COMMANDS = { error: 'error', warning: 'warning', info: 'notice' } as const;

// The runner takes a line for one command, but prints the message to a log that other programs read too.
const asData = (text: string) => withoutWorkflowCommands(oneLine(text)).replaceAll('%', '%25');
const asProperty = (text: string) => plain(text.replace(/[%\r\n:,]/g, encodeURIComponent));

function annotationOf(problem: Diagnostic): string {
  const { source, message, accepted } = problem;
  const properties = { file: source.path, line: source.line, col: source.column, title: labelOf(problem) };
  const written = Object.entries(properties).map(([name, value]) => `${name}=${asProperty(String(value))}`);
  const command = COMMANDS[accepted ? 'info' : shownSeverity(problem)];
  return `::${command} ${written.join(',')}::${asData(accepted ? `${message} Accepted: ${accepted}` : message)}`;
}

export function printAnnotations(report: Report): void {
  const gaps = report.gaps.map((gap) => `::notice title=Not checked::${asData(gap)}`);
  const lines = [...listedIn(report).map(annotationOf), ...gaps];
  if (lines.length > 0) print(lines.join('\n'));
}
