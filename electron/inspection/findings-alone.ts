// A gate runs once, at the root, yet people start their tools in a package too. So each package that has a set-up of
// its own is checked as a workspace.
import path from 'node:path';
import type { Diagnostic } from '../../shared/diagnostics.ts';
import { diagnostic } from '../base/diagnostics.ts';
import { isInside } from '../fs/confinement.ts';
import { relativeWithSlashes } from '../fs/paths.ts';
import { sortDiagnostics } from '../protocol/merge.ts';
import { type Resolution, resolveInSlices } from '../protocol/resolve.ts';
import { isSampleFolderName, isToolFolderName, PLUGIN_NAMES, SET_UP_NAMES } from '../tools/load/agent-names.ts';
import { type Findings, findingsOf } from './findings.ts';
import type { Inspection } from './inspect-tools.ts';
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

const placeOf = ({ code, source }: Diagnostic) => `${code} ${source.line} ${source.path}`;

/** The result is the same in every clone. */
export async function findingsAlone({ root, config, fs, options }: RepositoryAlone): Promise<Findings> {
  const findings = await findingsOf(await resolveInSlices(config, { fs }), options);
  if (!findings.inspection) return findings;
  const { packages, passedOver } = findPackages(findings.inspection);
  const diagnostics = [...findings.diagnostics, ...passedOver];
  // A package often links to what the root has, which is neither an escape nor a second finding.
  const protocol = { ...config.protocol, trustedRoots: [root] };
  const { files } = findings.inspection;
  const accepting: Resolution[] = [];
  for (const folder of packages) {
    const resolution = await resolveInSlices({ ...config, protocol, workspace: folder }, { fs });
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
