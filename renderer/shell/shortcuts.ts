import { create } from 'zustand';
import { type ActionId, COMMAND_IDS, type CommandId, isViewId, SHORTCUTS } from '../../shared/commands.ts';
import { startNewChat } from '../chat/store.ts';
import { closeWorkspace, copyDiagnostics, installCommand, useApp } from '../state/app.ts';
import { bridge } from '../state/bridge.ts';
import { isNavigationBlocked } from '../state/dialogs.ts';
import { openCreate, openHistory } from '../state/editing.ts';
import { showView } from '../state/navigation.ts';

export const useIsPaletteOpen = create<boolean>(() => false);

/** The palette, the native menu and the keyboard all share these actions. */
export const ACTIONS: Record<ActionId, () => unknown> = {
  palette: () => useIsPaletteOpen.setState((isOpen) => !isOpen, true),
  find: () => document.querySelector<HTMLInputElement>('main input[type=search]')?.select(),
  'new-chat'() {
    showView('chat');
    return startNewChat(useApp.getState().activeId);
  },
  'new-entry': () => openCreate(),
  'skill-from-git': () => openCreate('skill-from-git'),
  history: openHistory,
  'close-workspace': () => closeWorkspace(useApp.getState().activeId),
  'copy-diagnostics': copyDiagnostics,
  install: installCommand,
};

/** The label reads like "Ctrl K". */
export function shortcutLabel(id: CommandId): string | undefined {
  const keys = SHORTCUTS[id];
  const isMac = useApp.getState().platform === 'darwin';
  return keys && (isMac ? `⌘${keys.replace('Shift+', '⇧')}` : `Ctrl ${keys.replace('+', ' ')}`);
}

const ALLOWED_OVER_DIALOGS: CommandId[] = ['copy-diagnostics', 'install'];

function run(id: CommandId): void {
  if (isNavigationBlocked() && !ALLOWED_OVER_DIALOGS.includes(id)) return;
  if (id !== 'palette') useIsPaletteOpen.setState(false, true);
  if (isViewId(id)) showView(id);
  else void ACTIONS[id]();
}

export function followCommands(): void {
  bridge.subscribe('app.command', ({ id }) => run(id));
  window.addEventListener('keydown', (event) => {
    // On macOS, Ctrl with a letter moves the caret.
    const hasModifier = useApp.getState().platform === 'darwin' ? event.metaKey : event.ctrlKey;
    if (!hasModifier || event.altKey || event.defaultPrevented) return;
    // Some layouts need Shift for a digit.
    const pressed = `${event.shiftKey && /^[a-z]$/i.test(event.key) ? 'Shift+' : ''}${event.key.toUpperCase()}`;
    const id = COMMAND_IDS.find((each) => SHORTCUTS[each] === pressed);
    if (!id) return;
    event.preventDefault();
    run(id);
  });
}
