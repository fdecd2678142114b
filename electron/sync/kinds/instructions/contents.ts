// This file says what one of the tools' files of instructions holds, and which part of that is a copy of `agents.md`.
import path from 'node:path';
import { PlanBuilder } from '../../../editing/plan/plan-builder.ts';
import { splitBlock } from '../../../formats/exported-block.ts';
import { toPlainText } from '../../../formats/line-endings.ts';
import { normalizeId } from '../../../formats/names.ts';
import { missingFrom, overlaps, paragraphsOf, statementsOf } from '../../../formats/paragraphs.ts';
import { isInside, isInsideAny } from '../../../fs/confinement.ts';
import { fingerprintOf } from '../../../protocol/fingerprint.ts';
import { ifReadable, inFile, readEach } from '../../../tools/read/files.ts';
import {
  importSyntaxOf,
  type StandaloneText,
  splitHeader,
  standaloneTextOf,
} from '../../../tools/read/instruction-text.ts';
import { linkWrittenAsText, listInstructions, readInstructions } from '../../../tools/read/instructions.ts';
import { isPrivateFile } from '../../../tools/sensitive-files.ts';
import { committedText } from '../../committed.ts';
import type { SyncContext } from '../../context.ts';
import { inAgentsFolder } from '../../edits.ts';
import { isPointer } from './pointer.ts';

export const ID = 'instructions';

/** A block with no record is looked for in `agents.md` as this many commits have it. */
const MAX_COMMITS = 20;

/** The search for an imported text within `agents.md` stays within these bounds. */
const [MAX_PARAGRAPHS, MAX_TRIES] = [1000, 2000];

export interface Contents {
  file: string;
  /** This is the text between the markers. It is undefined where there are none, or where it is a `pointer`. */
  block?: string;
  /** The markers hold only this line, which leads to the file that has the text. */
  pointer?: string;
  /** The file's own front matter and text are those outside the markers, as they are written. */
  header: string;
  body: string;
  /** This is the body as `agents.md` would have it. */
  own: StandaloneText;
  /** The own text has more than headings and comments. */
  saysSomething: boolean;
  /** The file has no markers, and its own text is the copy, as after an import. */
  isWhole: boolean;
  /** The own text has gone into `agents.md`, so that an export loses nothing by taking it out. */
  isTaken: boolean;
  /** The fingerprint is of the block, the pointer or the whole. A file with none of them has none. */
  fingerprint?: string;
}

/** A file's own text is compared with `agents.md` once for each state of the two. */
interface OwnText {
  body: string;
  source: string;
  own: StandaloneText;
  saysSomething: boolean;
  isInSource: boolean;
  isLikeSource: boolean;
  /** This answer takes a search, so it is found on first need. */
  hasRange?: boolean;
}

/** These answers hold for as long as their context does. */
interface Cache {
  known?: string[];
  canonicalNames: Map<string, string>;
  texts: Map<string, OwnText>;
  /** The newest version comes first, and undefined marks the end. */
  committed: (string | undefined)[];
}

const caches = new WeakMap<SyncContext, Cache>();

function cacheOf(context: SyncContext): Cache {
  const cache = caches.get(context) ?? { canonicalNames: new Map(), texts: new Map(), committed: [] };
  caches.set(context, cache);
  return cache;
}

export const sourceFileOf = (context: SyncContext) => inAgentsFolder(context, 'agents.md');

export const repositoryFileOf = ({ base }: SyncContext) => path.join(base, 'AGENTS.md');

/** The result is the text of `agents.md` as the plan so far leaves it. */
export function sourceTextOf(context: SyncContext): string {
  const text = ifReadable(() => context.builder.readText(sourceFileOf(context)));
  return splitHeader(toPlainText(text ?? '')).body;
}

export const locationOf = (file: string) => ({ kind: ID, id: ID, path: file });

/** A file's own text is imported under the file's name, and is recorded there while it stands beside a block. */
export const ownLocationOf = ({ base }: SyncContext, file: string) => ({
  ...locationOf(file),
  id: normalizeId(path.relative(base, file)),
});

/** The line break keeps the fingerprint of a text equal to that of a file which holds just that text. */
export const wholeFingerprintOf = (text: string) => fingerprintOf(`${text}\n`);

/** The result lists every tool's files of instructions, with a repository's AGENTS.md first. They need not exist. */
export function knownFilesOf(context: SyncContext): string[] {
  const cache = cacheOf(context);
  cache.known ??= [
    ...new Set([
      ...(context.scope === 'workspace' ? [repositoryFileOf(context)] : []),
      ...Object.values(context.tools).flatMap((tool) => listInstructions(tool, context.files).found),
    ]),
  ];
  return cache.known;
}

/**
 * In a workspace, all names of one file go by the first, so that they share a record. A link that was checked out as
 * text counts as a link, so that an export writes the same on every machine.
 */
export function canonicalNameOf(context: SyncContext, file: string): string {
  if (context.scope === 'global') return file;
  const { canonicalNames } = cacheOf(context);
  if (canonicalNames.size === 0) {
    const known = knownFilesOf(context);
    const realPathOf = (at: string, hops = 0): string => {
      const linked = hops < known.length && linkWrittenAsText(at, context.files);
      return linked ? realPathOf(linked, hops + 1) : PlanBuilder.targetOf(at);
    };
    const names = [path.join(context.folder, 'agents.md'), ...readEach([''], () => [sourceFileOf(context)]).found];
    for (const group of Map.groupBy([...names, ...known], (each) => realPathOf(each)).values()) {
      const canonical = group.find((each) => !linkWrittenAsText(each, context.files));
      for (const each of group) canonicalNames.set(each, canonical ?? each);
    }
  }
  return canonicalNames.get(file) ?? file;
}

/** Such a file is a link into `.agents`, and is never written through or imported. */
export const isInAgentsFolder = (context: SyncContext, file: string) =>
  isInside(PlanBuilder.targetOf(file), context.realFolder) ||
  context.builder.isSameFile(file, path.join(context.folder, 'agents.md'));

function whyLeft(context: SyncContext, top: string, file: string): string | undefined {
  const { scope, base, tools, repository } = context;
  const real = PlanBuilder.targetOf(file);
  if ([file, real].some(isPrivateFile)) return 'it may hold secrets';
  if (isInside(real, context.realFolder)) return 'it is in .agents already';
  if (knownFilesOf(context).some((each) => PlanBuilder.targetOf(each) === real))
    return "it is a tool's own file of instructions";
  const rules = Object.values(tools).flatMap(({ paths }) => paths.rules ?? []);
  if (isInsideAny(file, rules)) return 'it is a rule';
  if (scope === 'global')
    return isInside(real, PlanBuilder.targetOf(path.dirname(top))) ? undefined : "it is outside the tool's folder";
  if (!isInside(real, PlanBuilder.targetOf(base))) return 'it is outside the repository';
  const isPersonal = [file, real].some((each) => /\.local\./i.test(path.basename(each)) || repository.isIgnored(each));
  return isPersonal ? "it is one person's own" : undefined;
}

function ownTextOf(context: SyncContext, file: string, body: string, source: string): OwnText {
  const { texts } = cacheOf(context);
  const known = texts.get(file);
  if (known?.body === body && known.source === source) return known;
  const own = standaloneTextOf(file, body, {
    files: context.files,
    syntax: importSyntaxOf(file, Object.values(context.tools), context.files),
    home: context.loadOptions.home,
    root: context.scope === 'workspace' ? context.base : undefined,
    whyLeft: (imported) => whyLeft(context, file, imported),
  });
  const saysSomething = statementsOf(own.text).length > 0;
  const isInSource = saysSomething && missingFrom(source, own.text).length === 0;
  const isLikeSource = isInSource || (saysSomething && overlaps(own.text, source, { rewords: true }));
  const compared = { body, source, own, saysSomething, isInSource, isLikeSource };
  texts.set(file, compared);
  return compared;
}

/** A text that `agents.md` had in a recent commit holds no edit that could be lost. */
function wasCommitted(context: SyncContext, text: string): boolean {
  const { committed } = cacheOf(context);
  for (let age = 0; age < MAX_COMMITS; age += 1) {
    if (age === committed.length) {
      const saved = committedText(sourceFileOf(context), age);
      committed.push(saved && splitHeader(saved).body);
    }
    if (committed[age] === undefined) return false;
    if (committed[age] === text) return true;
  }
  return false;
}

/** The result is the range of `source` that the file's record names. Those of about this length are tried first. */
export function importedRangeOf({ records }: SyncContext, file: string, source: string, length: number) {
  const starts = [0];
  for (const line of source.split('\n')) starts.push((starts.at(-1) ?? 0) + line.length + 1);
  const spans = paragraphsOf(source).map(({ start, end }) => ({
    from: starts[start] ?? 0,
    to: (starts[end] ?? 1) - 1,
  }));
  const distance = ({ from, to }: (typeof spans)[number]) => Math.abs(to - from - length);
  const ranges = (spans.length > MAX_PARAGRAPHS ? [] : spans)
    .flatMap(({ from }, index) => spans.slice(index).map(({ to }) => ({ from, to })))
    .sort((a, b) => distance(a) - distance(b));
  return [{ from: 0, to: source.length }, ...ranges.slice(0, MAX_TRIES)].find(({ from, to }) =>
    records.matches(locationOf(file), wholeFingerprintOf(source.slice(from, to))),
  );
}

/**
 * A record may be of a block that has gone, as when a first export was reverted. That of an imported text differs from
 * what an export wants, or else, in release 0.1.0, names a range of `agents.md`.
 */
function wasImported(context: SyncContext, file: string, text: OwnText): boolean {
  const { records } = context;
  const recorded = records.inFile(ID, file).filter(({ id }) => id === ID);
  if (recorded.some(({ fingerprint }) => records.hasEntryChanged(locationOf(file), fingerprint))) return true;
  if (recorded.length === 0) return false;
  text.hasRange ??= importedRangeOf(context, file, text.source, text.own.text.length) !== undefined;
  return text.hasRange;
}

/** The function throws a `DotdeckError` for a file that cannot be read. A missing file holds nothing. */
export function contentsOf(context: SyncContext, file: string): Contents {
  const { records } = context;
  const { exported, rest } = inFile(file, () => splitBlock(readInstructions(file, context.files) ?? ''));
  const { header, body } = splitHeader(rest);
  const [source, location] = [sourceTextOf(context), locationOf(file)];
  const ownText = ownTextOf(context, file, body, source);
  const { own, saysSomething, isInSource, isLikeSource } = ownText;
  const isTaken =
    isInSource || (source !== '' && records.matches(ownLocationOf(context, file), wholeFingerprintOf(own.text)));
  const contents = { file, header, body, own, saysSomething, isTaken, isWhole: false };
  /** A clone may have a copy and no record of it. */
  const recognises = (text: string, fingerprint: string) => {
    const isKnown = text !== source && !records.has(location) && wasCommitted(context, text);
    if (isKnown) records.record(location, fingerprint);
    return isKnown;
  };

  if (exported !== undefined) {
    const fingerprint = fingerprintOf(exported);
    if (isPointer(exported)) return { ...contents, pointer: exported, fingerprint };
    recognises(exported, fingerprint);
    return { ...contents, block: exported, fingerprint };
  }
  if (!own.text) return contents;
  // A record of release 0.1.0 names only the imported text. While `agents.md` has just that, it has not changed.
  const [asImported, wanted] = [wholeFingerprintOf(source), fingerprintOf(source)];
  if (records.matches(location, asImported) && records.hasEntryChanged(location, wanted))
    records.record(location, asImported, { wanted });
  const fingerprint = wholeFingerprintOf(own.text);
  const recorded = [fingerprint, fingerprintOf(rest), fingerprintOf(body)].find((each) =>
    records.matches(location, each),
  );
  const isWhole =
    recorded !== undefined ||
    [own.text, body].includes(source) ||
    (isLikeSource && (wasImported(context, file, ownText) || recognises(own.text, fingerprint)));
  return isWhole ? { ...contents, isWhole, isTaken: true, fingerprint: recorded ?? fingerprint } : contents;
}

/** The file gives its readers the text of `agents.md`, or an earlier or edited version of it. */
export const isCopy = ({ block, isTaken }: Contents) => block !== undefined || isTaken;

/** The file has something to say that `agents.md` has not taken. */
export const hasOwnText = ({ saysSomething, isTaken }: Contents) => saysSomething && !isTaken;

/** The file's own text has an import of this other file. */
export const importsFile = (context: SyncContext, { own }: Contents, other: string) =>
  own.left.some(({ file }) => canonicalNameOf(context, file) === other || context.builder.isSameFile(file, other));

const MAX_MENTION_LENGTH = 300;
const MENTION = /\b(?:AGENTS|CLAUDE|GEMINI)\.md\b/i;
const REFERRAL = /\b(?:see|read|refer|follow|use|consult|look|found|lives?|moved|are in|is in)\b/i;

/** The file's own text does no more than name another file, as "See AGENTS.md" does. */
export function isMention({ own }: Contents): boolean {
  const said = statementsOf(own.text);
  const isReferral = ({ key }: (typeof said)[number]) => MENTION.test(key) && REFERRAL.test(key);
  return own.text.length <= MAX_MENTION_LENGTH && said.length > 0 && said.every(isReferral);
}
