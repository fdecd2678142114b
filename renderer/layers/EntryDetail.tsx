import { useMemo, useState } from 'react';
import { labelOf } from '../../shared/agent-names.ts';
import { explainEntry } from '../../shared/explain.ts';
import { KINDS } from '../../shared/kinds.ts';
import type { Entry, Root } from '../../shared/manifest.ts';
import { unknownTools } from '../../shared/tool-limits.ts';
import { EntryProblems, type EntryProblemsProps } from '../components/EntryProblems.tsx';
import { Notice } from '../components/Feedback.tsx';
import { ReviewButton } from '../components/ReviewButton.tsx';
import { FileBar, SourceView } from '../components/SourceView.tsx';
import { TabbedPane } from '../components/TabbedPane.tsx';
import { EntryStatusBadge, LayerTag, PathLabel } from '../components/Tags.tsx';
import { type ApprovalEffects, agentConfigOf, sharesFile, shownStatus } from '../snapshot/entries.ts';
import { useShortPath } from '../state/app.ts';
import { useSource } from '../state/source.ts';
import { capitalize, countOf } from '../text/format.ts';
import { withoutCommonEnd } from '../text/paths.ts';
import { useTokenCounts } from '../tokens/useTokenCounts.ts';
import { Comparison } from './Comparison.tsx';
import { EntryActions } from './EntryActions.tsx';
import { entryText } from './fields.ts';
import { RenderedEntry } from './RenderedEntry.tsx';
import './EntryDetail.css';

interface EntryDetailProps extends EntryProblemsProps {
  /** The candidates are all the entries with this kind and ID, the shown one included. */
  candidates: readonly Entry[];
  effects: ApprovalEffects;
  delegation: boolean;
  roots: readonly Root[];
  onSelect: (entry: Entry) => void;
}

/** A file may hold a literal secret, so it is read only while this tab is shown. */
function Source({ entry, line }: { entry: Entry; line: number | undefined }) {
  const { path } = entry.source;
  return <SourceView source={useSource(path)} path={path} line={line} />;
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
  const [tokens] = useTokenCounts(useMemo(() => (text ? [text] : []), [text])) ?? [];

  const winner = candidates.find(({ key }) => key === entry.shadowedBy);
  const losers = candidates.filter(({ shadowedBy }) => shadowedBy === entry.key);
  const other = winner ?? losers.at(-1) ?? candidates.find((candidate) => candidate !== entry);
  const [chosenTab, setTab] = useState('Rendered');
  const held = effects.withheld.get(entry.key);
  const isWithheld = effects.withheld.has((winner ?? entry).key);
  const standsIn = effects.standIns.includes(entry.key);
  const tools = entry.kind === 'agent' ? entry.fields.tools : null;
  const serverIds = tools ? props.entries.flatMap(({ kind, id }) => (kind === 'mcp-server' ? id : [])) : [];
  const unknown = unknownTools(tools ?? [], serverIds);
  const configFile = agentConfigOf(entry);
  const hasConfigFile = useSource(configFile)?.ok;
  // An invalid entry has nothing to render, and a lone one nothing to compare.
  const tabs = [
    {
      name: 'Rendered',
      content: entry.status === 'invalid' ? null : <RenderedEntry entry={entry} source={source} text={text} />,
    },
    { name: 'Source', content: <Source entry={entry} line={line} /> },
    {
      name: 'Compare',
      content: other ? <Comparison from={winner ? entry : other} to={winner ? other : entry} /> : null,
    },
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
        {unknown.length > 0 && (
          <Notice severity="warning">
            <strong>Unknown tools:</strong> <code>{unknown.join(', ')}</code>. Name a built-in tool, or a server's as{' '}
            <code>server.tool</code>.
          </Notice>
        )}
        {candidates.length > 1 && <Candidates {...props} />}
        <EntryProblems {...props} />
      </div>
      <TabbedPane
        label="Show as"
        tabs={tabs}
        chosen={chosenTab}
        onChoose={setTab}
        contentKey={entry.key}
        aside={
          tokens !== undefined && (
            <span
              className="number"
              title={entry.kind === 'skill' ? 'Estimated, when the skill is loaded' : 'Estimated'}
            >
              ~{countOf(tokens, 'token')}
            </span>
          )
        }
      />
      <FileBar path={path} line={line} offersEdit={false} />
      {configFile && hasConfigFile && <FileBar path={configFile} />}
    </>
  );
}
