// A plan says how it changes what each tool sends with every request. The figures are those of `dotdeck context`.
import type { TokenChange } from '../../shared/context.ts';
import type { ViewedToolId } from '../../shared/loading.ts';
import type { OtherToolId } from '../../shared/other-tools.ts';
import type { Plan } from '../editing/plan/plan.ts';
import { type InspectOptions, inspectOptionsOf } from '../inspection/options.ts';
import type { Resolution } from '../protocol/resolve.ts';
import type { SyncInput } from './context.ts';

interface TokenOptions {
  /** The tools start in this way. By default they start in the workspace. */
  loadOptions?: InspectOptions;
  /** This is the resolution as the plan leaves it, where the caller has made it already. */
  resolution?: Resolution;
  /** A tool whose total stays the same is listed too. */
  keepsEqual?: boolean;
}

/** Any plan can be measured, whoever made it. The result is undefined where the front end wants no figures. */
export async function tokenChanges(
  { totalOf, resolution, env, within }: SyncInput,
  { steps }: Pick<Plan, 'steps'>,
  ids: readonly (OtherToolId | ViewedToolId)[],
  options: TokenOptions = {},
): Promise<TokenChange[] | undefined> {
  if (!totalOf) return undefined;
  const only = ids.filter((id) => id !== 'claude-desktop');
  if (only.length === 0 || (steps.length === 0 && !options.keepsEqual)) return [];
  const [{ inspectTools }, { inspectAfter }, { resolveAfter }] = await Promise.all([
    import('../inspection/inspect-tools.ts'),
    import('../editing/preview/tool-effects.ts'),
    import('../editing/preview/resolve-after.ts'),
  ]);
  const { loadOptions = { ...inspectOptionsOf(resolution.config, env), within } } = options;
  const found = await inspectTools({ ...loadOptions, only });
  const left = steps.length === 0 ? found : await inspectAfter(found, steps, only);
  const resolved = options.resolution ?? (await resolveAfter(resolution, steps, { cwd: found.start.cwd }));
  const changes: TokenChange[] = [];
  for (const tool of only)
    changes.push({ tool, before: await totalOf(tool, found, resolution), after: await totalOf(tool, left, resolved) });
  return changes.filter(({ before, after }) => options.keepsEqual || before !== after);
}
