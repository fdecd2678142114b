import type { Context, HandlersOf } from './context.ts';

export function auditHandlers({ workspaces }: Context): HandlersOf<'audit'> {
  const auditOf = (workspaceId: string) => workspaces.handleOf(workspaceId).audit;
  return {
    'audit.report': ({ workspaceId }) => auditOf(workspaceId).report(),
    'audit.scripts': ({ workspaceId, fingerprint }) => auditOf(workspaceId).scripts(fingerprint),
    'audit.accept': ({ workspaceId, fingerprints }) => auditOf(workspaceId).accept(fingerprints),
    'audit.revoke': ({ workspaceId, fingerprints }) => auditOf(workspaceId).revoke(fingerprints),
  };
}
