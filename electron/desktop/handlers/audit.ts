import { inspectOptionsOf } from '../../inspection/options.ts';
import type { Context, HandlersOf } from './context.ts';

export function auditHandlers({ workspaces, host }: Context): HandlersOf<'audit'> {
  async function auditOf(workspaceId: string) {
    const { activation, error } = await workspaces.get(workspaceId).loaded();
    if (!activation) throw error;
    const { Audit } = await import('../../trust/audit/audit.ts');
    return Audit.of(inspectOptionsOf(activation.resolution.config, host.services.environment.ofShell()), host.services);
  }
  return {
    'audit.report': async ({ workspaceId }) => (await auditOf(workspaceId)).report(),
    'audit.scripts': async ({ workspaceId, fingerprint }) => (await auditOf(workspaceId)).scripts(fingerprint),
    'audit.accept': async ({ workspaceId, fingerprints }) => void (await auditOf(workspaceId)).accept(fingerprints),
    'audit.revoke': async ({ workspaceId, fingerprints }) => void (await auditOf(workspaceId)).revoke(fingerprints),
  };
}
