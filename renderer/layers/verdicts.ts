// These functions decide what the details say of a row: which verdicts, in which order, and on which lines.
import type { Diagnostic } from '../../shared/diagnostics.ts';
import { type LoadState, TOOL_NAMES, type ViewedToolId } from '../../shared/loading.ts';
import { shownSeverity } from '../../shared/problem-groups.ts';
import { countedEntry, isPartOfFile, realPathOf, type ToolRow, type Verdict } from '../../shared/tool-rows.ts';
import type { ShownRow } from './tool-filters.ts';

/** What needs attention comes first, then what is in use, and then the rest. */
const ORDER: readonly LoadState[] = [
  'rejected',
  'cut',
  'conflict',
  'untrusted',
  'loaded',
  'on-demand',
  'shadowed',
  'disabled',
  'ignored',
];

/** A state with a fix needs more attention than any that is in use. */
function rankOf({ entry: { state, fix } }: Verdict): number {
  return Math.min(ORDER.indexOf(state), fix ? ORDER.indexOf('untrusted') : Infinity);
}

const byAttention = (a: Verdict, b: Verdict) => rankOf(a) - rankOf(b);
const byState = (a: Verdict, b: Verdict) => ORDER.indexOf(a.entry.state) - ORDER.indexOf(b.entry.state);

/** A row opens on the file that most needs attention, and on a file rather than a link to it. */
export function leadingVerdict(verdicts: readonly Verdict[]): Verdict | undefined {
  const isLink = ({ entry }: Verdict) => Number(entry.realPath !== undefined);
  const isGlobal = ({ entry }: Verdict) => Number(entry.layer === 'global');
  return verdicts.toSorted((a, b) => byState(a, b) || isGlobal(a) - isGlobal(b) || isLink(a) - isLink(b))[0];
}

export interface RowFile {
  path: string;
  leading: Verdict;
  verdicts: Verdict[];
}

/** What no tool reads comes last. The repository's files come before the user's, and files before links. */
export function filesOf({ verdicts: all }: ToolRow): RowFile[] {
  const files = [...Map.groupBy(all, ({ entry }) => entry.path)].flatMap(([path, verdicts]) => {
    const leading = leadingVerdict(verdicts);
    return leading ? { path, leading, verdicts } : [];
  });
  const read = new Set(all.flatMap(({ entry }) => (entry.state === 'ignored' ? [] : [entry.path, realPathOf(entry)])));
  const orderOf = ({ leading: { entry } }: RowFile) =>
    4 * Number(!read.has(entry.path)) + 2 * Number(entry.layer === 'global') + Number(!!entry.realPath);
  return files.sort((a, b) => orderOf(a) - orderOf(b) || (a.path < b.path ? -1 : 1));
}

/** Each tool speaks of the entry that counts for it and, if it looks at the chosen file too, of that one. */
export function verdictsOn(row: ToolRow, tools: readonly ViewedToolId[], path: string): Verdict[] {
  return tools.flatMap((tool) => {
    const counted = countedEntry(row, tool);
    if (!counted) return [];
    const chosen = row.verdicts.flatMap((each) => (each.tool === tool && each.entry.path === path ? each.entry : []));
    const entries =
      counted.state === 'ignored'
        ? [chosen[0] ?? counted]
        : [
            counted,
            ...chosen.filter((entry) => entry !== counted && !entry.sameAs && (entry.state !== 'ignored' || entry.fix)),
          ];
    return entries.map((entry) => ({ tool, entry }));
  });
}

export interface VerdictLine {
  /** The first verdict stands for all, since they have one file, state and reason. */
  first: Verdict;
  verdicts: Verdict[];
  /** The text follows the tools' names. */
  text: string;
}

/** Most reasons start with the tool's name, which a line or a column has shown already. */
export function withoutSubject({ tool, entry: { reason } }: Verdict): string {
  const subject = `${TOOL_NAMES[tool]} `;
  return reason.startsWith(subject) ? reason.slice(subject.length) : reason;
}

/** A stopped tool starts its reasons with the fault, which a column of them would repeat in every row. */
export function withoutStop({ tool, entry }: Verdict, whyStopped: string | undefined): Verdict {
  return whyStopped
    ? { tool, entry: { ...entry, reason: entry.reason.replace(`${whyStopped} After that: `, '') } }
    : { tool, entry };
}

/** Tools with one reason share a line. */
export function toLines(verdicts: readonly Verdict[]): VerdictLine[] {
  const groups = Map.groupBy(verdicts.toSorted(byAttention), (verdict) =>
    [verdict.entry.state, verdict.entry.path, verdict.entry.cut?.line, withoutSubject(verdict)].join('\n'),
  );
  return [...groups.values()].flatMap((group) => {
    const [first] = group;
    if (!first) return [];
    const rest = withoutSubject(first);
    // The commonest reason is simple enough to be put in the plural.
    if (group.length > 1 && /^does not read \S+$/.test(rest))
      return { first, verdicts: group, text: ` ${rest.replace('does', 'do')}` };
    const joint = rest === first.entry.reason ? ':' : group.length > 1 ? ': Each' : '';
    return { first, verdicts: group, text: `${joint} ${rest}` };
  });
}

/** In a file that holds several entries, one owns the lines from its own to the next one's. */
export function problemsAt(verdict: Verdict, rows: readonly ToolRow[], diagnostics: readonly Diagnostic[]) {
  const { path, realPath, line: start = 1 } = verdict.entry;
  const inFile = diagnostics.filter(({ source }) => source.path === path || source.path === realPath);
  if (inFile.length === 0 || !isPartOfFile(verdict)) return inFile;
  let end = Infinity;
  for (const { verdicts } of rows)
    for (const { entry } of verdicts)
      if (entry.path === path && entry.line && entry.line > start) end = Math.min(end, entry.line);
  return inFile.filter(({ source: { line } }) => line >= start && line < end);
}

/** The icon of a row for all tools stands for each of its files, so its details have the others' warnings too. */
export function problemsOfRow(
  row: ShownRow,
  shown: Verdict,
  rows: readonly ToolRow[],
  diagnostics: readonly Diagnostic[],
) {
  const others = row.own ? [] : filesOf(row).flatMap(({ leading }) => problemsAt(leading, rows, diagnostics));
  const warnings = others.filter((problem) => shownSeverity(problem) !== 'info');
  return [...new Set([...problemsAt(shown, rows, diagnostics), ...warnings])];
}
