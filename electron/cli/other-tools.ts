// `check` and `inspect` ask about the other tools through these functions.
import type { Diagnostic } from '../../shared/diagnostics.ts';
import type { Config } from '../config/config.ts';
import { type Inspection, inspectTools } from '../inspection/inspect-tools.ts';
import { inspectOptionsOf } from '../inspection/options.ts';
import { findToolProblems } from '../inspection/problems.ts';
import type { CommonOptions } from './common-options.ts';

/** `-C` names the start folder exactly. Without it, the tools start where the command was run. */
export function inspectFor(config: Config, options: CommonOptions & { assumeTrusted?: boolean }): Promise<Inspection> {
  const cwd = options.workspace === undefined ? process.cwd() : undefined;
  return inspectTools({ ...inspectOptionsOf(config, process.env, cwd), assumeTrusted: options.assumeTrusted });
}

export function problemsOfTools(inspection: Inspection): Diagnostic[] {
  return findToolProblems(inspection).map(({ diagnostic }) => diagnostic);
}
