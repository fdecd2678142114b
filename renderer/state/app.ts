import { create } from 'zustand';
import type { Input } from '../../shared/ipc.ts';
import type { AppState, Workspace } from '../../shared/workspace.ts';
import { shortenPath } from '../text/paths.ts';
import { bridge, perform, request, succeeded } from './bridge.ts';
import { afterDialogs, isNavigationBlocked, showShellDialog } from './dialogs.ts';
import { type Success, showError, showSuccess, withdrawSuccess } from './toasts.ts';

const SWITCH_POSTPONED: Success = { message: 'The other workspace opens when you close this dialog.' };

/** The state is empty until the main process has answered. */
export const useApp = create<AppState>(() => ({
  open: [],
  scheduled: [],
  recent: [],
  activeId: '',
  userHome: '',
  platform: '',
}));

export async function followApp(): Promise<void> {
  let latest: AppState;
  bridge.subscribe('app.changed', (state) => {
    latest = state;
    if (state.activeId === useApp.getState().activeId) return useApp.setState(state);
    if (isNavigationBlocked()) showSuccess(SWITCH_POSTPONED);
    afterDialogs(() => {
      withdrawSuccess(SWITCH_POSTPONED);
      useApp.setState(latest);
    });
  });
  bridge.subscribe('app.notice', ({ message }) => showError(message));
  const reply = await request('app.state', undefined);
  if (succeeded(reply)) useApp.setState(reply.value);
}

export function useActiveWorkspace(): Workspace | undefined {
  return useApp(({ open, activeId }) => open.find(({ id }) => id === activeId));
}

export function useShortPath(): (path: string) => string {
  const userHome = useApp((app) => app.userHome);
  const workspacePath = useActiveWorkspace()?.path ?? null;
  return (path) => shortenPath(path, userHome, workspacePath);
}

export const chooseFolder = () => perform('workspace.choose', undefined);
export const openExample = () => perform('workspace.openExample', undefined);
export const activateWorkspace = (workspaceId: string) => perform('workspace.activate', { workspaceId });

/** The user is asked first if a chat or a task goes on in the workspace. */
export async function closeWorkspace(workspaceId: string, answer?: Input<'workspace.close'>['answer']): Promise<void> {
  const reply = await request('workspace.close', { workspaceId, answer });
  if (succeeded(reply) && reply.value) showShellDialog({ type: 'close', workspaceId, activity: reply.value });
}

export function resetExample(): void {
  const text = 'Its files go back to how they were shipped. Whatever you changed or added there is deleted.';
  const run = () => perform('workspace.resetExample', undefined);
  showShellDialog({ type: 'confirm', title: 'Reset the example?', text, action: 'Reset', run });
}

export async function copyDiagnostics(): Promise<void> {
  if (succeeded(await request('app.copyDiagnostics', undefined)))
    showSuccess({ message: 'Copied the versions, the counts and the end of the log.' });
}

export async function installCommand(): Promise<void> {
  const reply = await request('app.installCommand', undefined);
  if (succeeded(reply)) showSuccess({ message: reply.value });
}
