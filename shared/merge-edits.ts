import { diff3Merge, diffIndices } from 'node-diff3';
import { isJson, scopeFinder } from './line-scopes.ts';

/** In a conflict both sides changed the same lines, each in its own way. */
export interface MergeConflict {
  mine: string[];
  theirs: string[];
}

/** A part is a stretch of merged lines, or a conflict. */
export type MergePart = string[] | MergeConflict;
export type Choice = keyof MergeConflict | 'both';

/** A hunk is one side's replacement of the base's lines from `start` up to `end`. */
interface Hunk {
  side: keyof MergeConflict;
  start: number;
  end: number;
  lines: string[];
}

// Each line is compared together with its scope. A line holds no line break, so one can part the two.
const textOf = (token: string) => token.slice(token.lastIndexOf('\n') + 1);
const scopeOf = (token = '') => token.slice(0, token.lastIndexOf('\n') + 1);

export const isConflict = (part: MergePart): part is MergeConflict => !Array.isArray(part);

/** Lines that were replaced one for one make a hunk each, so that a conflict in one leaves the others to merge. */
function hunksOf(side: Hunk['side'], base: string[], changed: string[]): Hunk[] {
  return diffIndices(base, changed).flatMap(
    ({ buffer1: [start, length], buffer1Content: old, buffer2Content: lines }) =>
      length === lines.length && lines.every((line, index) => scopeOf(line) === scopeOf(old[index]))
        ? lines.map((line, index) => ({ side, start: start + index, end: start + index + 1, lines: [line] }))
        : [{ side, start, end: start + length, lines }],
  );
}

const isInsertion = ({ start, end }: Hunk) => start === end;

/** Hunks that meet without overlapping may still rule each other out. `first` ends where `second` starts. */
function conflictAtEdge(first: Hunk, second: Hunk): boolean {
  if (first.side === second.side || !(isInsertion(first) || isInsertion(second))) return false;
  if (isInsertion(first) && isInsertion(second)) return true;
  // New lines may belong to what the other side removed, or may be ones that it added too.
  const removes = [first, second].some(({ start, end, lines }) => lines.length < end - start);
  const added = new Set(first.lines);
  return removes || second.lines.some((line) => line.trim() !== '' && added.has(line));
}

/** diff3 counts changes to neighbouring lines as one conflict. This narrows it to the lines that both sides changed. */
function narrow(mine: string[], base: string[], theirs: string[]): MergePart[] {
  const hunks = [...hunksOf('mine', base, mine), ...hunksOf('theirs', base, theirs)];
  const groups: { start: number; end: number; hunks: Hunk[] }[] = [];
  for (const hunk of hunks.sort((a, b) => a.start - b.start || a.end - b.end)) {
    const group = groups.at(-1);
    const meets = (other: Hunk) => other.end === hunk.start && conflictAtEdge(other, hunk);
    if (group && (hunk.start < group.end || group.hunks.some(meets))) {
      group.hunks.push(hunk);
      group.end = Math.max(group.end, hunk.end);
    } else {
      groups.push({ start: hunk.start, end: hunk.end, hunks: [hunk] });
    }
  }

  const parts = groups.flatMap((group, index): MergePart[] => {
    const versionOf = (side: Hunk['side']) => {
      const own = group.hunks.filter((hunk) => hunk.side === side);
      const changed = own.flatMap(({ start, lines }, at) =>
        base.slice(own[at - 1]?.end ?? group.start, start).concat(lines),
      );
      return changed.concat(base.slice(own.at(-1)?.end ?? group.start, group.end));
    };
    const before = base.slice(groups[index - 1]?.end ?? 0, group.start);
    const [only, second] = group.hunks;
    if (only && !second) return [before, only.lines];
    const [ours, other] = [versionOf('mine'), versionOf('theirs')];
    if (JSON.stringify(ours) === JSON.stringify(other)) return [before, ours];
    // Adding to the end of a list gives its last line a comma. If both sides did, keeping both must not repeat it.
    const shared = ours[0] === other[0] && ours[0] === `${base[group.start]},` ? 1 : 0;
    return [before, ours.slice(0, shared), { mine: ours.slice(shared), theirs: other.slice(shared) }];
  });
  return [...parts, base.slice(groups.at(-1)?.end ?? 0)];
}

/** The user's text and the file's both started from `base`, and are merged three ways. `path` gives the format. */
export function mergeEdits(path: string, base: string, mine: string, theirs: string): MergePart[] {
  const versions = [mine, base, theirs].map((text) => text.split('\n'));
  const scopesOf = scopeFinder(path, versions);
  const [a = [], o = [], b = []] = versions.map((lines) => {
    const scopes = scopesOf(lines);
    return lines.map((line, index) => (scopes[index] && line.trim() ? `${scopes[index]}\n${line}` : line));
  });
  return diff3Merge(a, o, b)
    .flatMap(({ ok, conflict }) => (conflict ? narrow(conflict.a, conflict.o, conflict.b) : [ok]))
    .map((part) =>
      isConflict(part) ? { mine: part.mine.map(textOf), theirs: part.theirs.map(textOf) } : part.map(textOf),
    );
}

/** In JSON, a side that ended its list needs a comma before the other can follow. */
function bothSides(path: string, { mine, theirs }: MergeConflict): string[] {
  const last = mine.at(-1) ?? '';
  const needsComma = isJson(path) && /(["\d\]}]|true|false|null)$/.test(last) && /^\s*[^\s\]}]/.test(theirs[0] ?? '');
  return (needsComma ? mine.with(-1, `${last},`) : mine).concat(theirs);
}

/** The result is null while a conflict has no choice, so it never holds a conflict marker. */
export function mergedText(
  path: string,
  parts: readonly MergePart[],
  choiceFor: (conflict: MergeConflict) => Choice | undefined,
): string | null {
  const stretches: string[][] = [];
  for (const part of parts) {
    if (!isConflict(part)) {
      stretches.push(part);
      continue;
    }
    const choice = choiceFor(part);
    if (!choice) return null;
    stretches.push(choice === 'both' ? bothSides(path, part) : part[choice]);
  }
  return stretches.flat().join('\n');
}
