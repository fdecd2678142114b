import type { Command } from 'commander';
import { add } from './command.ts';

export function addWorkspaceCommands(program: Command): void {
  const workspaces = program.command('workspaces').description('re-link or forget a workspace whose folder has moved');
  const load = () => import('./workspaces.ts');
  add(workspaces, 'list', 'list the workspaces that Dotdeck holds something of', async () => (await load()).list);
  add(
    workspaces,
    'relink <old> [new]',
    "move an old path's chats, knowledge, schedules and history to this workspace, or to that one",
    async () => (await load()).relink,
  );
  add(workspaces, 'forget <old>', 'erase all that is stored of a missing folder', async () => (await load()).forget);
}
