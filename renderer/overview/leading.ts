// Overview has room for a few of each thing. These functions choose them.
import type { ProblemGroup } from '../../shared/problem-groups.ts';
import type { DiagnosticCode } from '../../shared/vocabulary.ts';

const MAX_PROBLEMS = 4;
/** These problems cost a tool its instructions, or a whole file. */
const COSTLY: readonly DiagnosticCode[] = ['instructions_hidden', 'instructions_cut', 'rejected_by_tool'];

/** A short list has the first item of each sort before the second of any, and keeps the items' order. */
export function leadingOfEach<Item>(items: readonly Item[], sortOf: (item: Item) => string, limit: number): Item[] {
  const firsts = [...Map.groupBy(items, sortOf).values()].flatMap((ofSort) => ofSort.slice(0, 1));
  const chosen = [...new Set([...firsts, ...items])].slice(0, limit);
  return items.filter((item) => chosen.includes(item));
}

/** Errors lead, then the repository's problems come before the user's, and of each the costly ones first. */
export function leadingProblems(groups: readonly ProblemGroup[]): ProblemGroup[] {
  const rankOf = ({ severity, places: [{ source, code }] }: ProblemGroup) =>
    4 * Number(severity !== 'error') + 2 * Number(source.layer !== 'workspace') + Number(!COSTLY.includes(code));
  const sorted = groups.toSorted((a, b) => rankOf(a) - rankOf(b));
  return leadingOfEach(sorted, ({ places: [{ code }] }) => code, MAX_PROBLEMS);
}
