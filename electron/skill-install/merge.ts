// This file merges a source's new version of a skill with the user's edits. It reads and writes nothing.
import { hash } from 'node:crypto';
import { compareText } from '../../shared/order.ts';
import type { SkillConflictChoice } from '../../shared/skill-install.ts';
import type { SkillConflict } from '../../shared/skill-review.ts';
import { unique } from '../base/collections.ts';
import { MAX_FILE_BYTES } from '../base/limits.ts';
import { forEachInSlices } from '../base/slices.ts';
import { fileOf, textOf } from '../editing/plan/file-state.ts';
import { isKeyFile } from '../editing/plan/privacy.ts';
import { diffTexts, maskHunks, shortenUnchanged } from '../formats/diff.ts';
import { toPlainText, withLineEndingsOf } from '../formats/line-endings.ts';
import { maskLiteralSecrets } from '../secrets/masking.ts';
import { type Ask, mergeText, type Versions } from './merge-text.ts';
import type { SkillFile, SkillFiles } from './skill-files.ts';

export interface MergeInput {
  /** The name keeps the IDs of two skills' conflicts apart. */
  name: string;
  /** This is null where the version that was installed cannot be found. */
  base: SkillFiles | null;
  mine: SkillFiles;
  /** The user's folder has links at these paths. They are not among `mine`. */
  links?: readonly string[];
  theirs: SkillFiles;
  choose(id: string): SkillConflictChoice | undefined;
}

export interface Merged {
  /** While a conflict has no choice, these hold the user's side of it. */
  files: SkillFiles;
  /** These links of the user's stay. */
  links: string[];
  conflicts: SkillConflict[];
  /** The user's edits to these files have followed them to their new names. */
  renames: { from: string; to: string }[];
}

/** Comparing lines takes quadratic time at worst, so a longer text is treated as a whole. */
const MAX_LINES = 10_000;
const MAX_PAIRS_COMPARED = 2500;

const savedTextOf = ({ bytes }: SkillFile) => textOf({ type: 'file', bytes, size: bytes.length, hash: '', mode: null });

/** Line endings and a byte order mark make no difference. */
function isSame(a: SkillFile | undefined, b: SkillFile | undefined): boolean {
  if (!a || !b) return a === b;
  if (a.bytes.equals(b.bytes)) return true;
  const [first, second] = [a, b].map(savedTextOf);
  return first !== undefined && second !== undefined && toPlainText(first) === toPlainText(second);
}

/** The text is undefined for a file that is not text, or is too large to compare by lines. */
function linedTextOf(file: SkillFile): string | undefined {
  const saved = file.bytes.length > MAX_FILE_BYTES ? undefined : savedTextOf(file);
  const text = saved && toPlainText(saved);
  return text && text.split('\n', MAX_LINES + 1).length > MAX_LINES ? undefined : text;
}

const fingerprintOf = (file: SkillFile | undefined) => file && hash('sha256', linedTextOf(file) ?? file.bytes);

/**
 * A file that the user changed and the source dropped was renamed if one new file has its content, or else more than
 * half of its lines, and that file fits no other that was dropped.
 */
function findRenames(base: SkillFiles, mine: SkillFiles, theirs: SkillFiles): Merged['renames'] {
  const dropped = [...base].filter(([path]) => !theirs.has(path));
  const isUnedited = (path: string) =>
    isSame(base.get(path), mine.get(path)) && (base.get(path)?.isExecutable || !mine.get(path)?.isExecutable);
  if (dropped.every(([path]) => isUnedited(path))) return [];
  const describe = ([path, file]: [string, SkillFile]) => {
    const lines = new Set(linedTextOf(file)?.match(/\S.*/g));
    return { path, lines, content: file.bytes.length > 0 ? fingerprintOf(file) : path };
  };
  const [old = [], fresh = []] = [dropped, [...theirs].filter(([path]) => !base.has(path))].map((all) =>
    all.map(describe),
  );
  type Described = ReturnType<typeof describe>;
  const finderIn = (others: Described[]) => {
    const byContent = Map.groupBy(others, ({ content }) => content);
    const compared = old.length * fresh.length > MAX_PAIRS_COMPARED ? [] : others;
    return ({ content, lines }: Described) => {
      const isAlike = (other: Described) =>
        [...lines].filter((line) => other.lines.has(line)).length * 2 > Math.max(lines.size, other.lines.size);
      const [only, second] = byContent.get(content) ?? compared.filter(isAlike);
      return second ? undefined : only;
    };
  };
  const [newOf, oldOf] = [finderIn(fresh), finderIn(old)];
  return old.flatMap((from) => {
    const to = isUnedited(from.path) ? undefined : newOf(from);
    return to && oldOf(to) === from && !mine.has(to.path) ? { from: from.path, to: to.path } : [];
  });
}

function renamed(files: SkillFiles, renames: Merged['renames']): SkillFiles {
  const names = new Map(renames.map(({ from, to }) => [from, to]));
  return new Map([...files].map(([path, file]) => [names.get(path) ?? path, file]));
}

/**
 * Paths that cannot all be on one disk are decided together: a file or link and a folder of its name, and names that
 * differ only in letter case. Nearly every group is one path.
 */
function groupPaths(present: string[], past: string[]): string[][] {
  const fold = (path: string) => path.normalize().toLowerCase();
  const leaves = new Set(present.map(fold));
  const topOf = (path: string) =>
    fold(path)
      .split('/')
      .map((_, index, names) => names.slice(0, index + 1).join('/'))
      .find((start) => leaves.has(start)) ?? fold(path);
  return [...Map.groupBy(unique([...present, ...past]).sort(compareText), topOf).values()];
}

/** The text takes the user's line endings and byte order mark if they chose their own, and else the source's. */
function inFormOf([base, mine, theirs]: Versions<SkillFile | undefined>, text: string): Buffer {
  const [old = '', own = '', other = ''] = [base ?? theirs, mine, theirs].map((file) => file && savedTextOf(file));
  const formOf = (saved: string) => `${saved.startsWith('\ufeff')} ${saved.includes('\r')}`;
  const isOwnForm = formOf(own) !== formOf(old) || formOf(other) === formOf(old);
  return Buffer.from(withLineEndingsOf(isOwnForm ? own : other, text));
}

function reasonOf([base, mine, theirs]: Versions<SkillFile | undefined>, hasBase: boolean): string {
  if (!hasBase) return mine ? "Your file differs from the source's." : 'The source has this file, and you do not.';
  if (!base) return 'You and the source each added this file.';
  if (!mine) return 'You deleted this file, and the source changed it.';
  if (!theirs) return 'You changed this file, and the source deleted it.';
  const why = [base, mine, theirs].every((file) => savedTextOf(file) !== undefined) ? 'too large' : 'not text';
  return `You and the source each changed this file, which is ${why} and so cannot be merged.`;
}

/** The result is undefined for a file that is to be absent. */
function mergeFile(path: string, versions: Versions<SkillFile | undefined>, hasBase: boolean, ask: Ask) {
  const [base, mine, theirs] = versions;
  const isExecutable = base && mine && mine.isExecutable !== base.isExecutable ? mine.isExecutable : undefined;
  const withBytes = (bytes: Buffer | undefined): SkillFile | undefined =>
    bytes && {
      bytes,
      isExecutable: isExecutable ?? ((!base && mine?.isExecutable) || !!(theirs ?? mine)?.isExecutable),
    };
  const takeTheirs = () => {
    const isUntouched = !mine || !theirs || base?.bytes.equals(mine.bytes);
    const text = isUntouched || savedTextOf(mine) === undefined ? undefined : linedTextOf(theirs);
    return withBytes(text === undefined ? theirs?.bytes : inFormOf(versions, text));
  };
  if (base && mine?.bytes.equals(base.bytes)) return takeTheirs();
  if (isSame(mine, theirs) || isSame(base, theirs)) return withBytes(mine?.bytes);
  if (hasBase && isSame(base, mine)) return takeTheirs();

  const [old, own, other] = versions.map((file) => (file ? linedTextOf(file) : ''));
  const canShow = own !== undefined && other !== undefined;
  if (base && mine && theirs && canShow && old !== undefined)
    return withBytes(inFormOf(versions, mergeText(path, [old, own, other], ask)));
  const choice = ask(
    reasonOf(versions, hasBase),
    [mine, theirs].map(fingerprintOf),
    canShow ? diffTexts(own, other) : [],
  );
  return choice === 'replace' ? takeTheirs() : withBytes(mine?.bytes);
}

/** A diff would give away a file such as `.env`, so it has none. */
function masked(conflicts: SkillConflict[], path: string, files: (SkillFile | undefined)[]): SkillConflict[] {
  const present = files.filter((file) => file !== undefined);
  if (present.some(({ bytes }) => isKeyFile(path, fileOf(bytes, null))))
    return conflicts.map((each) => ({ ...each, hunks: [] }));
  const texts = present.map((file) => linedTextOf(file) ?? '');
  const hunks = maskHunks(
    conflicts.flatMap((each) => each.hunks),
    texts,
    maskLiteralSecrets,
  ).map(shortenUnchanged);
  return conflicts.map((each) => ({ ...each, hunks: hunks.splice(0, each.hunks.length) }));
}

export async function mergeSkill(input: MergeInput): Promise<Merged> {
  const { name, theirs, choose } = input;
  const links = new Set(input.links);
  // A file that a link stands for was not deleted, and no edit moves to where a link is.
  const isAtLink = (path: string) => [...links].some((link) => `${path}/`.startsWith(`${link}/`));
  const renames = (input.base ? findRenames(input.base, input.mine, theirs) : []).filter(
    ({ from, to }) => !isAtLink(from) && !isAtLink(to),
  );
  const [base, mine] = [renamed(input.base ?? new Map(), renames), renamed(input.mine, renames)];
  const files = new Map<string, SkillFile>();
  const conflicts: SkillConflict[] = [];

  await forEachInSlices(groupPaths([...mine.keys(), ...links, ...theirs.keys()], [...base.keys()]), (group) => {
    const [path = ''] = group;
    const found: SkillConflict[] = [];
    const repeats = new Map<string, number>();
    // An ID stands for both sides' content, so a choice never settles a conflict that the user did not see.
    const ask: Ask = (reason, contents, hunks) => {
      const key = JSON.stringify([name, path, contents]);
      repeats.set(key, (repeats.get(key) ?? 0) + 1);
      const id = hash('sha256', key + repeats.get(key)).slice(0, 10);
      const choice = choose(id) ?? null;
      found.push({ id, path, reason, hunks, choice });
      return choice;
    };
    const hasLink = group.some((each) => links.has(each));
    const present = group.filter((each) => mine.has(each) || theirs.has(each));
    if (!hasLink && present.length === 1 && group.length === 1) {
      const file = mergeFile(path, [base.get(path), mine.get(path), theirs.get(path)], input.base !== null, ask);
      if (file) files.set(path, file);
    } else if (hasLink || present.length > 0) {
      const isLike = (a: SkillFiles, b: SkillFiles) => group.every((each) => isSame(a.get(each), b.get(each)));
      const takesTheirs = () => {
        if (isLike(base, theirs) || (!hasLink && isLike(mine, theirs))) return false;
        if (!hasLink && input.base && isLike(base, mine)) return true;
        const contents = group.map((each) => [
          each,
          links.has(each),
          ...[mine, theirs].map((side) => fingerprintOf(side.get(each))),
        ]);
        return ask(reasonOfGroup(group, hasLink), contents, []) === 'replace';
      };
      const side = takesTheirs() ? theirs : mine;
      for (const each of group) {
        const file = side.get(each);
        if (file) files.set(each, file);
        if (side === theirs) links.delete(each);
      }
    }
    if (found.length > 0)
      for (const each of masked(found, path, [mine.get(path), theirs.get(path)])) conflicts.push(each);
  });
  return { files, links: [...links], conflicts, renames };
}

function reasonOfGroup(group: string[], hasLink: boolean): string {
  if (hasLink) return 'You have a link here, and the source changed what belongs in its place.';
  return unique(group.map((path) => path.split('/').length)).length > 1
    ? 'You and the source each changed this, and one has a file where the other has a folder.'
    : 'You and the source each changed this file, under names that differ only in letter case.';
}
