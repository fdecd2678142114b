import { Page, ViewHeader } from '../components/Layout.tsx';
import { useApp } from '../state/app.ts';
import type { ViewProps } from '../state/workspace.ts';
import { shortenPath } from '../text/paths.ts';
import { Attention } from './Attention.tsx';
import { ComposedPrompt } from './ComposedPrompt.tsx';
import { Delegation, InEffect, ModelInUse, Roots } from './Facts.tsx';
import { Welcome } from './Welcome.tsx';
import './Overview.css';

export function Overview(props: ViewProps) {
  const { workspace, snapshot, summary } = props;
  const firstRun = useApp(({ open }) => open.length === 1);
  const userHome = useApp((app) => app.userHome);
  const nothingYet =
    snapshot.entries.length === 0 &&
    snapshot.diagnostics.length === 0 &&
    !summary.model &&
    summary.promptParts.length === 0;

  return (
    <>
      <ViewHeader title="Overview">
        <span className="faint truncate">
          {workspace.path ? shortenPath(workspace.path, userHome, null) : 'The global layer, with no workspace'}
        </span>
      </ViewHeader>
      <Page>
        {firstRun && <Welcome {...props} />}
        <Attention {...props} />
        {!(firstRun && nothingYet) && (
          <div className="overview-columns">
            <ComposedPrompt parts={summary.promptParts} />
            <div className="overview-facts">
              <ModelInUse model={summary.model} />
              <InEffect {...props} />
              <Delegation {...props} />
              <Roots roots={summary.roots} />
            </div>
          </div>
        )}
      </Page>
    </>
  );
}
