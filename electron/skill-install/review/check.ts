// This file gives what `dotdeck check` would say of the skills. As there, only the tools that are present have a say.
import path from 'node:path';
import type { Diagnostic } from '../../../shared/diagnostics.ts';
import { diagnostic, quote } from '../../base/diagnostics.ts';
import { flatMapInSlices, runInSlices } from '../../base/slices.ts';
import { toPlainText } from '../../formats/line-endings.ts';
import { findContentProblems } from '../../inspection/content/problems.ts';
import { type Inspection, inspectTools } from '../../inspection/inspect-tools.ts';
import { findToolProblems } from '../../inspection/problems.ts';
import { describeHiddenText } from '../../protocol/checks/hidden-text.ts';
import { maskDiagnostic } from '../../protocol/manifest.ts';
import { sortDiagnostics } from '../../protocol/merge.ts';
import { ofCrowding } from './crowding.ts';
import type { Side } from './sides.ts';

/** The diagnostics are listed by their skill's path. */
export type SkillsCheck = Map<string, Diagnostic[]>;

export const inspect = ({ options }: Side) => inspectTools({ ...options, onlyPresent: true });

/** Only the whole repository can tell that a skill's patterns match no file, so only then is it listed. */
async function ofTools(side: Side, inspection: Inspection): Promise<Diagnostic[]> {
  const problemsIn = (each: Inspection) => findToolProblems(each).map((problem) => problem.diagnostic);
  const found = problemsIn(inspection);
  if (!found.some(({ code, source }) => code === 'unmatched_glob' && side.skillOf(source.path))) return found;
  return problemsIn(await inspectTools({ ...side.options, onlyPresent: true, list: undefined }));
}

async function ofContent({ resolution, skillOf }: Side, inspection: Inspection): Promise<Diagnostic[]> {
  const agentFiles = inspection.agentFiles.filter(({ path }) => skillOf(path));
  const scan = { ...resolution.scan, entries: resolution.scan.entries.filter(({ realPath }) => skillOf(realPath)) };
  const search = findContentProblems({ ...inspection, agentFiles }, { resolution: { ...resolution, scan } });
  return (await runInSlices(search)).problems.map((problem) => problem.diagnostic);
}

/** `check` takes it for intended that a workspace's skill replaces the user's. A stranger chose this name, though. */
function ofShadows({ resolution: { entries } }: Side): Diagnostic[] {
  const byKey = new Map(entries.map((entry) => [entry.key, entry]));
  return entries.flatMap(({ kind, id, source, shadowedBy }) => {
    const winner = byKey.get(shadowedBy ?? '')?.source;
    if (kind !== 'skill' || source.layer !== 'global' || winner?.layer !== 'workspace') return [];
    const message = `In this workspace, your skill ${quote(id)} in ${source.path} is replaced by the one in ${winner.path}.`;
    return diagnostic('info', 'collision', message, source, [winner]);
  });
}

/** `check` reads a skill's pages alone. The model may be sent to any of its files, and nobody has read these yet. */
function ofOtherTexts({ skills, files, layer }: Side): Promise<Diagnostic[]> {
  const others = skills.flatMap(([folder, contents]) =>
    [...contents.keys()].flatMap((name) => (/\.(?:md|markdown)$/i.test(name) ? [] : path.join(folder, name))),
  );
  return flatMapInSlices(others, (file) => {
    const found = describeHiddenText(toPlainText(files.read(file).value ?? ''));
    if (!found) return [];
    const { message, ...position } = found;
    return [diagnostic('warning', 'invisible_text', message, { layer, path: file, ...position })];
  });
}

export async function checkOf(side: Side, inspection: Inspection): Promise<SkillsCheck> {
  const crowding = await ofCrowding(side, inspection);
  const isSaid = ({ code, source }: Diagnostic) =>
    crowding.some((each) => each.code === code && each.source.path === source.path);
  const all = sortDiagnostics([
    ...side.resolution.diagnostics,
    ...ofShadows(side),
    ...(await ofTools(side, inspection)).filter((each) => !isSaid(each)),
    ...crowding,
    ...(await ofContent(side, inspection)),
    ...(await ofOtherTexts(side)),
  ]);
  const bySkill: SkillsCheck = new Map([...side.folders.values()].map((skill) => [skill, []]));
  for (const each of all)
    for (const skill of new Set([each.source, ...each.related].flatMap(({ path }) => side.skillOf(path) ?? [])))
      bySkill.get(skill)?.push(each);
  return bySkill;
}

/** A problem that has only moved to another line is not new, and a second one like it is. */
export function diagnosticsOf(skill: string, after: SkillsCheck, before?: SkillsCheck): Diagnostic[] {
  const keyOf = ({ code, source, message }: Diagnostic) => `${code} ${source.path} ${message}`;
  const known = Map.groupBy(before?.get(skill) ?? [], keyOf);
  return (after.get(skill) ?? []).filter((each) => !known.get(keyOf(each))?.pop()).map(maskDiagnostic);
}
