import { useLayoutEffect } from 'react';
import { create } from 'zustand';
import type { Activity } from '../../shared/workspace.ts';

type DialogType = 'modal' | 'palette' | 'popover';

/** The store counts the open dialogs of each type. */
const useOpenDialogs = create<Record<DialogType, number>>(() => ({ modal: 0, palette: 0, popover: 0 }));

/** Every component that draws a dialog calls this hook, so that the rest of the window knows of it. */
export function useOpenDialog(type: DialogType, isOpen = true): void {
  useLayoutEffect(() => {
    if (!isOpen) return;
    const count = (change: number) => useOpenDialogs.setState((open) => ({ [type]: open[type] + change }));
    count(1);
    return () => count(-1);
  }, [type, isOpen]);
}

/** A modal dialog and the palette dim the window, and nothing behind them can be reached. */
export const useIsWindowDimmed = () => useOpenDialogs(({ modal, palette }) => modal + palette > 0);

export const isAnyDialogOpen = () => Object.values(useOpenDialogs.getState()).some((count) => count > 0);

/** Leaving a view or a workspace would close its dialog and lose what was typed there. The palette holds no work. */
export function isNavigationBlocked(): boolean {
  const { modal, popover } = useOpenDialogs.getState();
  return modal + popover > 0;
}

/** `navigate` runs now or, if a dialog blocks that, once none does. */
export function afterDialogs(navigate: () => void): void {
  if (!isNavigationBlocked()) {
    navigate();
    return;
  }
  const unsubscribe = useOpenDialogs.subscribe(() => {
    unsubscribe();
    // One dialog may close as the next opens, so the count is read only when React has finished.
    queueMicrotask(() => afterDialogs(navigate));
  });
}

type ShellDialog =
  | { type: 'confirm'; title: string; text: string; action: string; run: () => void }
  | { type: 'close'; workspaceId: string; activity: Activity }
  | { type: 'missing' };

/** The store holds the open dialog that belongs to no view. */
export const useShellDialog = create<ShellDialog | null>(() => null);

export const showShellDialog = (dialog: ShellDialog | null) => useShellDialog.setState(dialog, true);
export const showMissingWorkspaces = () => showShellDialog({ type: 'missing' });
