import type { Diagnostic } from '../../shared/diagnostics.ts';
import type { Missing, MissingPlace } from '../../shared/doctor.ts';
import { type Kind, topNameOf } from '../../shared/kinds.ts';
import type { Entry, Root } from '../../shared/manifest.ts';
import { groupProblems, type ProblemGroup } from '../../shared/problem-groups.ts';
import { losesWholeFile } from '../../shared/vocabulary.ts';
import type { Snapshot } from '../../shared/workspace.ts';
import { agentConfigOf, sharesFile } from './entries.ts';

const pressing = new WeakMap<readonly Diagnostic[], ProblemGroup[]>();

/** The sidebar and Overview count these at every render: errors and warnings, each once however many places have it. */
export function pressingProblems(diagnostics: readonly Diagnostic[]): ProblemGroup[] {
  const groups = pressing.get(diagnostics) ?? groupProblems(diagnostics).filter(({ severity }) => severity !== 'info');
  pressing.set(diagnostics, groups);
  return groups;
}

/** A dangling link that is also a problem of the files counts once. */
export function countPressing(diagnostics: readonly Diagnostic[], missing: readonly Missing[]): number {
  const groups = pressingProblems(diagnostics);
  const isReported = ({ path }: MissingPlace) =>
    groups.some(({ places }) => places.some(({ source }) => source.path === path));
  return groups.length + missing.filter(({ kind, places }) => kind !== 'link' || !places.every(isReported)).length;
}

const pathsOf = (entries: Snapshot['entries']) => new Set(entries.map(({ source }) => source.path));

function concerns(path: string, kinds: readonly Kind[], roots: readonly Root[]): boolean {
  const folders = roots.filter(({ layer }) => layer !== 'explicit');
  if (folders.some((root) => root.path === path)) return true;
  const names = path.toLowerCase().split(/[/\\]/);
  const root = folders.find((each) => path.startsWith(each.path) && /[/\\]/.test(path.charAt(each.path.length)));
  // Skills are also read from other tools' folders.
  if (!root) return kinds.includes('skill') && names.includes('skills');
  const name = names[root.path.split(/[/\\]/).length];
  return kinds.some((kind) => topNameOf(kind) === name || (kind === 'command' && name === 'workflows'));
}

/**
 * These problems may have cost entries of these kinds: the errors in their places, then the warnings of files that gave
 * none.
 */
export function problemsOfKinds(kinds: readonly Kind[], snapshot: Snapshot): Diagnostic[] {
  const { entries, summary } = snapshot;
  // An accepted finding still explains why an entry is missing.
  const diagnostics = snapshot.diagnostics.concat(snapshot.accepted);
  // Another tool's problem costs Dotdeck nothing.
  const found = diagnostics.filter(({ source, tools }) => !tools && concerns(source.path, kinds, summary?.roots ?? []));
  const listed = pathsOf(found.length > 0 ? entries : []);
  return [
    ...found.filter(({ severity }) => severity === 'error'),
    ...found.filter(({ severity, source }) => severity === 'warning' && !listed.has(source.path)),
  ];
}

/** These problems are in files that gave no entry at all, so no row of a list can show them. */
export function unreadFiles(kinds: readonly Kind[], snapshot: Snapshot): Diagnostic[] {
  const errors = problemsOfKinds(kinds, snapshot).filter(losesWholeFile);
  const listed = pathsOf(errors.length > 0 ? snapshot.entries : []);
  return errors.filter(({ source }) => !listed.has(source.path));
}

/** In a shared file, an entry owns the lines from its own to the next entry's. */
export function problemsOf(entry: Entry, entries: readonly Entry[], diagnostics: readonly Diagnostic[]): Diagnostic[] {
  const { path, line: start = 1 } = entry.source;
  const shared = sharesFile(entry);
  const laterLines = shared
    ? entries
        .filter(({ source }) => source.path === path)
        .map(({ source }) => source.line ?? 1)
        .filter((line) => line > start)
    : [];
  const end = laterLines.reduce((a, b) => Math.min(a, b), Infinity);
  const agentConfig = agentConfigOf(entry)?.toLowerCase();

  return diagnostics.filter(({ source, related }) =>
    [source, ...related].some(({ path: other, line = start }) =>
      other === path ? !shared || (line >= start && line < end) : other.toLowerCase() === agentConfig,
    ),
  );
}
