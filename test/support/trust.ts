import { needingApproval, toApprovalItem } from '../../electron/trust/activation.ts';
import type { Workspace } from '../../electron/workspaces/workspace.ts';

export async function itemsOf(workspace: Workspace) {
  return needingApproval(await workspace.refresh()).map(toApprovalItem);
}

export async function approveAll(workspace: Workspace, taskGrants: string[] = []) {
  for (const item of await itemsOf(workspace))
    await workspace.approvals.approve(item, item.kind === 'task' ? taskGrants : []);
}
