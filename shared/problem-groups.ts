// People are shown problems through these functions, which say each thing once. JSON keeps one item for each place.
import { count } from './count.ts';
import type { Diagnostic } from './diagnostics.ts';
import { TOOL_NAMES } from './loading.ts';
import { type DiagnosticCode, SEVERITIES, type Severity } from './vocabulary.ts';

/** A group is one problem, at every place that has it. */
export interface ProblemGroup {
  /** The key stays the same while places come and go. */
  key: string;
  severity: Severity;
  places: [Diagnostic, ...Diagnostic[]];
}

const NOUNS: Record<Severity, string> = { error: 'error', warning: 'warning', info: 'note' };

/** A tool's message is about the same fault as Dotdeck's own code if it matches that code's pattern. */
const SAME_FAULT: Partial<Record<DiagnosticCode, RegExp>> = {
  frontmatter_not_yaml: /YAML/,
  missing_field: /description|front matter/,
  parse_error: /YAML|front matter|cannot use this file/,
  skill_file_name: /SKILL\.md/,
  skill_not_portable: /\bname\b|1,024/,
};
const REFUSALS: readonly DiagnosticCode[] = ['rejected_by_tool', 'ignored_file'];

/** A value is a quotation, a path, a pattern or a number. A list of them counts as one. */
const ONE_VALUE = String.raw`(?:"(?:[^"\\]|\\.)*"|(?<!\S)[^\s"]*?(?:[/\\*]|\.[a-z])(?:\S*[^\s.,:;])?|\b\d(?:[\d,]*\d)?\b)`;
const VALUES = new RegExp(`${ONE_VALUE}(?:(?:,| or| and) ${ONE_VALUE})*`, 'g');

export const shownSeverity = ({ severity, isMinor }: Diagnostic): Severity => (isMinor ? 'info' : severity);

export const toolNamesOf = ({ tools = [] }: Diagnostic) => tools.map((tool) => TOOL_NAMES[tool]).join(', ');

/** Dotdeck's own diagnostic keeps its code, place and fix, and gains what the fault costs in the tools. */
function join({ isMinor: _, ...own }: Diagnostic, ofTools: Diagnostic): Diagnostic {
  const isNote = own.severity === 'info';
  if (isNote && !own.fix) return ofTools;
  return {
    ...own,
    severity: isNote ? ofTools.severity : own.severity,
    message: isNote ? ofTools.message : `${own.message} ${ofTools.message}`,
    tools: ofTools.tools,
  };
}

/** A fault that Dotdeck's scan found, and for which a tool refuses the file, becomes one diagnostic. */
export function joinSameFaults(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  const refusals = Map.groupBy(
    diagnostics.filter(({ code }) => REFUSALS.includes(code)),
    ({ source }) => source.path,
  );
  const taken = new Set<Diagnostic>();
  const joined = diagnostics.map((own) => {
    const pattern = own.tools ? undefined : SAME_FAULT[own.code];
    const same =
      pattern && refusals.get(own.source.path)?.find((each) => !taken.has(each) && pattern.test(each.message));
    if (!same) return own;
    taken.add(same);
    return join(own, same);
  });
  return joined.filter((_, index) => !taken.has(diagnostics[index] as Diagnostic));
}

/** Each error has to be read and fixed, so errors are repeats only if they agree in their values too. */
function keyOf(problem: Diagnostic): string {
  const { code, message, tools = [] } = problem;
  const severity = shownSeverity(problem);
  return [severity, code, ...tools, severity === 'error' ? message : message.replace(VALUES, '…')].join('\n');
}

/** Repeats differ in nothing but their places and values. Errors come first, then warnings, then notes. */
export function groupProblems(diagnostics: readonly Diagnostic[]): ProblemGroup[] {
  const groups = [...Map.groupBy(joinSameFaults(diagnostics), keyOf)].flatMap(([key, [first, ...rest]]) =>
    first ? ({ key, severity: shownSeverity(first), places: [first, ...rest] } satisfies ProblemGroup) : [],
  );
  return groups.sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
}

/** The result holds the values in which a place's message differs from its group's first, unless its path has them. */
export function ownValuesOf({ message, source }: Diagnostic, { places: [first] }: ProblemGroup): string[] {
  const usual = first.message.match(VALUES) ?? [];
  const names = source.path.split(/[/\\]/).flatMap((name) => [name, name.replace(/\.\w+$/, '')]);
  const isInPath = (value: string) => source.path.endsWith(value) || names.some((name) => `"${name}"` === value);
  return (message.match(VALUES) ?? []).filter((value, index) => value !== usual[index] && !isInPath(value));
}

/** Each severity that occurs gets a text such as "2 warnings (9 places)". The worst comes first. */
export function countProblems(groups: readonly ProblemGroup[]): { severity: Severity; text: string }[] {
  return SEVERITIES.flatMap((severity) => {
    const own = groups.filter((group) => group.severity === severity);
    const places = own.reduce((sum, group) => sum + group.places.length, 0);
    const text = count(own.length, NOUNS[severity]) + (places > own.length ? ` (${count(places, 'place')})` : '');
    return own.length > 0 ? { severity, text } : [];
  });
}
