// This file tells the user when what other tools run has changed in a workspace in which they have accepted items.
import type { Reveal } from '../../shared/ipc.ts';
import type { AuditNews, KnownAudits } from '../workspaces/known-audits.ts';
import type { WorkspaceList } from '../workspaces/workspace-list.ts';
import { shortLine } from './labels.ts';
import type { Notifier } from './notifications.ts';

/** The result reads like "1 changed and 2 added items". It holds none of the repository's text. */
export function describeNews({ changed, added }: AuditNews): string {
  const parts = [changed > 0 && `${changed} changed`, added > 0 && `${added} added`].filter(Boolean);
  return `${parts.join(' and ')} ${changed + added === 1 ? 'item' : 'items'}`;
}

export function notifyOfNews(
  notifier: Notifier,
  audits: KnownAudits,
  workspaces: WorkspaceList,
  reveal: (what: Reveal) => void,
): void {
  const subjectOf = (workspaceId: string) => `audit ${workspaceId}`;
  audits.on('settled', (workspaceId) => notifier.withdraw(subjectOf(workspaceId)));
  audits.on('untold', (news) => {
    const { workspaceId } = news;
    notifier.notify(
      {
        title: `Changed: what other tools run in ${shortLine(workspaces.describe(workspaceId).name, 60)}`,
        body: `Read ${describeNews(news)}. Dotdeck cannot stop those tools.`,
        subject: subjectOf(workspaceId),
      },
      () => reveal({ workspaceId, target: { view: 'audit' } }),
    );
  });
}
