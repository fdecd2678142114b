// Before the window closes a workspace, it asks about the chats and tasks that would go on unseen.
import { DotdeckError } from '../../shared/errors.ts';
import type { Input } from '../../shared/ipc.ts';
import { isRunning } from '../../shared/task-rules.ts';
import type { Task } from '../../shared/tasks.ts';
import type { Activity } from '../../shared/workspace.ts';
import { ownIdentity } from '../processes/identity.ts';
import type { Store } from '../store/store.ts';
import type { WorkspaceList } from './workspace-list.ts';

interface CloseContext {
  store: Store;
  workspaces: WorkspaceList;
  /** The scheduler's controls provide these. */
  tasks: {
    listIn(workspace: string): Promise<Task[]>;
    pauseAndStop(tasks: readonly Task[]): Promise<void>;
  };
}

/** The result holds the titles of the chats in which this process is answering. */
function answeringChats(store: Store, workspace: string): string[] {
  if (!store.exists) return [];
  const sql = "SELECT title FROM sessions WHERE workspace = ? AND kind = 'chat' AND owner = ?";
  return store.all<{ title: string }>(sql, workspace, JSON.stringify(ownIdentity())).map(({ title }) => title);
}

async function activityIn({ store, workspaces, tasks }: CloseContext, path: string) {
  try {
    const unattended = workspaces.unattended(await tasks.listIn(path));
    return { chats: answeringChats(store, path), tasks: unattended };
  } catch (error) {
    // Nothing runs without the database, and its damage must not keep a workspace open.
    if (error instanceof DotdeckError && error.code === 'store') return { chats: [], tasks: [] };
    throw error;
  }
}

function describeTask(task: Task): Activity['tasks'][number] {
  const whereItRuns = task.actions.includes('stop') ? 'running' : 'elsewhere';
  return { name: task.name || task.id, state: isRunning(task) ? whereItRuns : 'scheduled' };
}

/** The result is null once the workspace is closed. Otherwise it stays open, and the result is what to ask the user about. */
export async function closeWorkspace(
  context: CloseContext,
  { workspaceId, answer }: Input<'workspace.close'>,
): Promise<Activity | null> {
  const { workspaces } = context;
  const path = workspaces.pathOf(workspaceId);
  if (path === null || !workspaces.isOpen(workspaceId)) return null;
  const { chats, tasks } = await activityIn(context, path);
  // A chat needs the window for its questions, so it cannot go on in a closed workspace.
  const mustAsk = answer !== 'stop' && (chats.length > 0 || (tasks.length > 0 && !answer));
  if (mustAsk) return { chats, tasks: tasks.map(describeTask) };
  if (answer === 'stop') await context.tasks.pauseAndStop(tasks);
  await workspaces.close(workspaceId, { keepsServers: answer === 'keepTasks' && tasks.some(isRunning) });
  return null;
}
