// The window asks here what the active workspace's servers and hooks lack on this machine.
import { skipToken, useQuery } from '@tanstack/react-query';
import type { DoctorReport } from '../../shared/doctor.ts';
import type { Reply } from '../../shared/ipc.ts';
import { useApp } from './app.ts';
import { useAudit } from './audit.ts';
import { request } from './bridge.ts';
import { queryClient } from './invalidation.ts';

export interface DoctorState {
  /** The reply is null until the first one comes. */
  reply: Reply<DoctorReport> | null;
  report: DoctorReport | undefined;
  retry: () => void;
}

/** All components share one answer. It is asked for after the audit, which itself waits for the view to be painted. */
export function useDoctor(): DoctorState {
  const input = { workspaceId: useApp((app) => app.activeId) };
  const isAudited = useAudit().reply !== null;
  const { data: reply = null, refetch } = useQuery(
    {
      queryKey: ['doctor.report', input],
      queryFn: isAudited ? () => request('doctor.report', input) : skipToken,
      staleTime: Number.POSITIVE_INFINITY,
    },
    queryClient,
  );
  return { reply, report: reply?.ok ? reply.value : undefined, retry: () => void refetch() };
}
