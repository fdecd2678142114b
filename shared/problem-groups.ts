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

const UNREADABLE_KEYS: readonly DiagnosticCode[] = ['rejected_by_tool', 'ignored_key', 'skill_undescribed'];

/** A fault that Dotdeck reports under one of these codes has, in the tools, the consequences that are listed for it. */
const CONSEQUENCES: Partial<Record<DiagnosticCode, readonly DiagnosticCode[]>> = {
  frontmatter_not_yaml: UNREADABLE_KEYS,
  parse_error: UNREADABLE_KEYS,
  missing_field: ['rejected_by_tool', 'skill_undescribed'],
  skill_file_name: ['ignored_file'],
  skill_not_portable: ['rejected_by_tool'],
};

/** A value is a quotation, a path, a pattern, a name with hyphens or a number. A list of them counts as one. */
const ONE_VALUE = String.raw`(?:"(?:[^"\\]|\\.)*"|(?<!\S)[^\s"]*?(?:[/\\*]|\.[a-z])(?:\S*[^\s.,:;])?|\b\w+(?:-\w+)+|\b\d(?:[\d,]*\d)?\b)`;
const VALUES = new RegExp(`${ONE_VALUE}(?:(?:,| or| and) ${ONE_VALUE})*`, 'g');

export const shownSeverity = ({ severity, isMinor }: Diagnostic): Severity => (isMinor ? 'info' : severity);

export const toolNamesOf = ({ tools = [] }: Diagnostic) => tools.map((tool) => TOOL_NAMES[tool]).join(', ');

/** Dotdeck's scan found a fault, which costs something in the tools too. */
interface SameFault {
  own: Diagnostic;
  ofTools: Diagnostic[];
  /** The fault is shown under Dotdeck's code. Otherwise only the tools' word stands. */
  isShownAsOwn: boolean;
}

export function sameFaultsIn(diagnostics: readonly Diagnostic[]): SameFault[] {
  const byPath = Map.groupBy(
    diagnostics.filter(({ tools }) => tools),
    ({ source }) => source.path,
  );
  const taken = new Set<Diagnostic>();
  return diagnostics.flatMap((own) => {
    const codes = own.tools ? undefined : CONSEQUENCES[own.code];
    const same = codes && byPath.get(own.source.path)?.filter((each) => !taken.has(each) && codes.includes(each.code));
    if (!same?.length) return [];
    for (const each of same) taken.add(each);
    // A skill can break the Agent Skills rules in one way and a tool's in another.
    const isShownAsOwn = own.code !== 'skill_not_portable' && (own.severity !== 'info' || Boolean(own.fix));
    return { own, ofTools: same, isShownAsOwn };
  });
}

/** Dotdeck's own diagnostic keeps its code, place and fix, and gains what the fault costs in the tools. */
function join({ own: { isMinor: _, ...own }, ofTools, isShownAsOwn }: SameFault): Diagnostic[] {
  if (!isShownAsOwn) return ofTools;
  const isNote = own.severity === 'info';
  const message = (isNote ? ofTools : [own, ...ofTools]).map((each) => each.message).join(' ');
  const tools = [...new Set(ofTools.flatMap((each) => each.tools ?? []))];
  return [{ ...own, severity: isNote ? 'warning' : own.severity, message, tools }];
}

/** A fault that Dotdeck's scan found, and that costs something in a tool too, becomes one diagnostic. */
export function joinSameFaults(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  const faults = sameFaultsIn(diagnostics);
  const taken = new Set(faults.flatMap(({ ofTools }) => ofTools));
  const joined = new Map(faults.map((fault) => [fault.own, join(fault)]));
  return diagnostics.flatMap((each) => joined.get(each) ?? (taken.has(each) ? [] : each));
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
  const isInPath = (value: string) => source.path.endsWith(value) || names.includes(value.replace(/^"|"$/g, ''));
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
