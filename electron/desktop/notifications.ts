import type { Notification } from 'electron';
import type { ApprovalRef } from '../../shared/approvals.ts';
import type { MissedNotice } from '../../shared/ipc.ts';
import { KINDS } from '../../shared/kinds.ts';
import type { Task, TaskRun } from '../../shared/tasks.ts';
import { SLEPT } from '../scheduler/timing.ts';
import type { Workspace } from '../workspaces/workspace.ts';
import { shortLine } from './labels.ts';

/** The window shows the notifications that the system did not show. It keeps one for each subject. */
export class MissedNotices {
  readonly #bySubject = new Map<string, { notice: MissedNotice; onClick: () => void }>();
  readonly #onChange: (count: number) => void;

  constructor(onChange: (count: number) => void) {
    this.#onChange = onChange;
  }

  /** The latest notice comes first. */
  list(): MissedNotice[] {
    return [...this.#bySubject.values()].map(({ notice }) => notice).reverse();
  }

  add(notice: MissedNotice, onClick: () => void): void {
    this.#bySubject.delete(notice.subject);
    this.#bySubject.set(notice.subject, { notice, onClick });
    this.#onChange(this.#bySubject.size);
  }

  remove(subject: string): void {
    if (this.#bySubject.delete(subject)) this.#onChange(this.#bySubject.size);
  }

  open(subject: string): void {
    this.#bySubject.get(subject)?.onClick();
    this.remove(subject);
  }
}

export interface Notice {
  title: string;
  body: string;
  /** A notice replaces the last one on its subject, so that a frequent task does not pile them up. */
  subject?: string;
  /** A routine notice asks nothing of the user, so the window does not show it in the system's place. */
  isRoutine?: boolean;
}

export interface Notifier {
  notify(notice: Notice, onClick: () => void): void;
  /** A notice is withdrawn when it is no longer true. */
  withdraw(subject: string): void;
}

/** Linux notification servers read the body as markup. */
const asText = (text: string, platform: NodeJS.Platform) =>
  platform === 'linux' ? text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;') : text;

/** macOS fails every notification of an unsigned app, and a Linux desktop may have nothing that shows one. */
export function createNotifier(
  SystemNotification: typeof Notification,
  missed: MissedNotices,
  platform = process.platform,
): Notifier {
  // A notification that is garbage-collected no longer reports its click.
  const kept = new Map<string, Notification>();

  function withdraw(subject: string): void {
    kept.get(subject)?.close();
    kept.delete(subject);
    missed.remove(subject);
  }

  return {
    withdraw,
    notify({ subject: given, isRoutine, ...texts }, onClick) {
      const [title, body, subject] = [shortLine(texts.title, 100), shortLine(texts.body, 240), given ?? texts.title];
      const miss = () => void (isRoutine || missed.add({ subject, title, body }, onClick));
      withdraw(subject);
      if (!SystemNotification.isSupported()) return miss();
      const notification = new SystemNotification({ title, body: asText(body, platform) });
      kept.set(subject, notification);
      notification.on('failed', () => kept.get(subject) === notification && miss());
      notification.on('click', onClick).show();
    },
  };
}

/** The user is told when an approved item changes and so stops being used: once, however often it is then saved. */
export function notifyOfChanges(notifier: Notifier, workspace: Workspace, onClick: (item: ApprovalRef) => void): void {
  /** The map holds, by each changed item's key, the subject under which it was told of. */
  let known = new Map<string, string>();
  workspace.on('change', () => {
    if (!workspace.state.activation) return;
    const changed = workspace.ownApprovals.filter(({ state }) => state === 'changed');
    const [first, ...more] = changed.filter(({ entry }) => !known.has(entry.key));
    const [before, subject] = [known, `${first?.scope} ${first?.entry.key}`];
    known = new Map(changed.map(({ entry }) => [entry.key, before.get(entry.key) ?? subject]));
    const current = new Set(known.values());
    for (const old of before.values()) if (!current.has(old)) notifier.withdraw(old);
    if (!first) return;
    const {
      entry: { kind, id },
      fingerprint,
      scope,
    } = first;
    const others = more.length > 0 ? ` and ${more.length} more` : '';
    notifier.notify(
      {
        title: `Changed: ${KINDS[kind].noun} ${id}${others}`,
        body: `Not used in ${scope} until you approve the change.`,
        subject,
      },
      () => onClick({ kind, id, fingerprint }),
    );
  });
}

/** The other endings are the user's own doing, or fix themselves. */
const TITLES: Partial<Record<TaskRun['status'], string>> = {
  succeeded: 'Finished',
  'needs-attention': 'Needs attention',
  failed: 'Failed',
};

function titleOf({ status, message, usage }: TaskRun, heldBy: Task['heldBy']): string | undefined {
  if (status === 'failed' && heldBy === 'failures') return 'Paused after repeated failures';
  // Neither of these runs is tried again, so the work would be missing without a word.
  const isLost = status === 'offline' ? usage.outputTokens > 0 : status === 'interrupted' && message.startsWith(SLEPT);
  return isLost ? 'Cut short' : TITLES[status];
}

/** The result is undefined for an ending that needs no notification. */
export function noticeOfRun(run: TaskRun, heldBy: Task['heldBy']): { title: string; body: string } | undefined {
  const title = titleOf(run, heldBy);
  const body = run.missingGrants.length > 0 ? `It may not use ${run.missingGrants.join(', ')}.` : run.message;
  return title ? { title: `${title}: ${shortLine(run.taskName, 60)}`, body } : undefined;
}
