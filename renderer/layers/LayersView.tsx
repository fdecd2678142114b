import { useRef, useState } from 'react';
import type { ToolStart } from '../../shared/inspection.ts';
import { Button } from '../components/Button.tsx';
import { CreateButton, HistoryButton } from '../components/EditButtons.tsx';
import { Failure, Loading, Notice } from '../components/Feedback.tsx';
import { SearchInput } from '../components/Inputs.tsx';
import { ViewHeader } from '../components/Layout.tsx';
import type { Place } from '../snapshot/tool-rows.ts';
import { remember, rememberedFor, useInspection, type ViewAs } from '../state/inspection.ts';
import { type Target, useNavigation } from '../state/navigation.ts';
import type { ViewProps } from '../state/workspace.ts';
import { DotdeckLayers } from './DotdeckLayers.tsx';
import { creatableKind, DotdeckFilters, StartIn, ToolFilterControls, ViewAsSelect } from './LayersControls.tsx';
import type { Filters } from './rows.ts';
import { ToolLayers } from './ToolLayers.tsx';
import type { ToolFilters } from './tool-filters.ts';
import './LayersView.css';

/** A jump overrides the remembered choice, for one visit, where that would hide its target. */
function firstChoice({ loaded, kind, entryKey }: Target, remembered: ViewAs | undefined): ViewAs | undefined {
  if (loaded) return loaded.viewAs;
  if (kind) return 'dotdeck';
  return entryKey && remembered !== 'dotdeck' && remembered !== 'all' ? undefined : remembered;
}

export function LayersView(props: ViewProps) {
  const workspaceId = props.workspace.id;
  const target = useNavigation((navigation) => navigation.target);
  const [choice, setChoice] = useState(() => firstChoice(target, rememberedFor(workspaceId).viewAs));
  const [startIn, setStartIn] = useState(() =>
    target.loaded || target.entryKey ? undefined : rememberedFor(workspaceId).startIn,
  );
  const [assumeTrusted, setAssumeTrusted] = useState(false);
  const [filters, setFilters] = useState<Filters>({ query: '', kind: target.kind ?? '', status: '' });
  const [toolFilters, setToolFilters] = useState<ToolFilters>({
    query: '',
    kind: target.loaded?.kind ?? '',
    state: target.loaded?.state ?? '',
  });
  // The list reports the file that it shows, so that another way of viewing opens on the same one.
  const shown = useRef<Place>(undefined);
  const [first, setFirst] = useState({ entryKey: target.entryKey, place: target.loaded?.place });

  const start: ToolStart = choice === 'dotdeck' ? {} : { startIn, assumeTrusted: assumeTrusted || undefined };
  const alsoTools = choice && choice !== 'all' && choice !== 'dotdeck' ? [choice] : undefined;
  const { reply, inspection, isBehind, hasOtherTools, retry } = useInspection({ ...start, alsoTools });
  const byDefault = hasOtherTools === undefined && !reply ? undefined : hasOtherTools ? 'all' : 'dotdeck';
  const viewAs = choice ?? byDefault;
  const isDotdeck = viewAs === 'dotdeck';

  function view(next: ViewAs) {
    remember(workspaceId, { viewAs: next });
    setChoice(next);
    setAssumeTrusted(false);
    if (shown.current) setFirst({ entryKey: undefined, place: shown.current });
  }

  /** Nothing is untrusted any more, so that filter would empty the list. The selection shows what became of it. */
  function assume(isAssumed: boolean) {
    setAssumeTrusted(isAssumed);
    if (!isAssumed || toolFilters.state !== 'untrusted') return;
    setToolFilters({ ...toolFilters, state: '' });
    setFirst({ entryKey: undefined, place: shown.current });
  }

  function moveStart(folder: string | undefined) {
    remember(workspaceId, { startIn: folder });
    setStartIn(folder);
  }

  function search(query: string) {
    setFilters({ ...filters, query });
    setToolFilters({ ...toolFilters, query });
  }

  function clearFilters() {
    setFilters({ query: '', kind: '', status: '' });
    setToolFilters({ query: '', kind: '', state: '' });
  }

  function content() {
    const common = { ...props, first, shown, onClearFilters: clearFilters };
    if (isDotdeck) return <DotdeckLayers {...common} filters={filters} />;
    if (reply?.ok === false) {
      const back = startIn && <Button onClick={() => moveStart(undefined)}>Start in the workspace</Button>;
      return (
        <Failure title="The tools’ files could not be read" onRetry={retry} actions={back}>
          {reply.message}
        </Failure>
      );
    }
    // The last answer has no entries of a tool that is not present.
    const isLacking = isBehind && inspection?.tools.some(({ tool, entries }) => tool === viewAs && !entries.length);
    if (!inspection || !viewAs || isLacking) return <Loading label="Reading the tools’ files" />;
    return (
      <ToolLayers
        key={viewAs}
        {...common}
        {...{ inspection, viewAs, start }}
        filters={toolFilters}
        onAssumeTrusted={assume}
      />
    );
  }

  return (
    <div className="layers-view">
      <ViewHeader title="Layers">
        <ViewAsSelect inspection={inspection} value={viewAs ?? 'all'} onChange={view} />
        {!isDotdeck && (
          <StartIn workspace={props.workspace} inspection={inspection} value={startIn} onChange={moveStart} />
        )}
        <span className="layers-filters inline">
          <SearchInput label="Search entries" value={filters.query} onChange={search} />
          {isDotdeck ? (
            <DotdeckFilters filters={filters} onChange={setFilters} />
          ) : (
            <ToolFilterControls filters={toolFilters} onChange={setToolFilters} />
          )}
          <span className="header-actions inline">
            <HistoryButton />
            <CreateButton kind={isDotdeck ? filters.kind || undefined : creatableKind(toolFilters.kind)} />
          </span>
        </span>
      </ViewHeader>
      {isDotdeck && !choice && reply?.ok === false && (
        <Notice severity="warning" actions={<Button onClick={retry}>Try again</Button>}>
          <strong>Only Dotdeck’s own entries are shown.</strong> {reply.message}
        </Notice>
      )}
      {content()}
    </div>
  );
}
