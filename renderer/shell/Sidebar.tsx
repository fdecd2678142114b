import { Search } from 'lucide-react';
import { VIEW_IDS, VIEW_NAMES } from '../../shared/commands.ts';
import type { Workspace } from '../../shared/workspace.ts';
import { useAudit } from '../state/audit.ts';
import { useDoctor } from '../state/doctor.ts';
import { showView, useNavigation } from '../state/navigation.ts';
import { useSnapshot } from '../state/workspace.ts';
import { useAttentionCount } from '../tasks/useAttentionCount.ts';
import { formatNumber } from '../text/format.ts';
import { ACTIONS, shortcutLabel } from './shortcuts.ts';
import { preloadView, VIEWS } from './views.ts';
import { WorkspaceSwitcher } from './WorkspaceSwitcher.tsx';
import './Sidebar.css';

export function Sidebar({ workspace }: { workspace: Workspace }) {
  const current = useNavigation((navigation) => navigation.view);
  const snapshot = useSnapshot();
  const later = {
    tasksNeedingAttention: useAttentionCount(workspace.id),
    audit: useAudit().report,
    missingOnMachine: useDoctor().report?.missing ?? [],
  };

  return (
    <aside className="sidebar" aria-label="Sidebar">
      <WorkspaceSwitcher workspace={workspace} />
      <nav aria-label="Views">
        {VIEW_IDS.map((id) => {
          const { icon: Icon, badge } = VIEWS[id];
          const { count = 0, urgent = false } = (snapshot && badge?.(snapshot, later)) ?? {};
          return (
            <button
              key={id}
              type="button"
              className="sidebar-item"
              title={`${VIEW_NAMES[id]} (${shortcutLabel(id)})`}
              onPointerEnter={() => preloadView(id)}
              aria-current={id === current ? 'page' : undefined}
              onClick={() => id !== current && showView(id)}
            >
              <Icon />
              <span className="grow">{VIEW_NAMES[id]}</span>
              {count > 0 && (
                <span className="number" data-urgent={urgent}>
                  {formatNumber(count)}
                </span>
              )}
            </button>
          );
        })}
      </nav>
      <button type="button" className="sidebar-item" onClick={ACTIONS.palette}>
        <Search />
        <span className="grow">Search</span>
        <kbd>{shortcutLabel('palette')}</kbd>
      </button>
    </aside>
  );
}
