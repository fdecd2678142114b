import { count } from '../../shared/count.ts';
import type { Diagnostic } from '../../shared/diagnostics.ts';
import {
  countProblems,
  groupProblems,
  ownValuesOf,
  type ProblemGroup,
  shownSeverity,
  toolNamesOf,
} from '../../shared/problem-groups.ts';
import type { Severity } from '../../shared/vocabulary.ts';
import type { Resolution } from '../protocol/resolve.ts';
import { note, oneLine, paint, shortPath } from './terminal.ts';

const COLOURS = { error: 'red', warning: 'yellow', info: 'cyan' } as const;
/** A group lists this many places below its first. */
const MOST_PLACES: Record<Severity, number> = { error: Infinity, warning: 10, info: 4 };

export const positionOf = ({ source }: Diagnostic, userHome: string) =>
  `${shortPath(source.path, userHome)}:${source.line}:${source.column}`;

export const labelOf = (problem: Diagnostic) =>
  problem.tools?.length ? `${problem.code} [${toolNamesOf(problem)}]` : problem.code;

export function formatDiagnostic(problem: Diagnostic, userHome: string): string {
  const severity = shownSeverity(problem);
  const position = paint('bold', positionOf(problem, userHome));
  return `${position}: ${paint(COLOURS[severity], severity)} ${paint('dim', labelOf(problem))}: ${oneLine(problem.message)}`;
}

function groupLines(group: ProblemGroup, userHome: string, verbose: boolean | undefined, lister: string): string[] {
  const [first, ...others] = group.places;
  const line = formatDiagnostic(first, userHome);
  if (others.length === 0) return [line];
  // A line that says "and 1 more" could as well name the place.
  const listed =
    !verbose && others.length > MOST_PLACES[group.severity] + 1 ? others.slice(0, MOST_PLACES[group.severity]) : others;
  const places = listed.map((place) => {
    const values = ownValuesOf(place, group).map((value) => shortValue(value, place, userHome));
    return `    ${positionOf(place, userHome)}  ${paint('dim', values.join('; '))}`.trimEnd();
  });
  const unlisted = others.length - listed.length;
  return [
    `${line} ${paint('bold', `(${count(group.places.length, 'place')})`)}`,
    ...places,
    ...(unlisted > 0 ? [paint('dim', `    and ${unlisted} more; ${lister} lists them all`)] : []),
  ];
}

function shortValue(value: string, { related }: Diagnostic, userHome: string): string {
  return related.some(({ path }) => path === value) ? shortPath(value, userHome) : oneLine(value);
}

/** A problem that repeats has one line with its count, and its other places below that. */
export function formatProblems(
  diagnostics: readonly Diagnostic[],
  userHome: string,
  verbose?: boolean,
  lister = 'check --verbose',
): string[] {
  return groupProblems(diagnostics).flatMap((group) => groupLines(group, userHome, verbose, lister));
}

export function tally(diagnostics: readonly Diagnostic[]): string {
  const counts = countProblems(groupProblems(diagnostics));
  return counts.map(({ text }) => text).join(', ') || 'No problems';
}

/** An entry that has an error is missing from a list or a run, which would otherwise pass for complete. */
export function noteErrors({ diagnostics }: Resolution): void {
  const errors = diagnostics.filter(({ severity }) => severity === 'error');
  if (errors.length > 0) note(`The files have ${tally(errors)}; "dotdeck check" lists them.`);
}
