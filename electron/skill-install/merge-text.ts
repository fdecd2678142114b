// This file merges one text of a skill by lines. The texts have plain line endings.
import type { Hunk } from '../../shared/hunk.ts';
import { isConflict, mergeEdits } from '../../shared/merge-edits.ts';
import type { SkillConflictChoice } from '../../shared/skill-install.ts';
import { Report } from '../base/diagnostics.ts';
import { diffTexts } from '../formats/diff.ts';
import { parseDocument } from '../formats/front-matter.ts';

/** The versions are the base, the user's and the source's. */
export type Versions<T> = readonly [base: T, mine: T, theirs: T];

/** The function records a conflict between two contents, and gives the user's choice if there is one yet. */
export type Ask = (reason: string, contents: unknown, hunks: Hunk[]) => SkillConflictChoice | null;

const CONTEXT_LINES = 3;
const FRONT_MATTER = /^---[ \t]*\n(?:[^\n]*\n)*?---[ \t]*(?=\n|$)/;

/** A conflict with no choice leaves the user's lines. `skipped` lines of the file come before these texts. */
function mergeLines(path: string, versions: Versions<string>, ask: Ask, skipped = 0) {
  // What follows the last line break is no line, and must not be matched with an empty one.
  const ending = versions.every((text) => text.endsWith('\n')) ? '\n' : '';
  const [base = '', mine = '', theirs = ''] = versions.map((text) => text.slice(0, text.length - ending.length));
  const parts = mergeEdits(path, base, mine, theirs);
  const kept = parts.flatMap((part) => (isConflict(part) ? part.mine : part));
  const signed = (sign: string, lines: string[]) => lines.map((line) => sign + line);
  let [end, isSettled] = [0, true];
  const lines = parts.flatMap((part) => {
    const start = end;
    end += (isConflict(part) ? part.mine : part).length;
    if (!isConflict(part)) return part;
    const above = kept.slice(Math.max(0, start - CONTEXT_LINES), start);
    const below = kept.slice(end, end + CONTEXT_LINES);
    const [first, around] = [skipped + start - above.length + 1, above.length + below.length];
    const choice = ask('You and the source changed the same lines.', part, [
      {
        oldStart: first,
        oldLines: around + part.mine.length,
        newStart: first,
        newLines: around + part.theirs.length,
        lines: [signed(' ', above), signed('-', part.mine), signed('+', part.theirs), signed(' ', below)].flat(),
      },
    ]);
    isSettled &&= choice !== null;
    return choice === 'replace' ? part.theirs : part.mine;
  });
  return { text: lines.join('\n') + ending, isSettled };
}

/** Two sound changes can make front matter that cannot be read, as when both add one key in different places. */
function mergeFrontMatter(path: string, versions: Versions<string>, ask: Ask) {
  const isSound = (text: string) => {
    const report = new Report({ layer: 'workspace', path });
    return report.attempt(() => parseDocument(text, report)) !== undefined;
  };
  const [, mine, theirs] = versions;
  const { text, isSettled } = mergeLines(path, versions, ask);
  if (!isSettled || isSound(text) || !isSound(mine) || !isSound(theirs)) return text;
  const reason = "Together, your change and the source's would break the front matter.";
  return ask(reason, [mine, theirs], diffTexts(`${mine}\n`, `${theirs}\n`)) === 'replace' ? theirs : mine;
}

export function mergeText(path: string, versions: Versions<string>, ask: Ask): string {
  if (!/^skill\.md$/i.test(path)) return mergeLines(path, versions, ask).text;
  const [base, mine, theirs] = versions.map((text) => FRONT_MATTER.exec(text)?.[0]);
  if (!base || !mine || !theirs) return mergeFrontMatter(path, versions, ask);
  // The two are merged apart, so that a choice of one side's front matter loses nothing of the other's body.
  const head = mergeFrontMatter(path, [base, mine, theirs], ask);
  const bodies = [
    versions[0].slice(base.length),
    versions[1].slice(mine.length),
    versions[2].slice(theirs.length),
  ] as const;
  // A body starts with the line break that ends the fence, so its first line stands for the fence.
  return head + mergeLines(path, bodies, ask, head.split('\n').length - 1).text;
}
