import { lazy, Suspense, useEffect } from 'react';
import { Loading } from '../components/Feedback.tsx';
import { EditingDialogs } from '../editing/EditingDialogs.tsx';
import { useActiveWorkspace } from '../state/app.ts';
import { useShellDialog } from '../state/dialogs.ts';
import { useReview } from '../state/review.ts';
import { ActiveView } from './ActiveView.tsx';
import { Banners } from './Banners.tsx';
import { DropOverlay } from './DropOverlay.tsx';
import { keepFocus } from './focus.ts';
import { Sidebar } from './Sidebar.tsx';
import { useIsPaletteOpen } from './shortcuts.ts';
import { Toasts } from './Toasts.tsx';
import './App.css';

const ApprovalDialog = lazy(() => import('../approvals/ApprovalDialog.tsx'));
const ShellDialogs = lazy(() => import('./ShellDialogs.tsx'));
const Palette = lazy(() => import('./Palette.tsx'));

export function App() {
  const workspace = useActiveWorkspace();
  const review = useReview();
  const isPaletteOpen = useIsPaletteOpen();
  const hasDialog = useShellDialog((dialog) => dialog !== null);
  useEffect(keepFocus, []);

  return (
    <div className="app">
      {workspace ? (
        <>
          <Sidebar workspace={workspace} />
          <main className="app-main">
            <Banners workspaceId={workspace.id} />
            <ActiveView workspace={workspace} />
          </main>
        </>
      ) : (
        <Loading />
      )}
      <Suspense>{isPaletteOpen && <Palette onClose={() => useIsPaletteOpen.setState(false, true)} />}</Suspense>
      <Suspense>{hasDialog && <ShellDialogs />}</Suspense>
      <EditingDialogs />
      <Suspense>{review && <ApprovalDialog {...review} />}</Suspense>
      <DropOverlay />
      <Toasts />
    </div>
  );
}
