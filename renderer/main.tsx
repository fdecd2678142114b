import { followChanges } from './state/queries.ts';
import '@fontsource-variable/inter';
import '@fontsource-variable/jetbrains-mono';
import './styles/tokens.css';
import './styles/base.css';
import { createRoot } from 'react-dom/client';
import { App } from './shell/App.tsx';
import { followCommands } from './shell/shortcuts.ts';
import { preloadView } from './shell/views.ts';
import { followApp } from './state/app.ts';
import { useNavigation } from './state/navigation.ts';
import { followNotifications } from './state/review.ts';
import { followActiveWorkspace, useSnapshotReply } from './state/workspace.ts';

/** A small workspace is drawn once, whole, with no flash of a loading state. A large one does not hold the window up. */
const MAX_WAIT_MS = 200;

followActiveWorkspace();
followChanges();
followNotifications();
followCommands();
const everything = Promise.all([
  followApp(),
  preloadView(useNavigation.getState().view),
  document.fonts.load('1em "Inter Variable"'),
  new Promise((resolve) => useSnapshotReply.subscribe((reply) => reply && resolve(reply))),
]);

void Promise.race([everything, new Promise((resolve) => setTimeout(resolve, MAX_WAIT_MS))]).finally(() => {
  const root = document.getElementById('root');
  if (root) createRoot(root).render(<App />);
});
