import { create } from 'zustand';
import type { Output } from '../../shared/ipc.ts';
import type { Kind } from '../../shared/kinds.ts';
import { useApp } from './app.ts';
import { request, succeeded } from './bridge.ts';
import { showError } from './toasts.ts';

/**
 * A draft is the user's text, with the version of the file that it started from. It is saved so that it outlasts the
 * window, and closing or quitting need not ask.
 */
export interface Draft {
  base: Output<'edit.open'>;
  text: string;
}

interface SavedDraft {
  workspaceId: string;
  path: string;
  draft: Draft;
}

const KEY = 'unsaved-edit';

const readSavedDraft = (): SavedDraft | null => JSON.parse(localStorage.getItem(KEY) ?? 'null');

export const dropSavedDraft = () => localStorage.removeItem(KEY);

export function saveDraft(kept: SavedDraft): void {
  try {
    localStorage.setItem(KEY, JSON.stringify(kept));
  } catch {
    showError('This text is too long to be kept if the window closes. Save it first.');
  }
}

/** The Create dialog makes an entry of a kind, or installs skills. */
export type Creatable = Kind | 'skill-from-git';

type Panel =
  | { type: 'editor'; path: string; line?: number; draft?: Draft }
  | { type: 'create'; kind?: Creatable }
  | { type: 'history' };

/**
 * The open panel keeps its workspace, so that a switch behind it cannot send a write elsewhere. A saved draft opens the
 * editor again.
 */
export const usePanel = create<(Panel & { workspaceId: string }) | null>(() => {
  const kept = readSavedDraft();
  return kept && { type: 'editor', ...kept };
});

function open(panel: Panel): void {
  if (!usePanel.getState()) usePanel.setState({ ...panel, workspaceId: useApp.getState().activeId }, true);
}

export const openEditor = (path: string, line?: number) => open({ type: 'editor', path, line });
export const openCreate = (kind?: Creatable) => open({ type: 'create', kind });
export const openHistory = () => open({ type: 'history' });

export function closePanel(): void {
  dropSavedDraft();
  usePanel.setState(null, true);
}

export async function editConfiguration(): Promise<void> {
  const reply = await request('settings.read', { workspaceId: useApp.getState().activeId });
  if (succeeded(reply)) openEditor(reply.value.file);
}
