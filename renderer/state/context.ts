// The window asks here what each tool's context costs and how much of it is used, and has servers measured.
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { create } from 'zustand';
import type { Measured, ToolCost, ToolUse } from '../../shared/context.ts';
import { DEFAULT_SINCE_DAYS } from '../../shared/context-words.ts';
import type { ToolStart } from '../../shared/inspection.ts';
import type { Input, Reply } from '../../shared/ipc.ts';
import type { ViewedToolId } from '../../shared/loading.ts';
import { useApp } from './app.ts';
import { perform, request } from './bridge.ts';
import { queryClient } from './invalidation.ts';

/** Figures hold no secret, so they outlast a view. Comparing two large answers would take longer than drawing one. */
const KEPT = { gcTime: 60_000, structuralSharing: false };

/** The figures are those of these tools, started in this way. */
export interface ToolsAsked extends ToolStart {
  tools: ViewedToolId[];
}

export interface Answer<Value> {
  /** The value is undefined until the first answer, and after a failure. */
  value: Value | undefined;
  failure: string | undefined;
  isLoading: boolean;
  retry: () => void;
}

function answerOf<Value>(reply: Reply<Value> | undefined, isLoading: boolean, retry: () => void): Answer<Value> {
  const failure = reply?.ok === false && !isLoading ? reply.message : undefined;
  return { value: reply?.ok ? reply.value : undefined, failure, isLoading, retry };
}

export function useCosts(asked: ToolsAsked, isWanted = true): Answer<ToolCost[]> {
  const input = { workspaceId: useApp((app) => app.activeId), ...asked };
  const { data, isFetching, refetch } = useQuery(
    {
      ...KEPT,
      queryKey: ['cost.read', input],
      queryFn: () => request('cost.read', input),
      enabled: isWanted,
      placeholderData: keepPreviousData,
      // Only a change makes the costs stale, so going from view to view does not count them again.
      staleTime: Infinity,
    },
    queryClient,
  );
  return answerOf(data, isFetching, () => void refetch());
}

const USAGE_KEY = 'used-column';

/** No transcript is read unless `isOn`. After Cancel, no change starts the reading again until the user does. */
export const useUsageChoice = create<{ isOn: boolean; sinceDays: number; isCancelled: boolean }>(() => ({
  isOn: false,
  sinceDays: DEFAULT_SINCE_DAYS,
  ...JSON.parse(localStorage.getItem(USAGE_KEY) ?? '{}'),
  isCancelled: false,
}));

export function chooseUsage(change: { isOn?: boolean; sinceDays?: number }): void {
  if (change.isOn === false) cancelUsage();
  useUsageChoice.setState({ ...change, isCancelled: false });
  const { isOn, sinceDays } = useUsageChoice.getState();
  // Removing needs no room, so turning the column off holds even when a long unsaved text fills the storage.
  localStorage.removeItem(USAGE_KEY);
  try {
    localStorage.setItem(USAGE_KEY, JSON.stringify({ isOn, sinceDays }));
  } catch {
    // The column is then off in the next window.
  }
}

export function cancelUsage(): void {
  useUsageChoice.setState({ isCancelled: true });
  // Its refusal may come after the user has started another reading, and must not pass for that one's answer.
  void queryClient.cancelQueries({ queryKey: ['usage.read'] });
  // A reading goes on when the user leaves its workspace.
  for (const { id } of useApp.getState().open) void perform('usage.cancel', { workspaceId: id });
}

export function useUses(asked: ToolsAsked): Answer<ToolUse[]> {
  const { isOn, sinceDays, isCancelled } = useUsageChoice();
  const input = { workspaceId: useApp((app) => app.activeId), ...asked, sinceDays };
  const { data, isFetching, refetch } = useQuery(
    {
      ...KEPT,
      queryKey: ['usage.read', input],
      queryFn: () => request('usage.read', input),
      enabled: isOn && !isCancelled,
    },
    queryClient,
  );
  return answerOf(isOn ? data : undefined, isOn && isFetching, () => (isCancelled ? chooseUsage({}) : void refetch()));
}

interface Measuring {
  input: Input<'cost.measure'>;
  /** The reply is null while the servers run. */
  reply: Reply<Measured[]> | null;
}

/** The last measurement outlasts its view, so that its outcome is still there after a visit to Approvals. */
export const useMeasuring = create<Measuring | null>(() => null);

export async function measure(input: Input<'cost.measure'>): Promise<void> {
  useMeasuring.setState({ input, reply: null }, true);
  const reply = await request('cost.measure', input);
  if (useMeasuring.getState()?.input !== input) return;
  useMeasuring.setState(!reply.ok && reply.code === 'stopped' ? null : { input, reply }, true);
}
