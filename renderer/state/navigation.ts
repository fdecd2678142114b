import { create } from 'zustand';
import { isViewId, type ViewId } from '../../shared/commands.ts';
import type { Diagnostic } from '../../shared/diagnostics.ts';
import type { Kind } from '../../shared/kinds.ts';
import type { LoadedKind, LoadState } from '../../shared/loading.ts';
import type { Place } from '../snapshot/tool-rows.ts';
import { useApp } from './app.ts';
import type { ViewAs } from './inspection.ts';

export type StateFilter = LoadState | 'in-use' | 'differs' | 'never-used';

/** A view starts on its target. */
export interface Target {
  entryKey?: string;
  /** Layers shows Dotdeck's own entries of this kind. */
  kind?: Kind;
  /** Layers shows what tools load, for this visit alone. With `isRanked` the costliest comes first. */
  loaded?: { viewAs: ViewAs; kind?: LoadedKind; state?: StateFilter; place?: Place; isRanked?: boolean };
  /** Sync starts on what can be imported into this layer. */
  importInto?: 'workspace' | 'global';
  problem?: Diagnostic;
  taskKey?: string;
  runId?: number;
  /** The view starts with its form for a new item open. */
  startsNew?: boolean;
  section?: 'variables' | 'audit';
}

interface Navigation {
  view: ViewId;
  target: Target;
  /** Each jump is a new visit. A view starts afresh at each, so that no filter hides the target. */
  visit: number;
}

// The view is kept in the address, from which the main process remembers it for the next window.
const lastView = location.hash.slice(1);

export const useNavigation = create<Navigation>(() => ({
  view: isViewId(lastView) ? lastView : 'overview',
  target: {},
  visit: 0,
}));

export function showView(view: ViewId, target: Target = {}): void {
  history.replaceState(null, '', `#${view}`);
  useNavigation.setState(({ visit }) => ({ view, target, visit: visit + 1 }));
}

export const showAudit = () => showView('approvals', { section: 'audit' });

useApp.subscribe((app, before) => {
  // A new window may be given its target before it learns of its workspace.
  if (before.activeId && app.activeId !== before.activeId) useNavigation.setState({ target: {} });
});
