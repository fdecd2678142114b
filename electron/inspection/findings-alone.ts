// A gate runs once, at the root, yet people start their tools in a package too. So each package that has a set-up of
// its own is checked as a workspace.
import path from 'node:path';
import type { Diagnostic } from '../../shared/diagnostics.ts';
import { TEAM_SETTINGS_NAME } from '../../shared/vocabulary.ts';
import { diagnostic } from '../base/diagnostics.ts';
import { isInside } from '../fs/confinement.ts';
import { relativeWithSlashes } from '../fs/paths.ts';
import { sortDiagnostics } from '../protocol/merge.ts';
import { type Resolution, resolveInSlices } from '../protocol/resolve.ts';
import {
  isSampleFolderName,
  isToolFolderName,
  PLUGIN_NAMES,
  SET_UP_NAMES,
  SHARED_FOLDER,
} from '../tools/load/agent-names.ts';
import { foldersDownTo } from '../tools/load/folders.ts';
import { type Findings, findingsOf } from './findings.ts';
import { type Inspection, inspectTools } from './inspect-tools.ts';
import type { InspectOptions } from './options.ts';
import { findToolProblems } from './problems.ts';
import type { RepositoryAlone } from './repository-alone.ts';

const MAX_PACKAGES = 200;

function findPackages({ files, start }: Inspection): { packages: string[]; passedOver: Diagnostic[] } {
  const packages: string[] = [];
  const passedOver: Diagnostic[] = [];
  for (const folder of files.agentFolders.filter((each) => each !== start.cwd && isInside(each, start.cwd))) {
    const names = relativeWithSlashes(start.cwd, folder).split('/');
    const holds = (name: string) => files.exists(path.join(folder, name));
    if (names.some(isToolFolderName) || !SET_UP_NAMES.some(holds) || PLUGIN_NAMES.some(holds)) continue;
    const index = names.findIndex(isSampleFolderName);
    const source = { layer: 'workspace', path: path.join(start.cwd, ...names.slice(0, index + 1)) } as const;
    if (index >= 0) {
      const message = 'The set-ups in this folder are taken for samples, and were not checked. To check one, pass -C.';
      passedOver.push(diagnostic('info', 'not_examined', message, source));
    } else if (packages.length === MAX_PACKAGES) {
      const message = `Only the first ${MAX_PACKAGES} folders that have a set-up of their own were checked. To check the rest, pass -C.`;
      passedOver.push(diagnostic('warning', 'tools_not_checked', message, source));
    } else packages.push(folder);
  }
  return { packages, passedOver };
}

/**
 * Codex needs no file but the shared instructions, so a repository seldom shows that its people use it. Unless the team
 * has named its tools, the gate still says where Codex would lose some of those instructions.
 */
async function findUnseenCuts(inspection: Inspection, options: InspectOptions): Promise<Diagnostic[]> {
  const hasShared = inspection.agentFiles.some(({ kind, owner }) => kind === 'instructions' && !owner);
  const tool = 'codex';
  if (!hasShared || inspection.hasTeamTools || inspection.tools[tool]) return [];
  const asked = await inspectTools({ ...options, only: [tool], earlier: inspection.files });
  asked.tools[tool].isPresent = true;
  // Only someone who has Codex is offered the fix.
  return findToolProblems(asked).flatMap(({ diagnostic: { fix: _, ...found } }) =>
    found.code === 'instructions_cut' ? found : [],
  );
}

const placeOf = ({ code, source }: Diagnostic) => `${code} ${source.line} ${source.path}`;

/** The result is the same in every clone. */
export async function findingsAlone({ root, config, fs, options }: RepositoryAlone): Promise<Findings> {
  const findings = await findingsOf(await resolveInSlices(config, { fs }), options);
  if (!findings.inspection) return findings;
  const { packages, passedOver } = findPackages(findings.inspection);
  const diagnostics = [...findings.diagnostics, ...passedOver, ...(await findUnseenCuts(findings.inspection, options))];
  // A package often links to what the root has, which is neither an escape nor a second finding.
  const protocol = { ...config.protocol, trustedRoots: [root] };
  const { files } = findings.inspection;
  const resolveAt = (workspace: string) => resolveInSlices({ ...config, protocol, workspace }, { fs });
  const accepting: Resolution[] = [];
  // What the root accepts stays accepted in a check of one folder.
  for (const folder of foldersDownTo(options.cwd, root).slice(0, -1))
    if (files.exists(path.join(folder, SHARED_FOLDER, TEAM_SETTINGS_NAME))) accepting.push(await resolveAt(folder));
  for (const folder of packages) {
    const resolution = await resolveAt(folder);
    const own = await findingsOf(resolution, { ...options, cwd: folder, earlier: files }, { isPackage: true });
    const settings = resolution.scan.teamSettings?.path;
    if (settings && isInside(files.realPath(settings), folder)) accepting.push(resolution);
    const known = new Set(diagnostics.map(placeOf));
    const isNew = (each: Diagnostic) =>
      !known.has(placeOf(each)) &&
      !known.has(placeOf({ ...each, source: { ...each.source, path: files.realPath(each.source.path) } }));
    diagnostics.push(...own.diagnostics.filter((each) => isInside(each.source.path, folder) && isNew(each)));
  }
  return { ...findings, diagnostics: sortDiagnostics(diagnostics), packages, accepting };
}
