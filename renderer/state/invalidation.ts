// This file alone says which change makes which answer of the main process stale.
import { notifyManager, type Query, QueryCache, QueryClient } from '@tanstack/react-query';
import type { ChatEvent } from '../../shared/chat.ts';
import type { EventName, RequestName } from '../../shared/ipc.ts';

type StaleAfter<Change extends string> = Partial<Record<Change, readonly RequestName[]>>;
type WindowChange = 'snapshot changed' | 'window focused' | 'plan closed' | 'skill selected';
type ChatChange = `chat.event:${ChatEvent['type']}`;

const KNOWLEDGE = ['knowledge.search', 'knowledge.topics'] as const;
const OTHER_TOOLS = ['sync.matrix'] as const;
const AUDIT = ['audit.report', 'trust.log'] as const;
const COSTS = ['cost.read', 'cost.saving'] as const;
const FIGURES = [...COSTS, 'usage.read'] as const;
const RUNNERS = ['runners.list', 'chat.choices'] as const;
const EDITOR = ['edit.open', 'edit.check'] as const;

const AFTER_WINDOW_CHANGE: StaleAfter<WindowChange> = {
  'snapshot changed': [
    'source.read',
    'source.compare',
    'tools.inspect',
    'variables.list',
    'doctor.report',
    'trust.log',
    'plan.incomplete',
    'skills.list',
    ...RUNNERS,
    'chat.open',
    ...FIGURES,
    ...EDITOR,
    ...KNOWLEDGE,
    ...OTHER_TOOLS,
  ],
  // Nothing watches what these read. The user changes it in another program, and then comes back.
  'window focused': [
    'workspace.missing',
    ...RUNNERS,
    'chat.open',
    ...KNOWLEDGE,
    ...OTHER_TOOLS,
    ...AUDIT,
    'usage.read',
    'doctor.report',
    'skills.list',
  ],
  // A plan that was not applied counts too, because it may have been refused over a file that had changed.
  'plan closed': ['plan.journal', 'plan.incomplete', 'skills.list', ...EDITOR, ...OTHER_TOOLS],
  // Only the top of a skill's folder is watched.
  'skill selected': ['skills.list'],
};

const AFTER_EVENT: StaleAfter<EventName> = {
  'app.missedNoticesChanged': ['app.missedNotices'],
  'settings.changed': ['settings.read', 'chat.open', ...RUNNERS, ...COSTS],
  'tools.changed': ['tools.inspect', 'doctor.report', 'source.read', ...FIGURES, ...EDITOR, ...OTHER_TOOLS],
  'skills.changed': ['skills.list'],
  'cost.changed': COSTS,
  'audit.changed': [...AUDIT, 'doctor.report'],
  'mcp.changed': ['mcp.list', 'mcp.detail'],
  'tasks.changed': ['tasks.list', 'tasks.history', 'tasks.transcript'],
};

const AFTER_CHAT_EVENT: StaleAfter<ChatChange> = {
  'chat.event:session': ['chat.list', 'chat.grants'],
};

const AFTER_REQUEST: StaleAfter<RequestName> = {
  'app.setStartsAtLogin': ['app.startsAtLogin'],
  'workspace.relink': ['workspace.missing', ...AUDIT],
  'workspace.forget': ['workspace.missing'],
  // Not every decision changes the snapshot: the item may be gone, or only a task's tools may differ.
  'trust.approve': ['trust.log'],
  'trust.deny': ['trust.log'],
  'trust.revoke': AUDIT,
  // A refusal counts too, since it means that an item has changed.
  'audit.accept': AUDIT,
  'audit.revoke': AUDIT,
  'variables.save': ['variables.list', 'doctor.report', ...RUNNERS],
  'variables.forget': ['variables.list', 'doctor.report', ...RUNNERS],
  'skills.check': ['skills.list'],
  'plan.dismiss': ['plan.incomplete'],
  'knowledge.add': KNOWLEDGE,
  'knowledge.remove': KNOWLEDGE,
  // The answer to a question may allow a tool for good.
  'chat.decide': ['chat.grants'],
  'chat.send': ['chat.list'],
  'chat.import': ['chat.list'],
  'chat.delete': ['chat.list'],
  'chat.rename': ['chat.list', 'chat.open'],
  'chat.control': ['chat.open'],
  'chat.switchModel': ['chat.open'],
  'chat.switchRunner': ['chat.list', 'chat.open'],
  'runners.install': [...RUNNERS, 'chat.open', 'tasks.list'],
  'chat.revokeGrant': ['chat.grants'],
};

const STALE_AFTER = { ...AFTER_WINDOW_CHANGE, ...AFTER_EVENT, ...AFTER_CHAT_EVENT, ...AFTER_REQUEST };

export const INVALIDATING_EVENTS = Object.keys(AFTER_EVENT) as EventName[];

// The library's defaults suit a server across a network, but the main process is always there.
export const queryClient = new QueryClient({
  // A failure arrives as a reply, so whatever is thrown is a bug.
  queryCache: new QueryCache({ onError: (error) => reportError(error) }),
  defaultOptions: {
    queries: {
      networkMode: 'always',
      retry: false,
      refetchOnWindowFocus: false,
      refetchIntervalInBackground: true,
      // An answer that nobody shows is dropped, since a file's text may hold a secret.
      gcTime: 0,
    },
  },
});

// The library's own scheduler is a timer, which would hold each answer back.
notifyManager.setScheduler(queueMicrotask);

/**
 * A fetch under way may have missed the change. Cancelling it would let a stream of changes starve the query, so it
 * ends and is shown, and then one more fetch covers all the changes that came meanwhile.
 */
async function refetch({ queryKey, promise }: Query): Promise<void> {
  await Promise.allSettled([promise]);
  await queryClient.invalidateQueries({ queryKey, exact: true }, { cancelRefetch: false });
}

/** The components that show these requests ask again. Each keeps its answer until the next one comes. */
export function invalidate(...names: RequestName[]): void {
  const queries = names.flatMap((name) => queryClient.getQueryCache().findAll({ queryKey: [name] }));
  for (const query of queries) if (!query.meta?.isFrozen) void refetch(query);
}

export function invalidateAfter(change: keyof typeof STALE_AFTER): void {
  invalidate(...(STALE_AFTER[change] ?? []));
}
