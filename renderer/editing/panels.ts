import { create } from 'zustand';
import type { Kind } from '../../shared/kinds.ts';
import { useApp } from '../state/app.ts';
import { bridge, succeeded } from '../state/bridge.ts';
import { type Draft, dropKeptDraft, readKeptDraft } from './kept-draft.ts';

type Panel =
  | { type: 'editor'; path: string; line?: number; draft?: Draft }
  | { type: 'create'; kind?: Kind }
  | { type: 'history' };

/** It keeps its workspace, so that a switch behind it cannot send a write elsewhere. Unsaved text opens it again. */
export const usePanel = create<(Panel & { workspaceId: string }) | null>(() => {
  const kept = readKeptDraft();
  return kept && { type: 'editor', ...kept };
});

function open(panel: Panel): void {
  if (!usePanel.getState()) usePanel.setState({ ...panel, workspaceId: useApp.getState().activeId }, true);
}

export const openEditor = (path: string, line?: number) => open({ type: 'editor', path, line });
export const openCreate = (kind?: Kind) => open({ type: 'create', kind });
export const openHistory = () => open({ type: 'history' });

export function closePanel(): void {
  dropKeptDraft();
  usePanel.setState(null, true);
}

export async function editConfiguration(): Promise<void> {
  const reply = await bridge.request('settings.read', { workspaceId: useApp.getState().activeId });
  if (succeeded(reply)) openEditor(reply.value.file);
}
