// This file decides which file gives each tool the instructions, so that no tool of the team gets them twice.
import path from 'node:path';
import { isInside } from '../../../fs/confinement.ts';
import { repositoryOf } from '../../../fs/git-ignore.ts';
import { trackedNames } from '../../../fs/git-index.ts';
import { isToolFolderName } from '../../../tools/load/agent-names.ts';
import { ifReadable } from '../../../tools/read/files.ts';
import { listInstructions } from '../../../tools/read/instructions.ts';
import type { CodingTool } from '../../../tools/tool.ts';
import { loadingWith, PLACEHOLDER_FILE, type SyncContext } from '../../context.ts';
import type { Loading } from '../../loading.ts';
import {
  type Contents,
  canonicalNameOf,
  contentsOf,
  hasOwnText,
  importsFile,
  isCopy,
  isInAgentsFolder,
  isMention,
  repositoryFileOf,
  sourceFileOf,
} from './contents.ts';
import { importLine, linkLine } from './pointer.ts';

/** A file that cannot be read decides nothing here. It is reported where it is a tool's own. */
export const contentsIfReadable = (context: SyncContext, file: string): Contents | undefined =>
  context.builder.exists(file) ? ifReadable(() => contentsOf(context, file)) : undefined;

function holdsCopy(context: SyncContext, file: string): boolean {
  const contents = contentsIfReadable(context, file);
  return contents !== undefined && isCopy(contents);
}

export const teamOf = ({ team, tools }: SyncContext) => team.map((id) => tools[id]);

export const canonicalNamesOf = (context: SyncContext, files: readonly string[] = []) => [
  ...new Set(files.map((file) => canonicalNameOf(context, file))),
];

/** Cursor and VS Code read other tools' files as well as their own. */
const isEditor = ({ paths }: CodingTool) => paths.sharedInstructions !== undefined;

/** The result lists the files that the tool may read together. */
export const filesReadBy = (context: SyncContext, tool: CodingTool) =>
  canonicalNamesOf(context, [...listInstructions(tool, context.files).found, ...(tool.paths.sharedInstructions ?? [])]);

/** The result is what the tools would load if the file were there. */
export const loadingOnceMade = (context: SyncContext, file: string): Loading =>
  context.builder.exists(file) ? context.teamLoading : loadingWith(context, [[file, PLACEHOLDER_FILE]]);

/** The tool sends the file at the start, by whatever way it comes to it. */
export const sends = (loading: Loading, tool: CodingTool, file: string) =>
  loading.entriesAt(tool, file, 'instructions').some(({ state }) => state === 'loaded' || state === 'cut');

/** The result lists what the tool reads only while `file` is missing, and which has text that is nowhere else. */
export function hiddenBy(context: SyncContext, tool: CodingTool, file: string): string[] {
  const { instructions = [], fallbackInstructions = [] } = tool.paths;
  if (!instructions.includes(file) || context.builder.exists(file)) return [];
  return fallbackInstructions.filter((each) => {
    const contents = contentsIfReadable(context, each);
    return contents && hasOwnText(contents) && !isMention(contents) && sends(context.teamLoading, tool, each);
  });
}

/** The result lists the folders below the workspace whose own AGENTS.md is in Git. A tool's folder is no package. */
export function packagesOf({ base }: SyncContext): string[] {
  const root = repositoryOf(base) ?? base;
  const names = (trackedNames(root) ?? []).filter((name) => name.endsWith('/AGENTS.md'));
  return names
    .map((name) => path.join(root, path.dirname(name)))
    .filter((folder) => folder !== base && isInside(folder, base))
    .filter((folder) => !path.relative(base, folder).split(path.sep).some(isToolFolderName));
}

/** The result is the file that suits the tool, before the editors of the team are considered. */
export function usualFileOf(context: SyncContext, tool: CodingTool): string | undefined {
  const { teamLoading } = context;
  const listing = listInstructions(tool, context.files);
  const candidates = canonicalNamesOf(context, listing.candidates);
  const present = candidates.filter((file) => context.builder.exists(file));
  const isLoaded = (file: string) => teamLoading.takesInstructions(tool, file);
  const isBlank = (file: string) => context.builder.readText(file)?.trim() === '';
  // A tool may load several of its files together, and the copy then stays in the one that has it. Text in a blank file
  // would hide the one that loads in its place.
  const first =
    present.length < 2
      ? present[0]
      : (present.find((file) => holdsCopy(context, file) && isLoaded(file)) ??
        present.find((file) => !isBlank(file) || isLoaded(file)) ??
        present[0]);
  const fresh = listing.defaultFile && canonicalNameOf(context, listing.defaultFile);
  if (context.scope === 'global') return first ?? fresh;

  const shared = canonicalNameOf(context, repositoryFileOf(context));
  const needsShared = (each: CodingTool) =>
    each.paths.instructions?.[0] === repositoryFileOf(context) && !isEditor(each) && !each.paths.fallbackInstructions;
  if (!first) {
    const [fallback] = teamOf(context).some(needsShared) ? [] : hiddenBy(context, tool, shared);
    if (fallback && fallback === usualFileOf(context, context.tools['claude-code'])) return fallback;
    // A first CLAUDE.md would hide every other AGENTS.md from Claude Code.
    const wouldHide =
      fresh !== shared &&
      candidates.includes(shared) &&
      (context.builder.exists(path.join(tool.paths.home ?? context.base, 'AGENTS.md')) ||
        packagesOf(context).length > 0);
    return wouldHide ? shared : fresh;
  }
  if (first === shared) return first;

  const allContents = present.flatMap((file) => contentsIfReadable(context, file) ?? []);
  const isLinked = listing.candidates.some(
    (file) => file !== repositoryFileOf(context) && canonicalNameOf(context, file) === shared,
  );
  const mayReach =
    isLinked ||
    allContents.some(({ pointer, own }) => pointer || own.left.length > 0) ||
    (tool.paths.instructionsSetting && candidates.includes(shared));
  if (!mayReach) return first;
  const usesShared = (each: CodingTool) => each.paths.instructions?.[0] === repositoryFileOf(context);
  if (holdsCopy(context, first) && !holdsCopy(context, shared) && !teamOf(context).some(usesShared)) return first;
  // An import of an AGENTS.md that is still to be written counts too.
  const isImported = (file: string) => allContents.some((contents) => importsFile(context, contents, file));
  if (isLinked || isImported(shared) || sends(loadingOnceMade(context, shared), tool, shared)) return shared;
  const claudes = tool.id === 'claude-code' ? undefined : usualFileOf(context, context.tools['claude-code']);
  return claudes && context.builder.exists(claudes) && isImported(claudes) ? claudes : first;
}

/** The result is the one file that has the text for these editors, and for every tool whose file they read. */
function commonFileOf(context: SyncContext, editors: readonly CodingTool[]): string {
  const shared = canonicalNameOf(context, repositoryFileOf(context));
  if (isInAgentsFolder(context, shared) || holdsCopy(context, shared)) return shared;
  const readByEach = editors.map((editor) => filesReadBy(context, editor));
  const wanted = teamOf(context)
    .flatMap((tool) => (isEditor(tool) ? [] : (usualFileOf(context, tool) ?? [])))
    .filter((file) => readByEach.some((files) => files.includes(file)));
  const serves = (file: string) => {
    if (file === shared || !context.builder.exists(file) || wanted.some((each) => each !== file)) return false;
    const contents = contentsIfReadable(context, file);
    const isWanted = wanted.length > 0 && !context.builder.exists(shared);
    return (
      contents &&
      (isCopy(contents) || isWanted || isInAgentsFolder(context, file)) &&
      !importsFile(context, contents, sourceFileOf(context)) &&
      editors.every((editor) => context.teamLoading.takesInstructions(editor, file))
    );
  };
  return readByEach[0]?.find(serves) ?? shared;
}

/** The result is the file that takes the tool's exported instructions, which need not exist. */
export function instructionsFileOf(context: SyncContext, tool: CodingTool): string | undefined {
  if (context.scope === 'global') return usualFileOf(context, tool);
  const editors = [...new Set([...teamOf(context), tool])].filter(isEditor);
  if (isEditor(tool)) return commonFileOf(context, editors);
  const usual = usualFileOf(context, tool);
  const isShared = usual && editors.some((editor) => filesReadBy(context, editor).includes(usual));
  return isShared ? commonFileOf(context, editors) : usual;
}

/** A second file is one that a tool reads beside the one with the text. */
export interface SecondFile {
  contents: Contents;
  /** The file should have this line between its markers, or no markers if it is undefined. */
  pointer: string | undefined;
}

/** These files must change for the tool to get the text of `main` once. A native tool reads `agents.md` itself. */
export function secondFilesOf(context: SyncContext, tool: CodingTool, main: string, isNative: boolean): SecondFile[] {
  // Codex reads only one of its files.
  if (context.scope === 'global' || tool.paths.overridingInstructions) return [];
  const shared = canonicalNameOf(context, repositoryFileOf(context));
  const tools = Object.values(context.tools);
  const importing = tools.flatMap(({ paths }) => paths.sharedInstructions ?? []);
  const linking = tools.flatMap(({ paths }) => paths.moreInstructions ?? []);
  const usual = isNative || isEditor(tool) ? undefined : usualFileOf(context, tool);
  const files = new Set([...filesReadBy(context, tool), ...(usual ? [usual] : [])]);
  return [...files].flatMap((file) => {
    if (file === shared || (file === main && !isNative)) return [];
    // A first CLAUDE.md is made, since a colleague's CLAUDE.local.md would hide a lone AGENTS.md.
    if (!context.builder.exists(file) && file !== usual) return [];
    if (isInAgentsFolder(context, file)) return [];
    const contents = contentsOf(context, file);
    const isLedThere = [main, sourceFileOf(context)].some((each) => importsFile(context, contents, each));
    let pointer: string | undefined;
    if (linking.includes(file)) pointer = linkLine(file, main, context.base);
    else if (importing.includes(file) && main === shared && !isLedThere)
      pointer = importLine(file, repositoryFileOf(context));
    // An editor has no say in how Claude Code comes to the text, so it leaves a pointer as it is.
    const isOutdated = contents.pointer !== undefined && linking.includes(file) && contents.pointer !== pointer;
    const isNeeded = file === usual && pointer !== undefined && contents.pointer !== pointer;
    return isCopy(contents) || isOutdated || isNeeded ? { contents, pointer } : [];
  });
}
