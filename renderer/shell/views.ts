import {
  ArrowLeftRight,
  BookOpen,
  CalendarClock,
  Layers,
  LayoutDashboard,
  type LucideIcon,
  MessageCircle,
  Plug,
  Settings2,
  ShieldCheck,
  TriangleAlert,
} from 'lucide-react';
import type { AuditReport } from '../../shared/audit.ts';
import type { ViewId } from '../../shared/commands.ts';
import type { Missing } from '../../shared/doctor.ts';
import type { Snapshot, Workspace } from '../../shared/workspace.ts';
import { LayersView } from '../layers/LayersView.tsx';
import { Overview } from '../overview/Overview.tsx';
import { waitingIn } from '../snapshot/approvals.ts';
import { countPressing } from '../snapshot/problems.ts';
import type { ViewProps } from '../state/workspace.ts';
import { needingAttention } from '../text/audit.ts';
import { type LazyView, lazyView } from './lazy-view.tsx';

interface SidebarCount {
  count: number;
  urgent?: boolean;
}

/** These answers come after the snapshot. */
interface LaterAnswers {
  tasksNeedingAttention: number;
  audit: AuditReport | undefined;
  missingOnMachine: readonly Missing[];
}

export type View = { icon: LucideIcon; badge?: (snapshot: Snapshot, later: LaterAnswers) => SidebarCount } & (
  | { Content: LazyView<ViewProps> }
  /** A standalone view is shown even when the workspace does not resolve. */
  | { Standalone: LazyView<{ workspace: Workspace }> }
);

/** Overview and Layers come with the page, since most windows open on them. The rest load on first use. */
export const VIEWS: Record<ViewId, View> = {
  overview: { icon: LayoutDashboard, Content: Overview },
  layers: { icon: Layers, Content: LayersView },
  problems: {
    icon: TriangleAlert,
    Content: lazyView(() => import('../problems/ProblemsView.tsx')),
    badge: ({ diagnostics }, { missingOnMachine }) => ({
      count: countPressing(diagnostics, missingOnMachine),
      urgent: diagnostics.some(({ severity }) => severity === 'error'),
    }),
  },
  approvals: {
    icon: ShieldCheck,
    Content: lazyView(() => import('../approvals/ApprovalsView.tsx')),
    badge: ({ summary }, { audit }) => ({
      count: waitingIn(summary).length + needingAttention(audit).length,
      urgent: true,
    }),
  },
  chat: { icon: MessageCircle, Content: lazyView(() => import('../chat/ChatView.tsx')) },
  tasks: {
    icon: CalendarClock,
    Content: lazyView(() => import('../tasks/TasksView.tsx')),
    badge: (_, { tasksNeedingAttention }) => ({ count: tasksNeedingAttention, urgent: true }),
  },
  servers: { icon: Plug, Content: lazyView(() => import('../servers/ServersView.tsx')) },
  knowledge: { icon: BookOpen, Content: lazyView(() => import('../knowledge/KnowledgeView.tsx')) },
  sync: {
    icon: ArrowLeftRight,
    Content: lazyView(() => import('../sync/SyncView.tsx')),
  },
  settings: { icon: Settings2, Standalone: lazyView(() => import('../settings/SettingsView.tsx')) },
};

export async function preloadView(id: ViewId): Promise<void> {
  const view = VIEWS[id];
  // A failure shows when the view is opened.
  await ('Content' in view ? view.Content : view.Standalone).preload?.().catch(() => {});
}
