import type { ToolView } from '../../shared/inspection.ts';
import { VIEWED_TOOL_IDS, type ViewedToolId } from '../../shared/loading.ts';
import { ConfigError } from '../config/config.ts';
import { inspectTools } from '../inspection/inspect-tools.ts';
import { inspectOptionsOf } from '../inspection/options.ts';
import { resolve } from '../protocol/resolve.ts';
import { viewAs, viewAsAll } from '../workspaces/tool-views.ts';
import { type BuilderState, configOf } from './builder-config.ts';
import { prepare, resolveReady } from './preview.ts';
import type { InspectOptions } from './types.ts';

export async function inspect(
  written: BuilderState,
  options: InspectOptions & { as: ViewedToolId | 'all' },
): Promise<ToolView | ToolView[]> {
  const { as: tool, home, assumeTrusted } = options ?? {};
  if (tool !== 'all' && !VIEWED_TOOL_IDS.includes(tool))
    throw new ConfigError(`inspect() needs { as }, which is one of ${VIEWED_TOOL_IDS.join(', ')} or all.`);
  const state = await prepare(written, home);
  const config = configOf(state, state.settings);
  const inspection = await inspectTools({ ...inspectOptionsOf(config, state.env), assumeTrusted });
  const resolveOwn = () => (state.ready ? resolveReady(state.ready, config) : resolve(config));
  const views = await (tool === 'all' ? viewAsAll(inspection, resolveOwn) : viewAs(tool, inspection, resolveOwn));
  // A key that has no value is left out, as it is from the command's JSON.
  return JSON.parse(JSON.stringify(views));
}
