import { assertInWorkspace, readShown } from '../../protocol/opened-files.ts';
import type { Context, HandlersOf } from './context.ts';
import { loadedEditContext } from './edit-context.ts';

export function sourceHandlers(context: Context): HandlersOf<'source'> {
  const { environment } = context.host.services;
  return {
    'source.read': async ({ workspaceId, path }) => readShown(await loadedEditContext(context, workspaceId), path),
    async 'source.compare'({ workspaceId, from, to }) {
      const [{ compareEntries }] = await Promise.all([import('../../protocol/compare-entries.ts'), environment.ready]);
      return compareEntries(await loadedEditContext(context, workspaceId), [from, to], environment.redactor);
    },
    async 'source.reveal'({ workspaceId, path }) {
      await assertInWorkspace(await loadedEditContext(context, workspaceId), path);
      context.shell.reveal(path);
    },
  };
}
