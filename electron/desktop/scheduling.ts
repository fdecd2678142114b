import { app, powerMonitor } from 'electron';
import { messageOf } from '../../shared/errors.ts';
import type { Reveal } from '../../shared/ipc.ts';
import { workspaceOf } from '../scheduler/eligibility.ts';
import type { KnownAudits } from '../workspaces/known-audits.ts';
import { notifyOfNews } from './audit-notices.ts';
import type { Context } from './handlers/context.ts';
import type { Notice, Notifier } from './notifications.ts';
import { noticeOfRun } from './notifications.ts';
import { type TrayAction, trayFacts, trayModel } from './tray/model.ts';
import { createTray } from './tray/tray.ts';
import { pageSettled, showWindow } from './window.ts';

const RETRY_MS = 15_000;
/** Changes come in bursts. */
const REDRAW_MS = 100;
const CANNOT_RUN = 'Tasks cannot run';

/** The app runs the scheduler, and shows its work and the audits' news in the tray and in notifications. */
export function startScheduling(
  { host, workspaces, log, send }: Context,
  notifier: Notifier,
  reveal: (what: Reveal) => void,
) {
  // The scheduler reads a workspace as the window does, so that the example keeps its own global layer.
  const scheduler = host.scheduler({
    optionsOf: (path) => ({ ...workspaces.optionsOf(workspaces.idOf(path)), watches: true }),
  });
  const { redactor } = host.services.environment;
  const showInTray = createTray((action) => void act(action).catch(tellOfRefusal));
  let phase: 'waiting' | 'started' | 'stopped' = 'waiting';
  let problem: string | null = null;
  let audits: KnownAudits | undefined;
  let lastTold = '';
  let isRedrawDue = false;

  async function act(action: TrayAction): Promise<unknown> {
    if (action.type === 'run') return host.tasks().run(action.key);
    if (action.type === 'pauseAll') return host.tasks().pauseAll(action.paused);
    if (action.type === 'reveal') return reveal({ workspaceId: action.workspaceId, target: action.target });
    return action.type === 'quit' ? app.quit() : showWindow();
  }

  function tellOfRefusal(error: unknown): void {
    showWindow();
    send('app.notice', { message: messageOf(error) });
  }

  function noteChange(): void {
    if (isRedrawDue) return;
    isRedrawDue = true;
    setTimeout(() => {
      isRedrawDue = false;
      if (phase === 'stopped') return;
      send('tasks.changed', undefined);
      const facts = trayFacts(scheduler, problem, audits?.news ?? []);
      showInTray(trayModel(redactor.value(facts), Date.now(), workspaces));
      workspaces.noteTasks(facts.tasks);
    }, REDRAW_MS);
  }

  function noteProblem(message: string): void {
    if (message !== lastTold) {
      log.write('error', `Tasks cannot run: ${message}`);
      notifier.notify({ title: CANNOT_RUN, body: redactor.text(message) }, showWindow);
    }
    [problem, lastTold] = [message, message];
    noteChange();
  }

  function tellOfTask(taskKey: string, notice: Notice, runId?: number): void {
    const schedule = scheduler.scheduleStore.schedules.get(taskKey);
    const workspaceId = workspaces.idOf(schedule ? workspaceOf(schedule) : null);
    const open = () => reveal({ workspaceId, target: { view: 'tasks', taskKey, runId } });
    notifier.notify({ ...redactor.value(notice), subject: taskKey }, open);
  }

  async function start(): Promise<void> {
    if (phase === 'stopped') return;
    phase = 'started';
    noteChange();
    try {
      await scheduler.start();
    } catch (error) {
      noteProblem(messageOf(error));
      setTimeout(start, RETRY_MS);
    }
  }

  async function followAudits(): Promise<void> {
    if (phase === 'stopped') return;
    audits = await host.knownAudits();
    audits.on('change', noteChange).on('problem', (message) => log.write('error', message));
    notifyOfNews(notifier, audits, workspaces, reveal);
  }

  scheduler.on('change', () => {
    problem = null;
    noteChange();
  });
  scheduler.on('problem', noteProblem);
  scheduler.on('waiting', ({ key, id, reason }) => tellOfTask(key, { title: `Waiting: ${id}`, body: reason }));
  scheduler.on('ended', (run) => {
    log.write(run.status === 'failed' ? 'error' : 'info', `Task ${run.taskId}, run ${run.id}: ${run.status}`);
    const notice = noticeOfRun(run, scheduler.scheduleStore.schedules.get(run.taskKey)?.heldBy ?? null);
    if (!problem) notifier.withdraw(CANNOT_RUN);
    if (notice) tellOfTask(run.taskKey, { ...notice, isRoutine: run.status === 'succeeded' }, run.id);
  });
  powerMonitor.on('resume', () => void scheduler.wake());
  app.on('browser-window-created', () => phase === 'started' && noteChange());
  app.on('browser-window-focus', () => audits?.refresh());
  void pageSettled().then(start).then(followAudits);

  return {
    stop(): void {
      phase = 'stopped';
    },
  };
}
