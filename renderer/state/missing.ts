import { useApp } from './app.ts';
import { useReply } from './queries.ts';

/** The reply lists the stored workspaces whose folders are missing. */
export function useMissingWorkspaces() {
  return useReply('workspace.missing', { workspaceId: useApp((app) => app.activeId) });
}
