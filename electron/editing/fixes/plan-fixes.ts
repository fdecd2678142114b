import path from 'node:path';
import type { Diagnostic } from '../../../shared/diagnostics.ts';
import type { DiagnosticCode } from '../../../shared/vocabulary.ts';
import { parseConfig } from '../../config/parse.ts';
import { DotdeckError } from '../../errors.ts';
import { editFrontMatter } from '../../formats/front-matter-edit.ts';
import { withoutHiddenText } from '../../protocol/checks/hidden-text.ts';
import { likelyTransport } from '../../protocol/readers/mcp-servers.ts';
import type { Position } from '../../protocol/report.ts';
import type { Resolution } from '../../protocol/resolve.ts';
import { jsonPathOf, objectAt, referToSecrets } from '../entries/json-entries.ts';
import { Workbench } from '../entries/workbench.ts';
import { setJsonValue } from '../json-edit.ts';
import type { Plan } from '../plan/plan.ts';
import { quoteLooseValue, quoteToLineEnd, replaceWord } from './in-place.ts';

type Fixer = (text: string, problem: Diagnostic, bench: Workbench) => string;

const SECRET_NOTE = 'Set each variable to the secret that it replaces. Afterwards only the journal holds the old text.';

const comparePositions = (a: Partial<Position>, b: Partial<Position>) =>
  (a.line ?? 0) - (b.line ?? 0) || (a.column ?? 0) - (b.column ?? 0);

/** The server or preset in which a problem lies. */
function ownerOf(bench: Workbench, { source }: Diagnostic) {
  const entry = bench.resolution.entries
    .filter((each) => each.source.path === source.path && comparePositions(each.source, source) <= 0)
    .sort((a, b) => comparePositions(a.source, b.source))
    .at(-1);
  if (!entry) throw new DotdeckError('stale', 'That entry is no longer there.');
  return { name: entry.spelling, at: jsonPathOf(bench, entry) };
}

const IN_PLACE: Partial<Record<DiagnosticCode, (text: string, at: Position) => string>> = {
  frontmatter_not_yaml: quoteLooseValue,
  truncated_value: quoteToLineEnd,
};

/** These need no position in the text that they are given, so they come after all that do. */
const ANYWHERE: Partial<Record<DiagnosticCode, Fixer>> = {
  invisible_text: withoutHiddenText,
  skill_not_portable: (text, { source }) => editFrontMatter(text, { name: path.basename(path.dirname(source.path)) }),
  conflicting_fields(text, problem, bench) {
    const { at } = ownerOf(bench, problem);
    return setJsonValue(text, [...at, 'transport'], likelyTransport(Object.keys(objectAt(text, at))));
  },
  literal_secret(text, problem, bench) {
    const { name, at } = ownerOf(bench, problem);
    if (!bench.draft.notes.includes(SECRET_NOTE)) bench.draft.notes.push(SECRET_NOTE);
    return referToSecrets(bench, name, text, at);
  },
};

function applyFix(bench: Workbench, problem: Diagnostic): void {
  const { code, source, replace } = problem;
  const { draft } = bench;
  if (code === 'skill_file_name') {
    draft.renameFile(source.path, path.join(path.dirname(source.path), 'SKILL.md'));
    return;
  }
  bench.resolvedText(source.path);
  bench.change(source.path, (text) => {
    if (!replace) return IN_PLACE[code]?.(text, source) ?? ANYWHERE[code]?.(text, problem, bench) ?? text;
    const replaced = replaceWord(text, source, replace);
    // Two renames that are each right can clash, and nothing runs on a configuration that does not load.
    if (code === 'unknown_field' && bench.resolution.config.files.includes(source.path))
      parseConfig(source.path, replaced);
    return replaced;
  });
}

const stageOf = ({ code }: Diagnostic) => (code === 'skill_file_name' ? 2 : Number(code in ANYWHERE));
const identify = ({ code, fix, source }: Diagnostic) =>
  JSON.stringify([code, fix, source.path, source.line, source.column]);

/** One plan for the fixes of these problems. Only what this resolution found itself is acted on. */
export function planFixes(resolution: Resolution, asked: readonly Diagnostic[]): Plan {
  const wanted = new Set(asked.map(identify));
  const problems = resolution.diagnostics.filter((each) => each.fix && wanted.has(identify(each)));
  if (new Set(problems.map(identify)).size < wanted.size)
    throw new DotdeckError('stale', 'That problem has no fix, or is no longer there. Save the file, and look again.');

  const bench = new Workbench(resolution);
  const failures: DotdeckError[] = [];
  // From the bottom up, so that no fix moves the place of one that is still to come.
  for (const problem of problems.sort((a, b) => stageOf(a) - stageOf(b) || comparePositions(b.source, a.source))) {
    try {
      applyFix(bench, problem);
    } catch (error) {
      if (!(error instanceof DotdeckError)) throw error;
      failures.push(error);
      bench.draft.notes.push(`Not fixed: ${error.message}`);
    }
  }
  if (failures[0] && failures.length === problems.length) throw failures[0];
  const fixed = problems.length - failures.length;
  return bench.draft.toPlan((problems.length === 1 && problems[0]?.fix) || `Fix ${fixed} problems`);
}
