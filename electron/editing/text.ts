// The text editor reads and writes through these functions. It shows a file as written, so there is no mask or
// expansion to write back.

import { existsSync } from 'node:fs';
import path from 'node:path';
import type { Edit } from '../../shared/editing.ts';
import { DotdeckError } from '../../shared/errors.ts';
import { MAX_FILE_BYTES } from '../base/limits.ts';
import { toPlainText, withLineEndingsOf } from '../formats/line-endings.ts';
import { isInside, isInsideAny } from '../fs/confinement.ts';
import { withoutAccepted } from '../inspection/accepted/index.ts';
import { requireOpened, toolFileAt } from '../protocol/opened-files.ts';
import type { Resolution } from '../protocol/resolve.ts';
import { CLAUDE_INSTRUCTIONS } from '../tools/compatible-paths.ts';
import { type EditContext, isTooLargeToPreview } from './context.ts';
import type { Plan, Step } from './plan/plan.ts';
import { PlanBuilder, type WriteScope } from './plan/plan-builder.ts';
import { scopeOf } from './plan/scope.ts';
import { type Preview, preview, previewAlone } from './preview/preview.ts';
import { FIRST_FILE } from './settings/settings.ts';
import { builderForFile, readAtRevision, revisionOf } from './single-file.ts';

/**
 * The editor takes a file that resolution opened, another tool's file, one that has gone since, or the configuration
 * file.
 */
interface OpenedFile {
  path: string;
  realPath: string;
  /** The change is listed in this workspace's history or, with null, in every workspace's. */
  workspace: string | null;
  /** A file that is gone may be made again, with its folders, within this scope. */
  recreateScope?: WriteScope;
  /** Only other tools read the file. */
  isOfTools?: boolean;
}

const fileGone = (file: string) =>
  new DotdeckError('file_gone', `${file} is no longer there. It, or a folder above it, was moved, renamed or deleted.`);

/**
 * A missing file counts only if resolution would read one in its place. The function throws if a link now leads out of
 * its layer.
 */
function missingFileAt(resolution: Resolution, file: string): OpenedFile | undefined {
  const { workspace, protocol, lead } = resolution.config;
  if (path.resolve(file) !== file || !/\.(mdc?|json)$/i.test(file)) return undefined;
  const name = path.basename(file).toLowerCase();
  const isRepoInstructions =
    path.dirname(file) === workspace && ['agents.md', CLAUDE_INSTRUCTIONS.toLowerCase()].includes(name);
  if (!isRepoInstructions && !isInsideAny(file, resolution.scan.sourceFolders)) return undefined;

  const workspaceFolders = [workspace, protocol.workspaceRoot].filter((folder) => folder !== null);
  const layer = isInsideAny(file, workspaceFolders) && !isInside(file, protocol.globalRoot) ? 'workspace' : 'global';
  const configured = lead.skillPaths.filter((folder) => isInside(file, folder)).map(PlanBuilder.targetOf);
  const recreateScope = scopeOf(resolution, [layer], configured);
  return { path: file, realPath: new PlanBuilder(recreateScope).realPath(file), workspace, recreateScope };
}

async function fileAt(context: EditContext, file: string): Promise<OpenedFile> {
  const { configFile, resolution } = context;
  if (file === configFile) return { path: file, realPath: file, workspace: null };
  const missing = resolution && !existsSync(file) ? missingFileAt(resolution, file) : undefined;
  if (missing) return missing;
  const workspace = resolution?.config.workspace ?? null;
  const realPath = await toolFileAt(context, file);
  if (!resolution || !realPath) return { path: file, realPath: requireOpened(context, file), workspace };
  const recreateScope = existsSync(realPath) ? undefined : { ...scopeOf(resolution, []), roots: [realPath] };
  return { path: file, realPath, workspace, recreateScope, isOfTools: true };
}

export async function openText(context: EditContext, file: string): Promise<{ text: string; revision: string }> {
  const { realPath, recreateScope } = await fileAt(context, file);
  if (recreateScope) throw fileGone(file);
  const saved = builderForFile(realPath, null).readText(realPath);
  return { text: toPlainText(saved ?? FIRST_FILE), revision: revisionOf(saved) ?? '' };
}

export interface TextPlan {
  plan: Plan;
  /** The file is another tool's settings, whose diffs are masked. */
  isToolSettings: boolean;
}

/** An empty `revision` says that there is no file, and so writes one that is gone again. */
export async function planText(context: EditContext, edit: Extract<Edit, { type: 'text' }>): Promise<TextPlan> {
  const { revision, text } = edit;
  const file = await fileAt(context, edit.path);
  if (file.recreateScope && revision) throw fileGone(file.path);
  const builder = file.recreateScope
    ? new PlanBuilder(file.recreateScope)
    : builderForFile(file.realPath, file.workspace);
  const next = withLineEndingsOf(readAtRevision(builder, file.realPath, revision || null) ?? '', toPlainText(text));
  if (Buffer.byteLength(next) > MAX_FILE_BYTES)
    throw new DotdeckError('limit_exceeded', 'This text is larger than 2 MiB, so it would not be read. Shorten it.');
  if (next.includes('\0'))
    throw new DotdeckError('invalid_value', 'This text holds a NUL character, so it would not be read. Remove it.');
  builder.writeText(file.realPath, next);
  const name = file.path.split(path.sep).slice(-2).join('/');
  const plan = builder.toPlan(file.recreateScope ? `Write ${name} again` : `Edit ${name}`);
  return { plan, isToolSettings: Boolean(file.isOfTools) && !/\.(mdc?|markdown)$/i.test(file.realPath) };
}

/** One of Dotdeck's own files does not wait for the first inspection. */
async function checkForTools(context: EditContext, file: OpenedFile, steps: Step[], text: string): Promise<Preview> {
  const inspection = context.tools.latest;
  if (!inspection || file.path === context.configFile) return { effects: [], diagnostics: [] };
  const { previewForTools, syntaxErrorsOf } = await import('./preview/tool-preview.ts');
  const errors = file.isOfTools ? syntaxErrorsOf(inspection, file.path, text) : [];
  if (isTooLargeToPreview(inspection)) return { effects: [], diagnostics: errors };
  const { effects, diagnostics } = await previewForTools(inspection, steps, file.path);
  return { effects, diagnostics: [...errors, ...diagnostics] };
}

/** The result has the problems that the file would have with this text, and the effects. */
export async function checkText(context: EditContext, named: string, text: string): Promise<Preview> {
  const { resolution, overrides } = context;
  const file = await fileAt(context, named);
  if (!resolution) return /\.mdc?$/i.test(file.path) ? { effects: [], diagnostics: [] } : previewAlone(file.path, text);
  if (file.path === resolution.scan.teamSettings?.path) {
    const { readAcceptedFile } = await import('../inspection/accepted/file.ts');
    return { effects: [], diagnostics: readAcceptedFile(text, file.path).problems };
  }
  const builder = builderForFile(file.realPath, null);
  // The other tools mind a byte order mark and line endings, so the text is tried as it would be saved.
  builder.writeText(file.realPath, withLineEndingsOf(builder.readText(file.realPath) ?? '', toPlainText(text)));
  const { steps } = builder.toPlan('');
  const [{ effects, diagnostics }, ofTools] = await Promise.all([
    preview(resolution, steps, overrides),
    checkForTools(context, file, steps, text),
  ]);
  const own = diagnostics.flatMap((each) => {
    // A duplicate is reported at one of its places, and names the others.
    const sources = each.code === 'duplicate_id' ? [each.source, ...each.related] : [each.source];
    const found = sources.find((source) => source.path === file.path);
    return found ? { ...each, source: { line: 1, column: 1, ...found } } : [];
  });
  // The scan looks for invisible characters too.
  const isNews = ({ code }: Preview['diagnostics'][number]) =>
    code !== 'invisible_text' || !own.some((each) => each.code === code);
  const open = await withoutAccepted([...own, ...ofTools.diagnostics.filter(isNews)], resolution);
  return { effects: [...ofTools.effects, ...effects], diagnostics: open };
}
