// This file finds the changes that only repeat another, as the exported copies that `dotdeck.lock` lists do.
import path from 'node:path';
import { LOCK_NAME } from '../../shared/vocabulary.ts';
import { withoutBlock } from '../formats/exported-block.ts';
import { bodyOf } from '../formats/front-matter.ts';
import { parseLock } from '../formats/lock.ts';
import { normalizeId } from '../formats/names.ts';
import { withoutRules } from '../formats/rule-block.ts';
import { SHARED_FOLDER } from '../tools/load/agent-names.ts';
import { asMarkdown } from '../tools/load/claude-code/front-matter.ts';
import { parserOf } from '../tools/load/entry-keys.ts';
import { relativeName } from '../tools/load/folders.ts';
import { isText } from '../tools/load/values.ts';
import { describeNeighbours, readOr, textOf } from './compare-files.ts';
import { type Change, detail } from './report.ts';
import type { Side, Sides } from './sides.ts';

/** A file of instructions is more than a copy where its author's own text changed too. */
function isOnlyExported({ before, after, root }: Sides, { path: name }: Change): boolean {
  const [was, is] = [before, after].map((side) =>
    withoutRules(withoutBlock(textOf(side, path.join(root, name)) ?? '')).trim(),
  );
  return was === is;
}

/** An export changes as many lines of a copy as were changed in its entry, unless it writes another format. */
function isEditedApart(copy: Change, source: Change): boolean {
  const [lines, own] = [copy, source].map(
    ({ details }) => details.find(({ summary }) => /^[+−]/.test(summary))?.summary,
  );
  return copy.change === 'changed' && lines !== undefined && lines !== own;
}

/** A copy in TOML has the entry's text among its values. */
function linesOf(side: Side, file: string): string[] {
  const [text, parser] = [textOf(side, file) ?? '', parserOf(file)];
  const data = parser && side.inspection.files.parse(file, parser).value?.data;
  return splitLines(parser ? Object.values(data ?? {}) : [bodyOf(text)]);
}

/** An export respells placeholders and shell lines, so only the other words of a line count. */
const splitLines = (values: readonly unknown[]) =>
  values
    .filter(isText)
    .flatMap((text) =>
      text.split('\n').map((line) => line.replace(/^<!-- dotdeck:[^<>]*-->$|\$\w+|\{\{\w+\}\}|[!`{}]/g, '').trim()),
    );

/** The lock is the pull request's own, so a copy is believed only if what is new in it stands in its entry too. */
function addsOwnText(sides: Sides, copy: Change, source: Change): boolean {
  if (copy.change === 'removed' || !source.path.toLowerCase().endsWith('.md')) return false;
  const { root, before, after } = sides;
  const [file, original] = [path.join(root, copy.path), path.join(root, source.path)];
  if (source.kind === 'skill' && describeNeighbours({ ...sides, before: after }, original, file).length > 0)
    return true;
  const values = splitLines([source.id, ...Object.values(asMarkdown(textOf(after, original) ?? '').keys ?? {})]);
  const known = new Set([...linesOf(before, file), ...linesOf(after, original), ...values, '']);
  return linesOf(after, file).some((line) => !known.has(line));
}

/** A change gets `copyOf` where the lock has it as a copy of an entry that changed in the same way. */
export function markCopies(sides: Sides, workspaces: readonly string[], changes: readonly Change[]): void {
  if (changes.length < 2) return;
  const byPath = Map.groupBy(changes, (change) => change.path);
  const unlike = new Map<Change, Change>();
  const nameOf = (workspace: string, name: string) => relativeName(path.join(workspace, name), sides.root);
  for (const workspace of workspaces) {
    const folder = nameOf(workspace, SHARED_FOLDER);
    const isOwn = (change: Change) => change.path.startsWith(`${folder}/`);
    const idOf = (change: Change) =>
      change.path.toLowerCase() === `${folder}/agents.md`.toLowerCase() ? change.kind : change.id;
    const sources = new Map(changes.filter(isOwn).map((each) => [`${each.kind}:${normalizeId(idOf(each))}`, each]));
    const lock = path.join(workspace, SHARED_FOLDER, LOCK_NAME);
    for (const line of [sides.after, sides.before].flatMap((side) => readOr(side, lock, parseLock))) {
      const source = sources.get(line.entry);
      if (!source) continue;
      const name = nameOf(workspace, line.path);
      const isCopy = (change: Change) => {
        if (change.kind === 'instructions') return isOnlyExported(sides, change);
        if (change.change !== source.change || isEditedApart(change, source)) return false;
        if (source.kind !== 'hook') return normalizeId(change.id) === normalizeId(source.id) || change.kind === 'rule';
        // The other tools' hooks have no names, so a copy is known by its command, which an export may wrap.
        const commands = source.details[0]?.subjects ?? [];
        return change.kind === 'hook' && commands.some((command) => change.details[0]?.subjects[0]?.includes(command));
      };
      for (const change of [...(byPath.get(name) ?? []), ...(byPath.get(`${name}/SKILL.md`) ?? [])]) {
        if (isOwn(change) || change.copyOf || !isCopy(change)) continue;
        if (addsOwnText(sides, change, source)) unlike.set(change, source);
        else change.copyOf = { kind: source.kind, id: source.id, path: source.path };
      }
    }
  }
  // An export adds words of its own to instructions, and to an entry that it turns into another kind.
  for (const [{ kind, details, copyOf }, source] of unlike)
    if (!copyOf && kind !== 'instructions' && kind === source.kind)
      details.push(detail('its text is not that of', source.path));
}
