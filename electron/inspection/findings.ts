// This file gathers what `check` reports. It stays light, and imports the loaders only where a tool may be present.
import type { Diagnostic } from '../../shared/diagnostics.ts';
import { runInSlices } from '../base/slices.ts';
import { sortDiagnostics } from '../protocol/merge.ts';
import type { Resolution } from '../protocol/resolve.ts';
import { findContentProblems, uninspected } from './content/problems.ts';
import type { Inspection } from './inspect-tools.ts';
import { notChecked } from './not-checked.ts';
import type { InspectOptions } from './options.ts';
import { mayHaveTools } from './presence.ts';
import type { ToolProblem } from './problems.ts';

export interface Findings {
  resolution: Resolution;
  /** The inspection has only the tools that are present. There is none where no tool is, or where it failed. */
  inspection?: Inspection;
  ofTools: ToolProblem[];
  /** These are all the findings, sorted, with none marked as accepted yet. */
  diagnostics: Diagnostic[];
  /** These folders below the workspace were checked too, each as if the tools started there. */
  packages?: string[];
  /** These packages, or folders above the workspace, have a `dotdeck.toml`, which may accept findings too. */
  accepting?: Resolution[];
}

async function checkTools(
  options: InspectOptions,
  { scan }: Resolution,
): Promise<Pick<Findings, 'inspection' | 'ofTools'>> {
  try {
    // The quick test asks ripgrep, which reads more than the repository.
    if (!options.isAlone && !(await mayHaveTools(options, scan))) return { ofTools: [] };
    const inspection = await (await import('./inspect-tools.ts')).inspectTools({ ...options, onlyPresent: true });
    return { inspection, ofTools: (await import('./problems.ts')).findToolProblems(inspection) };
  } catch (error) {
    const diagnostic = notChecked(error, { layer: 'workspace', path: options.cwd });
    return { ofTools: [{ diagnostic, isFixGlobal: false }] };
  }
}

/** Every scope, and every package of a repository, gets its findings here. A package's content is the root's too. */
export async function findingsOf(
  resolution: Resolution,
  options: InspectOptions,
  { isPackage = false } = {},
): Promise<Findings> {
  const { inspection, ofTools: ofLoading } = await checkTools(options, resolution);
  const content = isPackage
    ? undefined
    : await runInSlices(findContentProblems(inspection ?? uninspected(options), { resolution }));
  const ofTools = ofLoading.concat(content?.problems ?? []);
  const diagnostics = sortDiagnostics([...resolution.diagnostics, ...ofTools.map(({ diagnostic }) => diagnostic)]);
  return { resolution, inspection, ofTools, diagnostics };
}
