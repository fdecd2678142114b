// A loader describes a fix as data, and this file turns it into a plan. The window only names the entry or the problem,
// so what is written always comes from a fresh inspection.
import path from 'node:path';
import type { Diagnostic } from '../../../shared/diagnostics.ts';
import type { Edit } from '../../../shared/editing.ts';
import { DotdeckError } from '../../../shared/errors.ts';
import { ReadError } from '../../base/diagnostics.ts';
import { runToEnd } from '../../base/slices.ts';
import { isInside, isInsideAny } from '../../fs/confinement.ts';
import { folderLinkTarget } from '../../fs/platform-links.ts';
import { findContentProblems } from '../../inspection/content/problems.ts';
import type { Inspection } from '../../inspection/inspect-tools.ts';
import { findToolProblems, type ToolProblem } from '../../inspection/problems.ts';
import { layerOf } from '../../inspection/views.ts';
import type { Resolution } from '../../protocol/resolve.ts';
import { isToolFolderName } from '../../tools/load/agent-names.ts';
import type { ToolFix } from '../../tools/load/loader.ts';
import { toolsInHome } from '../../tools/registry.ts';
import type { Plan } from '../plan/plan.ts';
import { PlanBuilder } from '../plan/plan-builder.ts';
import { scopeOf } from '../plan/scope.ts';
import { toolEffectsOf } from '../preview/tool-effects.ts';
import { type FilePosition, type FixSelection, identify, isAt } from './plan-fixes.ts';
import { fixedText } from './tool-fix-text.ts';

const fixGone = () =>
  new DotdeckError('stale', 'That problem has no fix, or is no longer there. Save the file, and look again.');

function isInToolsOwnFolder(file: string, { start: { home, env }, files }: Inspection): boolean {
  const [first = '', ...rest] = path.relative(home, file).split(path.sep);
  if (isToolFolderName(first) && rest.length > 0) return true;
  const tools = toolsInHome(home, env);
  const places = tools.flatMap(({ paths }) => [...(paths.home ? [paths.home] : []), ...(paths.servers ?? [])]);
  return isInsideAny(file, [...places, ...places.map((place) => files.realPath(place))]);
}

/** A repository's links may not lead out of it. The links in a tool's own folder are the user's, and are followed. */
function rootsFor(file: string, inspection: Inspection): string[] {
  const { examined, limits } = inspection;
  if (layerOf(file, inspection) === 'workspace') return [examined.root, ...(limits.trustedRoots ?? [])];
  if (isInToolsOwnFolder(file, inspection)) return [path.dirname(file), file].map(PlanBuilder.targetOf);
  throw new DotdeckError(
    'path_escape',
    `${file} is neither in the repository nor in a tool's own folder, so Dotdeck does not change it.`,
  );
}

function rename(builder: PlanBuilder, from: string, name: string): void {
  const to = path.join(path.dirname(from), name);
  const { type } = builder.state(from);
  if (type === 'absent') throw fixGone();
  if (type !== 'folder') {
    builder.renameFile(from, to);
    return;
  }
  const [leftOut] = builder.contentsOf(from).leftOut;
  if (leftOut) throw new DotdeckError('refused', `${leftOut} Rename the folder yourself.`);
  builder.copy(from, to);
  builder.remove(from);
}

/** The link is relative, so that it also works in another clone. */
function link(builder: PlanBuilder, file: string, written: string, inspection: Inspection): void {
  const target = path.resolve(path.dirname(file), written);
  const refusal = `${target} is missing, or lies outside the repository, so no link to it is made.`;
  if (!builder.exists(target) || inspection.files.leadsOutside(target, file))
    throw new DotdeckError('refused', refusal);
  const [from, to] = [builder.realPath(path.dirname(file)), PlanBuilder.locationOf(target)];
  builder.link(file, inspection.files.isFolder(target) ? folderLinkTarget(from, to) : path.relative(from, to));
}

function editText(builder: PlanBuilder, fix: Parameters<typeof fixedText>[1]): void {
  const saved = builder.readText(fix.path);
  try {
    const text = fixedText(saved ?? '', fix);
    if (text !== (saved ?? '')) builder.writeText(fix.path, text);
  } catch (error) {
    if (!(error instanceof DotdeckError || error instanceof ReadError)) throw error;
    throw new DotdeckError(error.code, `${fix.path} is left as it is. ${error.message}`);
  }
}

/** The plan has its effects on the other tools. */
export async function planToolFix(resolution: Resolution, inspection: Inspection, fix: ToolFix): Promise<Plan> {
  const builder = new PlanBuilder({ ...scopeOf(resolution, []), roots: rootsFor(fix.path, inspection) });
  if (fix.type === 'rename') rename(builder, fix.path, fix.name);
  else if (fix.type === 'delete') builder.remove(fix.path);
  else if (fix.type === 'link') link(builder, fix.path, fix.target, inspection);
  else editText(builder, fix);
  const plan = builder.toPlan(fix.title, { savesSecrets: fix.type === 'setKey' });
  const { within } = inspection.limits;
  const stray = within && plan.steps.find((step) => !isInside(step.path, within));
  if (stray) throw new DotdeckError('path_escape', `${stray.path} is outside what this action may touch.`);
  return { ...plan, effects: await toolEffectsOf(inspection, plan.steps) };
}

export function fixOfEntry({ tools }: Inspection, named: Extract<Edit, { type: 'toolFix' }>): ToolFix {
  const entry = tools[named.tool].entries.find(
    ({ kind, id, path: file, fix }) => fix && kind === named.kind && id === named.id && file === named.path,
  );
  if (!entry?.fix) throw fixGone();
  return entry.fix;
}

const oneAtATime = () =>
  new DotdeckError('refused', 'A fix for another tool changes what that tool loads, so it is chosen alone.');

/** The problems of content are those of this one file. */
function problemsOf(inspection: Inspection, file: string): ToolProblem[] {
  const content = runToEnd(findContentProblems(inspection, { only: inspection.files.realPath(file) }));
  return [...findToolProblems(inspection), ...content.problems];
}

export function fixOfProblem(inspection: Inspection, [asked, ...others]: readonly Diagnostic[]): ToolFix {
  if (others.length > 0) throw oneAtATime();
  const found =
    asked &&
    problemsOf(inspection, asked.source.path).find(({ diagnostic }) => identify(diagnostic) === identify(asked));
  if (!found?.fix) throw fixGone();
  return found.fix;
}

/** `missing` is a position of the selection at which none of Dotdeck's own problems has a fix. */
export function fixAtPosition(
  inspection: Inspection,
  { only = [], global }: FixSelection,
  missing: FilePosition,
): ToolFix {
  const { fix, isFixGlobal } =
    problemsOf(inspection, missing.file).find((each) => each.fix && isAt(each.diagnostic, missing)) ?? {};
  if (!fix)
    throw new DotdeckError(
      'not_found',
      `No problem at ${missing.written} has a fix. Run "dotdeck check" to see where the problems are now.`,
    );
  if (only.length > 1) throw oneAtATime();
  if (isFixGlobal && !global)
    throw new DotdeckError('refused', `That fix changes ${fix.path}, which is outside this repository. Add --global.`);
  return fix;
}
