// This store keeps the tools' forms and calls, so that they outlast the tab, the tool and the server that is shown.

import { create } from 'zustand';
import type { Draft } from '../../shared/schema-form.ts';
import type { Elicitation, ToolResult } from '../../shared/servers.ts';
import { bridge, perform, request } from '../state/bridge.ts';

export interface Target {
  workspaceId: string;
  /** The ID is the server's. */
  id: string;
  tool: string;
  /** The URI is set when the call reads one resource. */
  uri?: string;
}

export interface ToolState {
  draft: Draft;
  /** The JSON text is null while the form is shown. */
  raw: string | null;
  outcome: ToolResult | 'calling' | 'cancelled' | null;
  /** The progress and the elicitation count only while the tool is being called. */
  progress: string;
  elicitation: Elicitation | null;
}

const BLANK: ToolState = { draft: new Map(), raw: null, outcome: null, progress: '', elicitation: null };
const useTools = create<Record<string, ToolState>>(() => ({}));
/** The map holds the calls under way, by their IDs. */
const calls = new Map<string, Target>();
const keyOf = ({ workspaceId, id, tool, uri }: Target) => JSON.stringify([workspaceId, id, tool, uri]);

/** The returned function gives the state of any tool. */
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
