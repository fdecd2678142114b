import { CircleDashed, CirclePlay, CircleStop, CircleX, KeyRound, LogIn, RotateCw } from 'lucide-react';
import type { ApprovalItem } from '../../shared/approvals.ts';
import { explainEntry } from '../../shared/explain.ts';
import type { EntryOf } from '../../shared/manifest.ts';
import type { ServerStatus } from '../../shared/servers.ts';
import type { Snapshot, Summary } from '../../shared/workspace.ts';
import { APPROVAL_BADGES, type Badge, STATUS_BADGES } from '../components/badges.ts';

const STATE_BADGES: Record<ServerStatus['state'], Badge> = {
  stopped: { label: 'Stopped', icon: CircleStop, tone: 'neutral' },
  starting: { label: 'Starting', icon: CircleDashed, tone: 'info' },
  running: { label: 'Running', icon: CirclePlay, tone: 'good' },
  restarting: { label: 'Restarting', icon: RotateCw, tone: 'warning' },
  failed: { label: 'Failed', icon: CircleX, tone: 'error' },
  'needs-sign-in': { label: 'Needs sign-in', icon: LogIn, tone: 'warning' },
  'missing-environment': { label: 'Variable unset', icon: KeyRound, tone: 'warning' },
};

export interface ServerRow {
  entry: EntryOf<'mcp-server'>;
  badge: Badge;
  /** The message says why the server is in its state. */
  message: string | null;
  /** Only a server that may run has a status. */
  status?: ServerStatus;
  /** The item is set when the user's approval is all that the server lacks. */
  approval?: ApprovalItem;
}

/**
 * Every server in the files has a row. The pool has the last word, since a shadowed server runs while its replacement
 * is unapproved.
 */
export function listServers({ entries }: Snapshot, summary: Summary, statuses: readonly ServerStatus[]): ServerRow[] {
  const servers = entries.filter((entry) => entry.kind === 'mcp-server');
  return servers.map((entry) => {
    const isOwn = ({ key }: { key: string }) => key === entry.key;
    const approval = summary.approvals.find(isOwn);
    if (approval && approval.state !== 'approved') {
      const message = summary.withheld.find(isOwn)?.reason ?? null;
      return { entry, approval, badge: APPROVAL_BADGES[approval.state], message };
    }
    const standsIn = summary.standIns.includes(entry.key);
    const explain = () =>
      explainEntry(entry, {
        winner: servers.find(({ key }) => key === entry.shadowedBy),
        losers: servers.filter(({ shadowedBy }) => shadowedBy === entry.key),
        delegation: summary.delegation,
        isWithheld: summary.withheld.some(({ key }) => key === entry.shadowedBy),
        standsIn,
      });
    const status = statuses.find(isOwn);
    if (status)
      return {
        entry,
        status,
        badge: STATE_BADGES[status.state],
        message: status.message ?? (standsIn ? explain() : null),
      };
    if (entry.status === 'effective' || standsIn) {
      const message = summary.strictFailure ? 'Strict resolution failed, so nothing runs.' : null;
      return { entry, badge: STATE_BADGES.stopped, message };
    }
    return { entry, badge: STATUS_BADGES[entry.status], message: explain() };
  });
}
