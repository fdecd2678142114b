import { type LucideIcon, Pause, Pencil, Play, Square, StepForward, Trash2 } from 'lucide-react';
import { revealInvisible } from '../../shared/invisible.ts';
import type { Task, TaskAction } from '../../shared/tasks.ts';
import { Button } from '../components/Button.tsx';
import { Confirm } from '../components/Confirm.tsx';
import { perform } from '../state/bridge.ts';

const BUTTONS: Record<Exclude<TaskAction, 'accept' | 'remove'>, { label: string; icon: LucideIcon }> = {
  run: { label: 'Run now', icon: Play },
  stop: { label: 'Stop', icon: Square },
  pause: { label: 'Pause', icon: Pause },
  resume: { label: 'Resume', icon: StepForward },
};

export function TaskActions({ workspaceId, task, onEdit }: { workspaceId: string; task: Task; onEdit: () => void }) {
  const { key, actions, approval, origin } = task;
  const name = revealInvisible(task.name);
  const control = (action: TaskAction) => perform('tasks.control', { key, action });
  if (actions.length === 0) return null;
  return (
    <div className="inline wrap">
      {actions
        .filter((action) => action !== 'accept' && action !== 'remove')
        .map((action) => (
          // A button and its opposite share a key, so that the focus stays when one becomes the other.
          <Button
            key={action === 'run' || action === 'stop' ? 'run' : 'pause'}
            icon={BUTTONS[action].icon}
            onClick={() => control(action)}
          >
            {BUTTONS[action].label}
          </Button>
        ))}
      <span className="grow" />
      {origin === 'user' && (
        <Button variant="quiet" icon={Pencil} onClick={onEdit}>
          Edit…
        </Button>
      )}
      {approval?.state === 'approved' && (
        <Confirm
          trigger={<Button variant="quiet">Revoke…</Button>}
          title={`Revoke your approval of ${name}?`}
          action="Revoke"
          onConfirm={() => perform('trust.revoke', { workspaceId, item: approval })}
        >
          <p>A run in progress stops, and the task waits for your approval again. Its history is kept.</p>
        </Confirm>
      )}
      {actions.includes('remove') && (
        <Confirm
          trigger={
            <Button variant="quiet" icon={Trash2}>
              Remove…
            </Button>
          }
          title={`Remove ${name}?`}
          action="Remove"
          onConfirm={() => control('remove')}
        >
          <p>It will not run again. Its history stays under All runs.</p>
        </Confirm>
      )}
    </div>
  );
}
