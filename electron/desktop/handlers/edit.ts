import type { EditingService } from '../../editing/service.ts';
import type { Context, HandlersOf } from './context.ts';
import { editContextOf, freshEditContext, loadedEditContext } from './edit-context.ts';

export function editHandlers(context: Context, editing: EditingService): HandlersOf<'edit' | 'plan'> {
  return {
    'edit.open': async ({ workspaceId, path }) => editing.openText(await loadedEditContext(context, workspaceId), path),
    'edit.check': async ({ workspaceId, path, text }) =>
      editing.checkText(await loadedEditContext(context, workspaceId), path, text),
    'edit.plan': async ({ workspaceId, edit }) => editing.plan(await freshEditContext(context, workspaceId), edit),
    'plan.apply'({ workspaceId, planId, create }) {
      const readApprovals = async () => (await context.workspaces.get(workspaceId).refresh()).approvals;
      return editing.apply(planId, { create, readApprovals });
    },
    'plan.journal': ({ workspaceId }) => editing.history(editContextOf(context, workspaceId)),
    'plan.incomplete': () => editing.incompleteChanges(),
    async 'plan.dismiss'({ journalId }) {
      await editing.dismiss(journalId);
    },
  };
}
