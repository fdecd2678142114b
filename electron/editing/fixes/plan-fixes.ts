import path from 'node:path';
import { count } from '../../../shared/count.ts';
import type { Diagnostic } from '../../../shared/diagnostics.ts';
import { DotdeckError } from '../../../shared/errors.ts';
import { ReadError } from '../../base/diagnostics.ts';
import { parseConfig } from '../../config/parse.ts';
import { editFrontMatter } from '../../formats/front-matter-edit.ts';
import { readJson } from '../../formats/json.ts';
import { editJson, type JsonEdit } from '../../formats/json-edit.ts';
import { comparePositions, lastAtOrBefore } from '../../formats/positions.ts';
import { withoutAccepted } from '../../inspection/accepted/index.ts';
import { withoutHiddenText } from '../../protocol/checks/hidden-text.ts';
import type { ResolvedEntry } from '../../protocol/entry.ts';
import { likelyTransport } from '../../protocol/kinds/mcp-server.ts';
import type { Resolution } from '../../protocol/resolve.ts';
import { EntryEditor } from '../entries/entry-editor.ts';
import { jsonPathOf, objectIn, secretEdits } from '../entries/json-entries.ts';
import type { Plan } from '../plan/plan.ts';
import { PlanBuilder } from '../plan/plan-builder.ts';
import type { LookUp } from '../secret-references.ts';
import { chooseFixes, secretsInIgnoredFiles } from './choose-fixes.ts';
import { quoteLooseValue, quoteToLineEnd, replaceWord } from './in-place.ts';

/** An attempt runs the work for these problems. If it fails they count as not fixed, and the others go on. */
type Attempt = (problems: readonly Diagnostic[], work: () => void) => void;

const renamesFile = ({ code }: Diagnostic) => code === 'skill_file_name' || code === 'entry_file_name';
const editsJson = ({ code }: Diagnostic) => code === 'literal_secret' || code === 'conflicting_fields';
const isInPlace = ({ code, replace }: Diagnostic) =>
  Boolean(replace) || code === 'frontmatter_not_yaml' || code === 'truncated_value';

/** The fixes are made from the bottom up, so that none moves the position of one that is still to come. */
function fixInPlace(
  editor: EntryEditor,
  file: string,
  resolved: string,
  problems: Diagnostic[],
  attempt: Attempt,
): string {
  const lineStarts = [0, ...Array.from(resolved.matchAll(/\n/g), ({ index }) => index + 1)];
  let text = resolved;
  for (const problem of problems.toReversed()) {
    const { code, source, replace } = problem;
    attempt([problem], () => {
      const quote = code === 'truncated_value' ? quoteToLineEnd : quoteLooseValue;
      const offset = (lineStarts[source.line - 1] ?? 0) + source.column - 1;
      const fixed = replace ? replaceWord(text, offset, replace) : quote(text, source);
      // Two renames that are each right can clash, and nothing runs on a configuration that does not load.
      if (editor.resolution.config.files.includes(file)) parseConfig(file, fixed);
      text = fixed;
    });
  }
  return text;
}

/** `entries` are the file's servers or presets, in its order. */
function fixJson(
  editor: EntryEditor,
  text: string,
  entries: ResolvedEntry[],
  problems: Diagnostic[],
  attempt: Attempt,
): string {
  const data = readJson(text);
  const edits: JsonEdit[] = [];
  const byOwner = Map.groupBy(problems, ({ source }) => lastAtOrBefore(entries, source, (entry) => entry.source));
  for (const [owner, own] of byOwner) {
    attempt(own, () => {
      if (!owner) throw new DotdeckError('stale', 'That entry is no longer there.');
      const at = jsonPathOf(editor, owner);
      const entry = objectIn(data, at);
      const codes = new Set(own.map(({ code }) => code));
      if (codes.has('literal_secret')) edits.push(...secretEdits(editor, owner.spelling, entry, at));
      if (codes.has('conflicting_fields'))
        edits.push({ at: [...at, 'transport'], value: likelyTransport(Object.keys(entry)) });
    });
  }
  return editJson(text, edits);
}

/** All of one file's fixes make one change, however many there are. Those that need a position come first. */
function fixText(
  editor: EntryEditor,
  file: string,
  entries: ResolvedEntry[],
  problems: Diagnostic[],
  attempt: Attempt,
): void {
  editor.resolvedText(file);
  editor.change(file, (resolved) => {
    let text = fixInPlace(editor, file, resolved, problems.filter(isInPlace), attempt);
    const others = problems.filter((problem) => !isInPlace(problem));
    if (others.some(editsJson)) text = fixJson(editor, text, entries, others.filter(editsJson), attempt);
    for (const problem of others.filter((each) => !editsJson(each))) {
      attempt([problem], () => {
        if (problem.code === 'invisible_text') text = withoutHiddenText(text);
        if (problem.code === 'skill_not_portable')
          text = editFrontMatter(text, { name: path.basename(path.dirname(file)) });
      });
    }
    return text;
  });
}

export const identify = ({ code, fix, source }: Diagnostic) =>
  JSON.stringify([code, fix, source.path, source.line, source.column]);

/**
 * One plan makes the fixes of all these problems. It acts only on what this resolution found itself. With
 * `sparesIgnored`, a secret stays in a file that Git ignores.
 */
export async function planFixes(
  resolution: Resolution,
  asked: readonly Diagnostic[],
  lookUp?: LookUp,
  { sparesIgnored = asked.length > 1 } = {},
): Promise<Plan> {
  const wanted = new Set(asked.map(identify));
  const found = resolution.diagnostics.filter((each) => each.fix && wanted.has(identify(each)));
  if (new Set(found.map(identify)).size < wanted.size)
    throw new DotdeckError('stale', 'That problem has no fix, or is no longer there. Save the file, and look again.');

  const editor = new EntryEditor(resolution, lookUp);
  const { builder } = editor;
  const spared = new Set(sparesIgnored ? await secretsInIgnoredFiles(resolution.config, found) : []);
  for (const file of new Set([...spared].map(({ source }) => source.path)))
    builder.notes.push(
      `Git ignores ${file}, so its secrets stay in it. To replace one all the same, choose its fix alone.`,
    );
  const problems = found.filter((each) => !spared.has(each)).sort((a, b) => comparePositions(a.source, b.source));

  const failures = new Map<Diagnostic, DotdeckError>();
  const attempt: Attempt = (own, work) => {
    try {
      work();
    } catch (error) {
      if (!(error instanceof DotdeckError || error instanceof ReadError)) throw error;
      const file = own[0]?.source.path ?? '';
      const message = error.message.includes(file) ? error.message : `${file}: ${error.message}`;
      for (const problem of own) failures.set(problem, new DotdeckError(error.code, message));
      builder.notes.push(`Not fixed: ${message}`);
    }
  };
  const inOrder = resolution.entries.toSorted((a, b) => comparePositions(a.source, b.source));
  const entries = Map.groupBy(inOrder, ({ source }) => source.path);
  for (const [file, own] of Map.groupBy(problems, ({ source }) => source.path)) {
    const inText = own.filter((problem) => !renamesFile(problem));
    if (inText.length > 0) attempt(inText, () => fixText(editor, file, entries.get(file) ?? [], inText, attempt));
    for (const problem of own.filter(renamesFile))
      attempt([problem], () =>
        builder.renameFile(file, path.join(path.dirname(file), problem.replace?.to ?? 'SKILL.md')),
      );
  }
  const [failure] = failures.values();
  if (failure && failures.size === problems.length) throw failure;
  return editor.toPlan(
    (problems.length === 1 && problems[0]?.fix) || `Fix ${count(problems.length - failures.size, 'problem')}`,
  );
}

export interface FilePosition {
  /** An error quotes the position as the user wrote it. */
  written: string;
  file: string;
  line: number;
  column?: number;
}

/** The fixes at the `only` positions are selected, or else all that are made together. */
export interface FixSelection {
  only?: readonly FilePosition[];
  /** The user's own files are fixed too. */
  global?: boolean;
}

export function isAt({ source }: Diagnostic, { file, line, column }: FilePosition): boolean {
  const isAtColumn = column === undefined || source.column === column;
  return source.line === line && isAtColumn && PlanBuilder.targetOf(source.path) === PlanBuilder.targetOf(file);
}

export function fixableAt(diagnostics: readonly Diagnostic[], position: FilePosition): Diagnostic[] {
  return diagnostics.filter((each) => each.fix && isAt(each, position));
}

/** Each of the `only` positions has a fix among Dotdeck's own problems. */
export async function planSelectedFixes(
  resolution: Resolution,
  { only, global }: FixSelection,
  loadLookUp: () => Promise<LookUp>,
): Promise<Plan> {
  const { config, diagnostics } = resolution;
  const chosen =
    only?.flatMap((position) => fixableAt(diagnostics, position)) ??
    (await chooseFixes(config, await withoutAccepted(diagnostics, resolution), { global })).together;
  // Only a secret that becomes a reference is worth starting the login shell for.
  const lookUp = chosen.some(({ code }) => code === 'literal_secret') ? await loadLookUp() : undefined;
  return planFixes(resolution, chosen, lookUp, { sparesIgnored: false });
}
