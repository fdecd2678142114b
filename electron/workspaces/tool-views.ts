// `inspect --as` and the library's `inspect()` both answer through this file.

import { DotdeckError } from '../../shared/errors.ts';
import type { ToolView } from '../../shared/inspection.ts';
import { isApprovalKind } from '../../shared/kinds.ts';
import { VIEWED_TOOL_IDS, type ViewedToolId } from '../../shared/loading.ts';
import { type ApprovalEffects, dotdeckView } from '../inspection/dotdeck-view.ts';
import type { Inspection } from '../inspection/inspect-tools.ts';
import { toView } from '../inspection/views.ts';
import type { Resolution } from '../protocol/resolve.ts';

/** The database is opened only where some entry needs an approval, and is never created. */
async function readApprovalEffects(resolution: Resolution): Promise<ApprovalEffects | undefined> {
  if (resolution.entries.every(({ kind }) => !isApprovalKind(kind))) return undefined;
  const [{ Store }, { Decisions }, { activate, standInsOf }] = await Promise.all([
    import('../store/store.ts'),
    import('../trust/decisions.ts'),
    import('../trust/activation.ts'),
  ]);
  const store = new Store(resolution.config.home);
  try {
    const activation = activate(resolution, new Decisions(store, 'library'));
    if (activation.storeProblem) throw new DotdeckError('store', activation.storeProblem);
    return { withheld: activation.withheld, standIns: standInsOf(activation) };
  } finally {
    store.close();
  }
}

/** Dotdeck's own files are resolved only for its own view. */
export async function viewAs(tool: ViewedToolId, inspection: Inspection, resolve: () => Resolution): Promise<ToolView> {
  if (tool !== 'dotdeck') return toView(inspection.tools[tool], inspection);
  const resolution = resolve();
  const effects = inspection.start.assumeTrusted ? undefined : await readApprovalEffects(resolution);
  return dotdeckView(inspection, resolution, effects);
}

export function viewAsAll(inspection: Inspection, resolve: () => Resolution): Promise<ToolView[]> {
  return Promise.all(VIEWED_TOOL_IDS.map((tool) => viewAs(tool, inspection, resolve)));
}
