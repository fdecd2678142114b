import { EXAMPLE_ID } from '../../../shared/commands.ts';
import { DotdeckError } from '../../../shared/errors.ts';
import type { Task } from '../../../shared/tasks.ts';
import { answeringChats, isRunning, unattendedTasks } from '../../workspaces/activity.ts';
import { copyExample } from '../../workspaces/example.ts';
import { forgetWorkspace, relinkWorkspace } from '../../workspaces/relink.ts';
import { likelyOrigins, storedWorkspaces } from '../../workspaces/stored.ts';
import { idOfFolder, idOfPath, pathOfId } from '../workspace-list.ts';
import type { Context, HandlersOf } from './context.ts';

const loadJournal = () => import('../../editing/plan/journal.ts');

export function workspaceHandlers({ host, list, feeds, shell }: Context): HandlersOf<'workspace'> {
  const { services } = host;

  async function activityIn(path: string): Promise<{ chats: string[]; tasks: Task[] }> {
    try {
      const scheduler = host.scheduler();
      await scheduler.load();
      return { chats: answeringChats(services.store, path), tasks: unattendedTasks(scheduler, scheduler.list(path)) };
    } catch (error) {
      // Nothing runs without the database, and its damage must not keep a workspace open.
      if (error instanceof DotdeckError && error.code === 'store') return { chats: [], tasks: [] };
      throw error;
    }
  }

  async function stopTasks(tasks: readonly Task[]): Promise<void> {
    const controls = host.tasks();
    for (const { key, actions } of tasks) if (actions.includes('pause')) controls.pause(key);
    await Promise.all(tasks.map(({ key }) => host.scheduler().runner.stop(key)));
  }

  /** Takes a path that no longer stands for anything off every list. */
  async function drop(path: string): Promise<void> {
    list.remove(idOfPath(path));
    await feeds.close(idOfPath(path));
    await host.reactivate();
    await host.scheduler().load();
    host.scheduler().emit('change');
  }

  return {
    async 'workspace.choose'() {
      const folder = await shell.chooseFolder();
      if (folder) list.open(idOfFolder(folder));
    },
    'workspace.openExample': () => list.open(EXAMPLE_ID),
    async 'workspace.resetExample'() {
      await feeds.workspace(EXAMPLE_ID).stopWork();
      copyExample(services.home);
      await host.refresh();
    },
    'workspace.activate': ({ workspaceId }) => list.activate(workspaceId),
    async 'workspace.close'({ workspaceId, answer }) {
      const path = pathOfId(workspaceId);
      if (path === null || !list.isOpen(workspaceId)) return null;
      const { chats, tasks } = await activityIn(path);
      // A chat needs the window for its questions, so it cannot go on in a closed workspace.
      const mustAsk = answer !== 'stop' && (chats.length > 0 || (tasks.length > 0 && !answer));
      if (mustAsk) {
        const describe = (task: Task) => ({
          name: task.name || task.id,
          state: !isRunning(task)
            ? ('scheduled' as const)
            : task.actions.includes('stop')
              ? ('running' as const)
              : ('elsewhere' as const),
        });
        return { chats, tasks: tasks.map(describe) };
      }
      if (answer === 'stop') await stopTasks(tasks);
      list.close(workspaceId);
      await feeds.close(workspaceId, { keepsServers: answer === 'keepTasks' && tasks.some(isRunning) });
      return null;
    },
    'workspace.missing'({ workspaceId }) {
      const [stored, path] = [storedWorkspaces(services.store), pathOfId(workspaceId)];
      // Once a folder has a history of its own, a neighbour that was deleted is no reason to interrupt.
      const hasOwn = stored.some((each) => each.path === path && each.chats + each.knowledge > 0);
      const likely = path === null || hasOwn ? [] : likelyOrigins(stored, path);
      return stored.filter((each) => each.isMissing).map((each) => ({ ...each, isLikely: likely.includes(each) }));
    },
    async 'workspace.relink'({ path, workspaceId }) {
      if (workspaceId !== null) feeds.of(workspaceId);
      const folder = workspaceId === null ? await shell.chooseFolder() : pathOfId(workspaceId);
      if (!folder) return null;
      const id = idOfFolder(folder);
      const to = pathOfId(id) ?? id;
      const [{ Journal }, { relinkExports }] = await Promise.all([
        loadJournal(),
        import('../../sync/export-records.ts'),
      ]);
      relinkWorkspace(services, path, to);
      new Journal(services.home).relink(path, to);
      relinkExports(services.home, path, to);
      list.open(id);
      await drop(path);
      return id;
    },
    async 'workspace.forget'({ path }) {
      const { Journal } = await loadJournal();
      forgetWorkspace(services, path);
      new Journal(services.home).forget(path);
      await drop(path);
    },
    'workspace.snapshot': ({ workspaceId }) => feeds.of(workspaceId).snapshot(),
    'workspace.entries': ({ workspaceId, sequence, from }) => feeds.of(workspaceId).entries(sequence, from),
  };
}
