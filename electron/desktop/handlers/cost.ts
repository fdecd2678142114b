import type { Input } from '../../../shared/ipc.ts';
import type { CostInput } from '../../workspaces/context-cost.ts';
import type { Context, HandlersOf } from './context.ts';

export function costHandlers({ workspaces, host }: Context): Omit<HandlersOf<'cost'>, 'cost.measure' | 'cost.cancel'> {
  async function inputOf({ workspaceId, tools, startIn, assumeTrusted }: Input<'cost.read'>): Promise<CostInput> {
    const inspections = await workspaces.handleOf(workspaceId).tools.inspections({ startIn, assumeTrusted });
    return {
      ...inspections,
      tools,
      services: host.services,
      signal: new AbortController().signal,
      keepsTokenizer: true,
    };
  }
  return {
    'cost.read': async (asked) => (await import('../../workspaces/context-cost.ts')).costsOf(await inputOf(asked)),
    'cost.count': async ({ texts }) => (await import('../../cost/counter.ts')).countTokens(texts),
    'cost.saving': async (asked) =>
      (await import('../../workspaces/context-saving.ts')).savingOf(await inputOf(asked), asked.targets),
  };
}
