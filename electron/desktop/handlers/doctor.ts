import type { Context, HandlersOf } from './context.ts';

export function doctorHandlers({ workspaces, host: { services } }: Context): HandlersOf<'doctor'> {
  return {
    async 'doctor.report'({ workspaceId }) {
      // The audit's inspection assumes trust, as the doctor's must, and the sidebar has already asked for it.
      const { inspection } = await workspaces.handleOf(workspaceId).tools.audit();
      const { examine } = await import('../../doctor/doctor.ts');
      const { activation, error } = await workspaces.get(workspaceId).loaded();
      if (!activation) throw error;

      return examine({ resolution: activation.resolution, inspection, environment: services.environment });
    },
  };
}
