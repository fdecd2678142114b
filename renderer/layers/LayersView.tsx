import { useRef, useState } from 'react';
import type { ToolStart } from '../../shared/inspection.ts';
import { Button } from '../components/Button.tsx';
import { ConfirmDialog } from '../components/Confirm.tsx';
import { CreateButton, HistoryButton } from '../components/EditButtons.tsx';
import { Failure, Loading, Notice } from '../components/Feedback.tsx';
import { SearchInput } from '../components/Inputs.tsx';
import { ViewHeader } from '../components/Layout.tsx';
import type { Sort } from '../snapshot/figures.ts';
import type { Place } from '../snapshot/tool-rows.ts';
import { chooseUsage, useUsageChoice } from '../state/context.ts';
import { remember, rememberedFor, useInspection, type ViewAs } from '../state/inspection.ts';
import { type Target, useNavigation } from '../state/navigation.ts';
import { useReply } from '../state/queries.ts';
import type { ViewProps } from '../state/workspace.ts';
import { DotdeckLayers } from './DotdeckLayers.tsx';
import { CheckSkillsButton, InstalledSkills, SkillNotices } from './InstalledSkills.tsx';
import { creatableKind, DotdeckFilters, StartIn, ToolFilterControls, ViewAsSelect } from './LayersControls.tsx';
import type { Filters } from './rows.ts';
import { ToolLayers } from './ToolLayers.tsx';
import type { ToolFilters } from './tool-filters.ts';
import './LayersView.css';

const COSTLIEST_FIRST: Sort = { by: 'tokens', isAscending: false };

/** A heading sorts from the highest, then from the lowest, and then brings the groups back. */
function nextSort(sort: Sort | undefined, by: Sort['by']): Sort | undefined {
  if (sort?.by !== by) return { by, isAscending: false };
  return sort.isAscending ? undefined : { by, isAscending: true };
}

function firstOwnKind({ kind, loaded }: Target): Filters['kind'] {
  if (loaded?.viewAs !== 'dotdeck') return kind ?? '';
  return loaded.kind === 'instructions' ? 'all-instructions' : (creatableKind(loaded.kind ?? '') ?? '');
}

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
  const [filters, setFilters] = useState<Filters>({ query: '', kind: firstOwnKind(target), status: '' });
  const [toolFilters, setToolFilters] = useState<ToolFilters>({
    query: '',
    kind: target.loaded?.kind ?? '',
    state: target.loaded?.state ?? '',
  });
  const [sort, setSort] = useState(target.loaded?.isRanked ? COSTLIEST_FIRST : undefined);
  // The question about transcripts is open while something waits for its answer.
  const [waiting, setWaiting] = useState<{ run: () => void }>();
  // The list reports the file that it shows, so that another way of viewing opens on the same one.
  const shown = useRef<Place>(undefined);
  const [first, setFirst] = useState({ entryKey: target.entryKey, place: target.loaded?.place });

  const start: ToolStart = choice === 'dotdeck' ? {} : { startIn, assumeTrusted: assumeTrusted || undefined };
  const alsoTools = choice && choice !== 'all' && choice !== 'dotdeck' ? [choice] : undefined;
  const { reply, inspection, isBehind, hasOtherTools, retry } = useInspection({ ...start, alsoTools });
  const byDefault = hasOtherTools === undefined && !reply ? undefined : hasOtherTools ? 'all' : 'dotdeck';
  const viewAs = choice ?? byDefault;
  const isDotdeck = viewAs === 'dotdeck';
  // The list is drawn first.
  const installed = useReply('skills.list', reply ? { workspaceId } : null);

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

  function withUsage(run: () => void) {
    if (useUsageChoice.getState().isOn) run();
    else setWaiting({ run });
  }

  function sortBy(by: Sort['by']) {
    const run = () => setSort(nextSort(sort, by));
    if (by === 'uses') withUsage(run);
    else run();
  }

  /** What was never used is looked at for its cost, so that filter ranks the list unless the user has. */
  function filter(apply: () => void, isNewlyNeverUsed: boolean) {
    if (!isNewlyNeverUsed) return apply();
    withUsage(() => {
      apply();
      setSort(sort ?? COSTLIEST_FIRST);
    });
  }

  function turnOffUsage() {
    chooseUsage({ isOn: false });
    if (sort?.by === 'uses') setSort(undefined);
    if (filters.status === 'never-used') setFilters({ ...filters, status: '' });
    if (toolFilters.state === 'never-used') setToolFilters({ ...toolFilters, state: '' });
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
    const common = {
      ...props,
      first,
      shown,
      sort,
      onSort: sortBy,
      onTurnOffUsage: turnOffUsage,
      onClearFilters: clearFilters,
    };
    if (isDotdeck) return <DotdeckLayers {...common} filters={filters} inspection={inspection} />;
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
    <InstalledSkills value={installed}>
      <div className="layers-view">
        <ViewHeader title="Layers">
          <ViewAsSelect inspection={inspection} value={viewAs ?? 'all'} onChange={view} />
          {!isDotdeck && (
            <StartIn workspace={props.workspace} inspection={inspection} value={startIn} onChange={moveStart} />
          )}
          <span className="layers-filters inline">
            <SearchInput label="Search entries" value={filters.query} onChange={search} />
            {isDotdeck ? (
              <DotdeckFilters
                filters={filters}
                onChange={(next) =>
                  filter(() => setFilters(next), next.status === 'never-used' && filters.status !== next.status)
                }
              />
            ) : (
              <ToolFilterControls
                filters={toolFilters}
                onChange={(next) =>
                  filter(() => setToolFilters(next), next.state === 'never-used' && toolFilters.state !== next.state)
                }
              />
            )}
            <span className="header-actions inline">
              <CheckSkillsButton />
              <HistoryButton />
              <CreateButton kind={creatableKind((isDotdeck ? filters : toolFilters).kind)} />
            </span>
          </span>
        </ViewHeader>
        {isDotdeck && !choice && reply?.ok === false && (
          <Notice severity="warning" actions={<Button onClick={retry}>Try again</Button>}>
            <strong>Only Dotdeck’s own entries are shown.</strong> {reply.message}
          </Notice>
        )}
        <SkillNotices />
        {content()}
        {waiting && (
          <ConfirmDialog
            title="Turn on the Used column?"
            isConsent
            answers={[{ label: 'Turn on', run: () => [chooseUsage({ isOn: true }), waiting.run()] }]}
            onClose={() => setWaiting(undefined)}
          >
            <p>
              Dotdeck reads your tools’ transcripts on this computer, keeps only counts, and sends nothing anywhere.
            </p>
          </ConfirmDialog>
        )}
      </div>
    </InstalledSkills>
  );
}
