// What goes on in a workspace by itself, and so would go on unseen once the window has closed it.
import type { Task } from '../../shared/tasks.ts';
import { ownIdentity } from '../processes/identity.ts';
import type { Scheduler } from '../scheduler/scheduler.ts';
import type { Store } from '../store/store.ts';

/** The titles of the chats in which this process is answering. */
export function answeringChats(store: Store, workspace: string): string[] {
  if (!store.exists) return [];
  const sql = "SELECT title FROM sessions WHERE workspace = ? AND kind = 'chat' AND owner = ?";
  return store.all<{ title: string }>(sql, workspace, JSON.stringify(ownIdentity())).map(({ title }) => title);
}

export const isRunning = ({ recent }: Task) => recent[0]?.status === 'running';

/** The workspaces' own tasks that are running, or that will run whether or not their workspace is open. */
export function unattendedTasks({ ledger }: Scheduler, tasks: readonly Task[]): Task[] {
  const served = new Set([...ledger.services.decisions.approvedWorkspaces(), ...ledger.schedules.userWorkspaces()]);
  return tasks.filter(
    (task) =>
      task.workspace !== null && (isRunning(task) || (task.state === 'scheduled' && served.has(task.workspace))),
  );
}
