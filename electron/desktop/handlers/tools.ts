import type { Context, HandlersOf } from './context.ts';

export function toolHandlers({ workspaces }: Context): HandlersOf<'tools'> {
  return { 'tools.inspect': ({ workspaceId, ...asked }) => workspaces.handleOf(workspaceId).tools.view(asked) };
}
