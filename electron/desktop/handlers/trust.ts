import type { Context, HandlersOf } from './context.ts';

export function trustHandlers({ workspaces }: Context): HandlersOf<'trust'> {
  const approvalsOf = (workspaceId: string) => workspaces.get(workspaceId).approvals;
  return {
    'trust.show': ({ workspaceId, item }) => approvalsOf(workspaceId).show(item),
    'trust.approve': ({ workspaceId, item, grants }) => approvalsOf(workspaceId).approve(item, grants),
    'trust.deny': ({ workspaceId, item }) => approvalsOf(workspaceId).deny(item),
    'trust.revoke': async ({ workspaceId, item }) => void (await approvalsOf(workspaceId).revoke(item)),
    'trust.log': ({ workspaceId }) => approvalsOf(workspaceId).log(),
  };
}
