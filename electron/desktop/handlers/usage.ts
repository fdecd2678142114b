import type { UsageProgress } from '../../../shared/context.ts';
import { DotdeckError } from '../../../shared/errors.ts';
import { unlessAborted } from '../../base/abort.ts';
import type { Context, HandlersOf } from './context.ts';

const DAY_MS = 24 * 60 * 60 * 1000;
const PROGRESS_EVERY_MS = 90;

export function usageHandlers({ workspaces, host, send }: Context): HandlersOf<'usage'> {
  /** All of a workspace's readings end together. */
  const cancellers = new Map<string, AbortController>();
  let toldAt = Number.NEGATIVE_INFINITY;

  function onProgress(progress: UsageProgress): void {
    if (progress.readBytes < progress.totalBytes && performance.now() - toldAt < PROGRESS_EVERY_MS) return;
    toldAt = performance.now();
    send('usage.progress', progress);
  }

  return {
    async 'usage.read'({ workspaceId, tools, sinceDays, ...start }) {
      const { tools: inspected } = workspaces.handleOf(workspaceId);
      const canceller = cancellers.get(workspaceId) ?? new AbortController();
      cancellers.set(workspaceId, canceller);
      const signal = AbortSignal.any([canceller.signal, inspected.closed]);
      const { usesOf } = await import('../../workspaces/context-use.ts');
      const { inspection, activation } = await unlessAborted(inspected.inspections(start), signal);
      const since = Math.max(0, Math.round(Date.now() - sinceDays * DAY_MS));
      return usesOf({ tools, inspection, activation, services: host.services, since, signal, onProgress });
    },
    'usage.cancel'({ workspaceId }) {
      cancellers.get(workspaceId)?.abort(new DotdeckError('stopped', 'You stopped it.'));
      cancellers.delete(workspaceId);
    },
  };
}
