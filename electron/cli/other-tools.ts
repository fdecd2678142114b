// `check` and `inspect` ask about the other tools through these functions. The loaders are imported only if needed.
import type { Config } from '../config/config.ts';
import type { Inspection } from '../inspection/inspect-tools.ts';
import { type InspectOptions, inspectOptionsOf } from '../inspection/options.ts';
import type { CommonOptions } from './common-options.ts';

/** `-C` names the start folder exactly. Without it, the tools start where the command was run. */
export function inspectOptionsFor(config: Config, { workspace }: CommonOptions): InspectOptions {
  return inspectOptionsOf(config, process.env, workspace === undefined ? process.cwd() : undefined);
}

export async function inspectFor(
  config: Config,
  common: CommonOptions,
  more: Pick<InspectOptions, 'assumeTrusted' | 'onlyPresent'> = {},
): Promise<Inspection> {
  return (await import('../inspection/inspect-tools.ts')).inspectTools({
    ...inspectOptionsFor(config, common),
    ...more,
  });
}
