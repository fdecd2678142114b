// This file decides whose own text adopt takes into `agents.md`, and when a repository's AGENTS.md is imported at all.
import path from 'node:path';
import { withCommas } from '../../../../shared/count.ts';
import { withBlock } from '../../../formats/exported-block.ts';
import { joinParagraphs, overlaps } from '../../../formats/paragraphs.ts';
import { DEFAULT_LIMIT as CODEX_LIMIT } from '../../../tools/load/codex/instructions.ts';
import { foldersDownTo } from '../../../tools/load/folders.ts';
import { ifReadable } from '../../../tools/read/files.ts';
import { linkWrittenAsText } from '../../../tools/read/instructions.ts';
import type { SyncContext } from '../../context.ts';
import {
  type Contents,
  canonicalNameOf,
  hasOwnText,
  importsFile,
  isInAgentsFolder,
  isMention,
  knownFilesOf,
  repositoryFileOf,
  sourceFileOf,
  sourceTextOf,
} from './contents.ts';
import { canonicalNamesOf, contentsIfReadable, filesReadBy, packagesOf, sends, teamOf } from './placement.ts';

function allContentsOf(context: SyncContext): Contents[] {
  return canonicalNamesOf(context, knownFilesOf(context)).flatMap((file) =>
    isInAgentsFolder(context, file) || linkWrittenAsText(file, context.files)
      ? []
      : (contentsIfReadable(context, file) ?? []),
  );
}

/** The result says why the file's own text is no part of the one source. */
function whyKeptSeparate(context: SyncContext, contents: Contents): string | undefined {
  if (isMention(contents)) return 'It only points to another file.';
  if (context.scope === 'global') return undefined;
  if (context.repository.isIgnored(contents.file) && !context.repository.isIgnored(sourceFileOf(context)))
    return 'Git ignores its file, so it may be private to you.';
  if (Object.values(context.tools).some(({ paths }) => paths.overridingInstructions === contents.file))
    return 'It overrides AGENTS.md for one tool.';
  const shared = repositoryFileOf(context);
  const common = `${contentsIfReadable(context, shared)?.own.text ?? ''}\n\n${sourceTextOf(context)}`;
  const isLed = [shared, sourceFileOf(context)].some((file) => importsFile(context, contents, file));
  return isLed && !overlaps(contents.own.text, common)
    ? 'It imports the shared instructions, and adds to them for one tool.'
    : undefined;
}

/** A tool of the team neither loads AGENTS.md nor is told to read it. */
function isMissedByATool(context: SyncContext, shared: string): boolean {
  const mentions = (file: string) => {
    const contents = contentsIfReadable(context, file);
    return contents && isMention(contents);
  };
  return teamOf(context).some((tool) => {
    const [first] = tool.paths.instructions ?? [];
    if (!first || canonicalNameOf(context, first) === shared || filesReadBy(context, tool).some(mentions)) return false;
    return !sends(context.teamLoading, tool, shared);
  });
}

const adoptedIn = (context: SyncContext) =>
  allContentsOf(context).filter((contents) => hasOwnText(contents) && !whyKeptSeparate(context, contents));

/** Dotdeck reads a repository's AGENTS.md itself, so its text is taken only where there would be no one source without. */
export function isSharedTextWanted(context: SyncContext, contents: Contents): boolean {
  const source = sourceTextOf(context);
  if (contents.block !== undefined || overlaps(contents.own.text, source)) return true;
  if (context.isAdopting && (source || adoptedIn(context).some(({ file }) => file !== contents.file))) return true;
  return isMissedByATool(context, contents.file);
}

/** Codex spends its limit from the root down, so the packages' files leave the root's only this many bytes. */
function roomAtRoot(context: SyncContext): number {
  const { base, builder } = context;
  const sizeIn = (folder: string) =>
    Buffer.byteLength(ifReadable(() => builder.readText(path.join(folder, 'AGENTS.md'))) ?? '');
  const sizes = packagesOf(context).map((own) =>
    foldersDownTo(own, base)
      .slice(1)
      .reduce((sum, folder) => sum + sizeIn(folder), 0),
  );
  return CODEX_LIMIT - Math.max(0, ...sizes);
}

function whyTooLong(context: SyncContext): string | undefined {
  const shared = repositoryFileOf(context);
  const contents = contentsIfReadable(context, shared);
  const willExist = contents || teamOf(context).some(({ paths }) => paths.instructions?.[0] === shared);
  if (context.scope === 'global' || !willExist) return undefined;
  const joined = adoptedIn(context).reduce(
    (text, { own }) => joinParagraphs(text, own.text).text,
    sourceTextOf(context),
  );
  if (joined === contents?.own.text) return undefined;
  const [size, room] = [Buffer.byteLength(withBlock('', joined)), roomAtRoot(context)];
  if (size <= room || (!contents && room === CODEX_LIMIT)) return undefined;
  const below =
    room < CODEX_LIMIT ? `, of which a package's own AGENTS.md needs ${withCommas(CODEX_LIMIT - room)}` : '';
  return `Joined, the instructions would take ${withCommas(size)} bytes. Codex reads ${withCommas(CODEX_LIMIT)} by default${below}, and would lose text that it gets now.`;
}

export function whyNotAdopted(context: SyncContext, contents: Contents): string | undefined {
  return whyKeptSeparate(context, contents) ?? whyTooLong(context);
}
