// The tools' forms and calls. They outlast the tab, the tool and the server that is shown.
import { create } from 'zustand';
import type { ToolResult } from '../../shared/servers.ts';
import { bridge, perform } from '../state/bridge.ts';
import type { Draft } from './schema-form.ts';

export interface Target {
  workspaceId: string;
  /** The server's. */
  id: string;
  tool: string;
}

interface ToolState {
  draft: Draft;
  /** Null while the form is shown. */
  raw: string | null;
  outcome: ToolResult | 'calling' | 'cancelled' | null;
}

const BLANK: ToolState = { draft: new Map(), raw: null, outcome: null };
const useTools = create<Record<string, ToolState>>(() => ({}));
const calls = new Map<string, Target>();
const keyOf = ({ workspaceId, id, tool }: Target) => JSON.stringify([workspaceId, id, tool]);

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
  const [key, call] = [keyOf(target), { ...target }];
  calls.set(key, call);
  changeTool(target, { outcome: 'calling' });
  const reply = await bridge.request('mcp.call', { ...target, input });
  if (calls.get(key) !== call) return;
  calls.delete(key);
  changeTool(target, { outcome: reply.ok ? reply.value : { isError: true, text: reply.message } });
}

export function cancelCall(target: Target): void {
  if (!calls.delete(keyOf(target))) return;
  changeTool(target, { outcome: 'cancelled' });
  void perform('mcp.cancelCall', target);
}
