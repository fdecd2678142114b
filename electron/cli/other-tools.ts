// `check` and `inspect` ask about the other tools through this function.
import type { Config } from '../config/config.ts';
import { type Inspection, inspectTools } from '../inspection/inspect-tools.ts';
import { inspectOptionsOf } from '../inspection/options.ts';
import type { CommonOptions } from './common-options.ts';

/** `-C` names the start folder exactly. Without it, the tools start where the command was run. */
export function inspectFor(config: Config, options: CommonOptions & { assumeTrusted?: boolean }): Promise<Inspection> {
  const cwd = options.workspace === undefined ? process.cwd() : undefined;
  return inspectTools({ ...inspectOptionsOf(config, process.env, cwd), assumeTrusted: options.assumeTrusted });
}
