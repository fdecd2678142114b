import { create } from 'zustand';
import { awaitsReview } from '../../shared/task-rules.ts';
import { bridge } from '../state/bridge.ts';
import { useReply } from '../state/queries.ts';

/** The count is asked for only after the scheduler's first event, so that start-up does not wait for it. */
const useHasSchedulerStarted = create(() => false);

bridge.subscribe('tasks.changed', () => useHasSchedulerStarted.setState(true, true));

/** The count of tasks that need attention leaves out those that Approvals counts. */
export function useAttentionCount(workspaceId: string): number {
  const reply = useReply('tasks.list', useHasSchedulerStarted() ? { workspaceId } : null);
  return reply?.ok ? reply.value.tasks.filter((task) => task.needsAttention && !awaitsReview(task.approval)).length : 0;
}
