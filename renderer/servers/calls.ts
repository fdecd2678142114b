// The tools' forms and calls. They outlast the tab, the tool and the server that is shown.

import { create } from 'zustand';
import type { Draft } from '../../shared/schema-form.ts';
import type { Elicitation, ToolResult } from '../../shared/servers.ts';
import { bridge, perform, request } from '../state/bridge.ts';

export interface Target {
  workspaceId: string;
  /** The server's. */
  id: string;
  tool: string;
  /** For the reading of one resource. */
  uri?: string;
}

export interface ToolState {
  draft: Draft;
  /** Null while the form is shown. */
  raw: string | null;
  outcome: ToolResult | 'calling' | 'cancelled' | null;
  /** These two count only while it is calling. */
  progress: string;
  elicitation: Elicitation | null;
}

const BLANK: ToolState = { draft: new Map(), raw: null, outcome: null, progress: '', elicitation: null };
const useTools = create<Record<string, ToolState>>(() => ({}));
/** The calls under way, by their IDs. */
const calls = new Map<string, Target>();
const keyOf = ({ workspaceId, id, tool, uri }: Target) => JSON.stringify([workspaceId, id, tool, uri]);

/** Gives the state of any tool. */
export function useToolStates(): (target: Target) => ToolState {
  const tools = useTools();
  return (target) => tools[keyOf(target)] ?? BLANK;
}

export function changeTool(target: Target, change: Partial<ToolState>): void {
  const key = keyOf(target);
  useTools.setState((tools) => ({ [key]: { ...(tools[key] ?? BLANK), ...change } }));
}

export async function callTool(target: Target, input: Record<string, unknown>): Promise<void> {
  const { workspaceId, id, tool } = target;
  const callId = crypto.randomUUID();
  calls.set(callId, target);
  changeTool(target, { outcome: 'calling', progress: '', elicitation: null });
  const reply = await request('mcp.call', { workspaceId, id, callId, tool, input });
  if (calls.delete(callId))
    changeTool(target, { outcome: reply.ok ? reply.value : { isError: true, text: reply.message } });
}

export function cancelCall(target: Target): void {
  const [callId] = [...calls].find(([, called]) => keyOf(called) === keyOf(target)) ?? [];
  if (!callId) return;
  calls.delete(callId);
  changeTool(target, { outcome: 'cancelled' });
  void perform('mcp.cancelCall', { callId });
}

bridge.subscribe('mcp.callChanged', ({ callId, ...change }) => {
  const target = calls.get(callId);
  if (target) changeTool(target, change);
});
