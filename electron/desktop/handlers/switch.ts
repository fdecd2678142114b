import { listOf } from '../../../shared/count.ts';
import { OTHER_TOOL_NAMES } from '../../../shared/other-tools.ts';
import type { EditingService } from '../../editing/service.ts';
import type { Context, HandlersOf } from './context.ts';
import { editContextOf } from './edit-context.ts';
import { syncInputFor } from './sync.ts';

export function switchHandlers(context: Context, editing: EditingService): HandlersOf<'switch'> {
  return {
    async 'switch.plan'({ workspaceId, request }) {
      const [{ planSwitching }, { listingsOf }] = await Promise.all([
        import('../../sync/switching.ts'),
        import('../../cost/listings.ts'),
      ]);
      const input = await syncInputFor(context, workspaceId);
      const baseline = editContextOf(context, workspaceId);
      const inspection = await baseline.tools.inspect();
      const listings = listingsOf(context.host.services, inspection, input);
      const targets = request.targets.map((target) => ({ ...target, isExact: true }));
      const { plan, awaitingExport } = await planSwitching(
        { ...input, inspection, listings, overrides: baseline.overrides },
        // Outside every workspace there are only the user's own files.
        {
          ...request,
          targets,
          isGlobal: request.isGlobal || baseline.workspace === null,
          exports: true,
          isInWindow: true,
        },
      );
      const names = listOf(awaitingExport.map(({ tool }) => OTHER_TOOL_NAMES[tool]));
      const notes = names
        ? [`Nothing changes for ${names}, which dotdeck.toml does not name. Sync can export there.`]
        : [];
      return editing.propose({ ...plan, notes: [...plan.notes, ...notes] }, baseline);
    },
  };
}
