import type { Input } from '../../../shared/ipc.ts';
import { listOfferedModels, testConfiguredModel } from '../../agent/built-in/settings.ts';
import type { EditingService } from '../../editing/service.ts';
import type { Context, HandlersOf } from './context.ts';
import { editContextOf, freshEditContext } from './edit-context.ts';

export function settingsHandlers(context: Context, editing: EditingService): HandlersOf<'settings'> {
  const { environment } = context.host.services;

  async function trySettings({ workspaceId, ...change }: Input<'settings.plan'>) {
    await environment.ready;
    return editing.trySettings(await freshEditContext(context, workspaceId), change);
  }

  return {
    'settings.listModels': async (input) => listOfferedModels(await trySettings(input), environment),
    'settings.testConnection': async (input) => testConfiguredModel(await trySettings(input), environment),
    'settings.read': ({ workspaceId }) => editing.readSettings(editContextOf(context, workspaceId)),
    'settings.plan': async ({ workspaceId, ...change }) =>
      editing.planSettings(await freshEditContext(context, workspaceId), change),
  };
}
