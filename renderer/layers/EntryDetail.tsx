import { type ReactNode, useState } from 'react';
import { labelOf } from '../../shared/agent-names.ts';
import { capitalize } from '../../shared/count.ts';
import { explainEntry } from '../../shared/explain.ts';
import { KINDS } from '../../shared/kinds.ts';
import type { Entry, Root } from '../../shared/manifest.ts';
import { EntryProblems, type EntryProblemsProps } from '../components/EntryProblems.tsx';
import { Notice } from '../components/Feedback.tsx';
import { ReviewButton } from '../components/ReviewButton.tsx';
import { FileBar } from '../components/SourceView.tsx';
import { TabbedPane } from '../components/TabbedPane.tsx';
import { EntryStatusBadge, LayerTag, PathLabel } from '../components/Tags.tsx';
import { type ApprovalEffects, sharesFile, shownStatus } from '../snapshot/entries.ts';
import { useShortPath } from '../state/app.ts';
import { useSource } from '../state/source.ts';
import { withoutCommonEnd } from '../text/paths.ts';
import { AgentConfigBar, comparisonOf, SourceTab, TokenCount, UnknownTools } from './detail-parts.tsx';
import { EntryActions } from './EntryActions.tsx';
import { entryText } from './fields.ts';
import { SkillOrigin } from './InstalledSkills.tsx';
import { RenderedEntry } from './RenderedEntry.tsx';
import { SkillInOtherTools } from './SkillInOtherTools.tsx';
import './EntryDetail.css';

interface EntryDetailProps extends EntryProblemsProps {
  /** The candidates are all the entries with this kind and ID, the shown one included. */
  candidates: readonly Entry[];
  effects: ApprovalEffects;
  delegation: boolean;
  roots: readonly Root[];
  hasWorkspace: boolean;
  onSelect: (entry: Entry) => void;
  cost: ReactNode;
  /** The details of a ranked list open on the figures. */
  isRanked: boolean;
}

function Candidates({ entry, candidates, effects, onSelect }: EntryDetailProps) {
  // The paths are shortened first, or `~/.agents` and the workspace's `.agents` would lose the name that they share.
  const shorten = useShortPath();
  const paths = withoutCommonEnd(candidates.map(({ source }) => shorten(source.path)));
  return (
    <div className="card divided candidates">
      {candidates.map((candidate, index) => (
        <button
          key={candidate.key}
          type="button"
          className="inline"
          aria-pressed={candidate === entry}
          onClick={() => onSelect(candidate)}
        >
          <LayerTag layer={candidate.source.layer} />
          <span className="grow">
            <PathLabel path={paths[index] ?? candidate.source.path} />
          </span>
          <EntryStatusBadge status={shownStatus(candidate, effects)} />
        </button>
      ))}
    </div>
  );
}

export function EntryDetail(props: EntryDetailProps) {
  const { entry, candidates, effects, delegation } = props;
  const { path, layer } = entry.source;
  const line = sharesFile(entry) ? entry.source.line : undefined;
  // Only a skill's text is not in its entry.
  const source = useSource(entry.kind === 'skill' ? path : null);
  const text = entryText(entry, source?.ok ? source.value.body : '');

  const winner = candidates.find(({ key }) => key === entry.shadowedBy);
  const losers = candidates.filter(({ shadowedBy }) => shadowedBy === entry.key);
  const [chosenTab, setTab] = useState<string>();
  const held = effects.withheld.get(entry.key);
  const winnerHeld = effects.withheld.get((winner ?? entry).key);
  const isWithheld = winnerHeld !== undefined && !winnerHeld.isInUse;
  const standsIn = effects.standIns.includes(entry.key);
  // An invalid entry has nothing to render, and a lone one nothing to compare.
  const tabs = [
    {
      name: 'Rendered',
      content:
        entry.status === 'invalid' ? null : (
          <RenderedEntry entry={entry} source={source} text={text}>
            {entry.kind === 'skill' && <SkillInOtherTools entry={entry} />}
          </RenderedEntry>
        ),
    },
    { name: 'Source', content: <SourceTab path={path} line={line} /> },
    {
      name: 'Compare',
      content: comparisonOf(entry, candidates),
    },
    { name: 'Cost', content: props.cost },
  ];

  return (
    <>
      <div className="detail-head">
        <div>
          <div className="inline">
            <h2 className="entry-name grow" title={labelOf(entry)}>
              {labelOf(entry)}
            </h2>
            <EntryActions {...props} />
          </div>
          <div className="inline wrap entry-facts">
            <EntryStatusBadge status={shownStatus(entry, effects)} />
            <LayerTag layer={layer} />
            <span className="faint">{capitalize(KINDS[entry.kind].noun)}</span>
          </div>
        </div>
        <p aria-live="polite">{explainEntry(entry, { winner, losers, delegation, isWithheld, standsIn })}</p>
        {held && (
          <Notice severity="warning" actions={held.waiting && <ReviewButton item={held.waiting} />}>
            {held.reason}
          </Notice>
        )}
        {entry.kind === 'skill' && <SkillOrigin paths={[path]} />}
        <UnknownTools {...props} />
        {candidates.length > 1 && <Candidates {...props} />}
        <EntryProblems {...props} />
      </div>
      <TabbedPane
        label="Show as"
        tabs={tabs}
        chosen={chosenTab ?? (props.isRanked ? 'Cost' : 'Rendered')}
        onChoose={setTab}
        contentKey={entry.key}
        aside={!props.cost && <TokenCount text={text} isSkill={entry.kind === 'skill'} />}
      />
      <FileBar path={path} line={line} offersEdit={false} />
      <AgentConfigBar entry={entry} />
    </>
  );
}
