import { create } from 'zustand';
import type { Activity } from '../../shared/workspace.ts';

type ShellDialog =
  | { type: 'confirm'; title: string; text: string; action: string; run: () => void }
  | { type: 'close'; workspaceId: string; activity: Activity }
  | { type: 'missing' };

/** The open dialog that belongs to no view. */
export const useShellDialog = create<ShellDialog | null>(() => null);

export const showShellDialog = (dialog: ShellDialog | null) => useShellDialog.setState(dialog, true);
export const showMissingWorkspaces = () => showShellDialog({ type: 'missing' });
