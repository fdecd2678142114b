import { useEffect } from 'react';
import { create } from 'zustand';
import { useApp } from './app.ts';
import { useRequest } from './request.ts';

const useChanges = create(() => 0);

export const noteStoredChange = () => useChanges.setState((count) => count + 1, true);

/** The stored workspaces whose folders are missing. A folder is moved in another window, so focus asks again. */
export function useMissingWorkspaces() {
  const workspaceId = useApp((app) => app.activeId);
  useEffect(() => {
    const listener = () => noteStoredChange();
    window.addEventListener('focus', listener);
    return () => window.removeEventListener('focus', listener);
  }, []);
  return useRequest('workspace.missing', { workspaceId }, useChanges());
}
