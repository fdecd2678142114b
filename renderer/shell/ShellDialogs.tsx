import { revealInvisible } from '../../shared/invisible.ts';
import type { Activity } from '../../shared/workspace.ts';
import { ConfirmDialog } from '../components/Confirm.tsx';
import { PagedList } from '../components/PagedList.tsx';
import { closeWorkspace, useApp } from '../state/app.ts';
import { showShellDialog, useShellDialog } from '../state/dialogs.ts';
import { MissingWorkspaces } from './MissingWorkspaces.tsx';

const TASK_STATES: Record<Activity['tasks'][number]['state'], string> = {
  scheduled: 'Task, scheduled',
  running: 'Task, running',
  elsewhere: 'Task, running in another process',
};

const dismiss = () => showShellDialog(null);

function CloseQuestion({ workspaceId, activity: { chats, tasks } }: { workspaceId: string; activity: Activity }) {
  const name = useApp(({ open }) => open.find(({ id }) => id === workspaceId)?.name);
  const rows = [
    ...chats.map((title) => [title || 'New chat', 'Chat, answering']),
    ...tasks.map((task) => [task.name, TASK_STATES[task.state]]),
  ];
  const keep = { label: 'Close, keep tasks', run: () => closeWorkspace(workspaceId, 'keepTasks') };
  const stop = { label: 'Stop and close', run: () => closeWorkspace(workspaceId, 'stop') };
  return (
    <ConfirmDialog
      title={`Stop these and close ${name}?`}
      cancel="Keep it open"
      answers={chats.length > 0 ? [stop] : [keep, stop]}
      onClose={dismiss}
    >
      <PagedList rows={rows}>
        {([title = '', state]) => (
          <>
            <span className="grow truncate">{revealInvisible(title)}</span>
            <span className="number">{state}</span>
          </>
        )}
      </PagedList>
      <p>
        {chats.length > 0 && 'A stopped chat keeps what it has so far. '}
        {tasks.length > 0 && 'A stopped task is paused until you resume it in Tasks. '}
        {tasks.some(({ state }) => state === 'elsewhere') && 'A run in another process goes on to its end. '}
        {chats.length === 0 &&
          'If you keep the tasks, the workspace stays in the workspace menu, under “Tasks still run”.'}
      </p>
    </ConfirmDialog>
  );
}

export default function ShellDialogs() {
  const dialog = useShellDialog();
  if (dialog?.type === 'close') return <CloseQuestion {...dialog} />;
  if (dialog?.type === 'missing') return <MissingWorkspaces onClose={dismiss} />;
  return (
    dialog && (
      <ConfirmDialog title={dialog.title} answers={[{ label: dialog.action, run: dialog.run }]} onClose={dismiss}>
        <p>{dialog.text}</p>
      </ConfirmDialog>
    )
  );
}
