// `check` and `inspect` ask about the other tools through these functions. The loaders are imported only if needed.
import type { Config } from '../config/config.ts';
import type { Inspection } from '../inspection/inspect-tools.ts';
import { type InspectOptions, inspectOptionsOf } from '../inspection/options.ts';
import { mayHaveTools } from '../inspection/presence.ts';
import type { ToolProblem } from '../inspection/problems.ts';
import type { CommonOptions } from './common-options.ts';

/** `-C` names the start folder exactly. Without it, the tools start where the command was run. */
function optionsOf(config: Config, { workspace }: CommonOptions): InspectOptions {
  return inspectOptionsOf(config, process.env, workspace === undefined ? process.cwd() : undefined);
}

async function inspect(options: InspectOptions): Promise<Inspection> {
  return (await import('../inspection/inspect-tools.ts')).inspectTools(options);
}

export function inspectFor(
  config: Config,
  common: CommonOptions,
  more: Pick<InspectOptions, 'assumeTrusted' | 'onlyPresent'> = {},
): Promise<Inspection> {
  return inspect({ ...optionsOf(config, common), ...more });
}

/** The inspection has only the tools that are present. There is none where no tool is, or where it failed. */
export async function checkTools(
  config: Config,
  common: CommonOptions,
): Promise<{ inspection?: Inspection; problems: ToolProblem[] }> {
  const options = optionsOf(config, common);
  const loadProblems = () => import('../inspection/problems.ts');
  try {
    if (!(await mayHaveTools(options))) return { problems: [] };
    const inspection = await inspect({ ...options, onlyPresent: true });
    return { inspection, problems: (await loadProblems()).findToolProblems(inspection) };
  } catch (error) {
    const diagnostic = (await loadProblems()).notChecked(error, { layer: 'workspace', path: options.cwd });
    return { problems: [{ diagnostic, isFixGlobal: false }] };
  }
}
