import type { ApprovalRef } from '../../../shared/approvals.ts';
import { count } from '../../../shared/count.ts';
import { DotdeckError } from '../../../shared/errors.ts';
import type { Reveal } from '../../../shared/ipc.ts';
import { KINDS } from '../../../shared/kinds.ts';
import { awaitsReview, isRunning } from '../../../shared/task-rules.ts';
import type { Task } from '../../../shared/tasks.ts';
import type { Workspace } from '../../../shared/workspace.ts';
import type { Scheduler } from '../../scheduler/scheduler.ts';
import type { AuditNews } from '../../workspaces/known-audits.ts';
import type { WorkspaceList } from '../../workspaces/workspace-list.ts';
import { describeNews } from '../audit-notices.ts';
import { menuText } from '../labels.ts';

export type TrayState = 'idle' | 'running' | 'paused' | 'attention';

export type TrayAction =
  | { type: 'open' | 'quit' }
  | { type: 'run'; key: string }
  | { type: 'pauseAll'; paused: boolean }
  | ({ type: 'reveal' } & Reveal);

/** An item with neither an action nor items is shown greyed. `&` marks the access key. */
export interface TrayItem {
  label: string;
  action?: TrayAction;
  checked?: boolean;
  items?: TrayItem[];
}

export interface TrayModel {
  state: TrayState;
  headline: string;
  /** A line is drawn between each two sections. */
  sections: TrayItem[][];
}

export interface TrayFacts {
  tasks: Task[];
  approvals: { workspace: string | null; item: ApprovalRef }[];
  auditNews: AuditNews[];
  allPaused: boolean;
  /** The problem keeps the scheduler from working at all. */
  problem: string | null;
}

type TrayTask = Omit<Task, 'workspace'> & { workspace: Workspace };

const MOST_LISTED = 5;
const MOST_RUNNABLE = 25;
const SIX_DAYS_MS = 6 * 24 * 60 * 60_000;

/** The text never says "today" or "in 5 minutes", which would go stale in a menu that nothing redraws. */
function formatTime(time: number, now: number): string {
  const day =
    time - now < SIX_DAYS_MS ? ({ weekday: 'short' } as const) : ({ month: 'short', day: 'numeric' } as const);
  return new Date(time).toLocaleString(undefined, { ...day, hour: 'numeric', minute: '2-digit' });
}

function named(name: string, { path, name: workspaceName }: Workspace): string {
  return menuText(name, 40) + (path === null ? '' : ` (${menuText(workspaceName, 24)})`);
}

function reveal({ id }: Workspace, target: Reveal['target']): TrayAction {
  return { type: 'reveal', workspaceId: id, target };
}

function taskItem({ name, workspace, key }: TrayTask, prefix = ''): TrayItem {
  return { label: prefix + named(name, workspace), action: reveal(workspace, { view: 'tasks', taskKey: key }) };
}

/** The last row of a longer list leads to the first that was left out. */
function atMost(most: number, items: TrayItem[], leadsTo = items): TrayItem[] {
  if (items.length <= most + 1) return items;
  return [...items.slice(0, most), { label: `${items.length - most} more…`, action: leadsTo[most]?.action }];
}

function section(title: string, items: TrayItem[]): TrayItem[][] {
  return items.length > 0 ? [[{ label: title }, ...atMost(MOST_LISTED, items)]] : [];
}

function runNow(tasks: TrayTask[]): TrayItem {
  const runnable = tasks.filter(({ actions }) => actions.includes('run'));
  const shown = runnable.map((task) => taskItem(task));
  const items = runnable.map(
    ({ name, workspace, key }): TrayItem => ({ label: named(name, workspace), action: { type: 'run', key } }),
  );
  return { label: '&Run now', ...(items.length > 0 && { items: atMost(MOST_RUNNABLE, items, shown) }) };
}

export function trayModel(facts: TrayFacts, now: number, workspaces: WorkspaceList): TrayModel {
  const describe = (path: string | null) => workspaces.describe(workspaces.idOf(path));
  const { auditNews, allPaused, problem } = facts;
  const tasks = facts.tasks.map((task) => ({ ...task, workspace: describe(task.workspace) }));
  const approvals = facts.approvals.map(({ workspace, item }) => ({ workspace: describe(workspace), item }));
  const troubled = tasks.filter((task) => task.needsAttention && !awaitsReview(task.approval));
  const running = tasks.filter(isRunning);
  const upcoming = tasks
    .flatMap((task) => (task.nextRunAt === null ? [] : [{ task, time: task.nextRunAt }]))
    .sort((a, b) => a.time - b.time);
  const waiting = auditNews.reduce(
    (sum, { changed, added }) => sum + changed + added,
    approvals.length + troubled.length,
  );

  const states: [holds: boolean, TrayState, string][] = [
    [problem !== null, 'attention', 'Tasks cannot run'],
    [waiting > 0, 'attention', `${count(waiting, 'item')} waiting for you`],
    [running.length > 0, 'running', `${count(running.length, 'task')} running`],
    [allPaused, 'paused', 'All tasks are paused'],
    [upcoming.length > 0, 'idle', `${count(upcoming.length, 'task')} scheduled`],
  ];
  const [, state = 'idle', headline = 'No tasks are scheduled'] = states.find(([holds]) => holds) ?? [];

  const reviews = approvals.map(({ workspace, item }) => ({
    label: `Review ${KINDS[item.kind].noun} ${named(item.id, workspace)}…`,
    action: reveal(workspace, { view: 'approvals', item }),
  }));
  const readings = auditNews.map((news) => {
    const workspace = workspaces.describe(news.workspaceId);
    return {
      label: `Read ${describeNews(news)} (${menuText(workspace.name, 24)})…`,
      action: reveal(workspace, { view: 'audit' }),
    };
  });
  const lists = {
    'Run by other tools': readings,
    'Waiting for approval': reviews,
    'Needs attention': troubled.map((task) => taskItem(task)),
    Running: running.map((task) => taskItem(task)),
    'Next runs': upcoming.map(({ task, time }) => taskItem(task, `${formatTime(time, now)} · `)),
  };
  const listed = Object.entries(lists).flatMap(([title, items]) => section(title, items));
  const sections: TrayItem[][] = [
    ...(problem === null ? [] : section(headline, [{ label: menuText(problem, 70), action: { type: 'open' } }])),
    ...(listed.length > 0 || problem !== null ? listed : [[{ label: headline }]]),
    [runNow(tasks), { label: '&Pause all', checked: allPaused, action: { type: 'pauseAll', paused: !allPaused } }],
    [
      { label: '&Open Dotdeck', action: { type: 'open' } },
      { label: '&Quit', action: { type: 'quit' } },
    ],
  ];
  return { state, headline, sections };
}

export function trayFacts(scheduler: Scheduler, problem: string | null, auditNews: AuditNews[]): TrayFacts {
  const approvals = scheduler.workspaces
    .served()
    .flatMap(({ path, workspace }) =>
      workspace.ownApprovals
        .filter(awaitsReview)
        .map(({ entry: { kind, id }, fingerprint }) => ({ workspace: path, item: { kind, id, fingerprint } })),
    );
  try {
    return { tasks: scheduler.list(), approvals, auditNews, allPaused: scheduler.allPaused, problem };
  } catch (error) {
    if (!(error instanceof DotdeckError)) throw error;
    return { tasks: [], approvals: [], auditNews, allPaused: false, problem: error.message };
  }
}
