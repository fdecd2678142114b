import { FileLock, Link2, Pencil } from 'lucide-react';
import { type MouseEvent, type ReactNode, Suspense, useMemo, useState } from 'react';
import { capitalize } from '../../shared/count.ts';
import type { Diagnostic } from '../../shared/diagnostics.ts';
import type { ToolEntry, ToolStart } from '../../shared/inspection.ts';
import { isInUse, LOADED_KINDS, TOOL_NAMES, type ViewedToolId } from '../../shared/loading.ts';
import type { Entry } from '../../shared/manifest.ts';
import { isNamedByPath, isPartOfFile, realPathOf, type ToolRow, type Verdict } from '../../shared/tool-rows.ts';
import { ActionMenu } from '../components/ActionMenu.tsx';
import { Button } from '../components/Button.tsx';
import { ProblemList } from '../components/EntryProblems.tsx';
import { EmptyState, Loading } from '../components/Feedback.tsx';
import { CodeView } from '../components/lazy.ts';
import { ReviewButton } from '../components/ReviewButton.tsx';
import { SourceSheet } from '../components/SourceLink.tsx';
import { FileBar, WithSource } from '../components/SourceView.tsx';
import { TabbedPane } from '../components/TabbedPane.tsx';
import { LayerTag, PathLabel } from '../components/Tags.tsx';
import { approvalEffectsOf, rowKeyOf } from '../snapshot/entries.ts';
import { problemsOf } from '../snapshot/problems.ts';
import { ownEntryOf, usersOf } from '../snapshot/tool-rows.ts';
import { useShortPath } from '../state/app.ts';
import { openEditor } from '../state/editing.ts';
import { type SourceReply, useSource } from '../state/source.ts';
import type { ViewProps } from '../state/workspace.ts';
import { countOf, formatNumber, nameTools } from '../text/format.ts';
import { withoutCommonEnd } from '../text/paths.ts';
import { costDetailOf } from './CostDetail.tsx';
import { AgentConfigBar, comparisonOf, SourceTab, TokenCount, UnknownTools } from './detail-parts.tsx';
import { menuActionsFor, switchActionsFor } from './EntryActions.tsx';
import { entryText } from './fields.ts';
import { SkillOrigin } from './InstalledSkills.tsx';
import { Fields, RenderedEntry, RenderedText } from './RenderedEntry.tsx';
import { switchableOfEntries, switchableOfRow } from './switches.ts';
import type { ShownRow } from './tool-filters.ts';
import type { ListFigures } from './useFigures.ts';
import { VerdictList } from './VerdictList.tsx';
import { filesOf, problemsOfRow, type RowFile, verdictsOn } from './verdicts.ts';
import './ToolDetail.css';

const MAX_RELATED = 3;

/** Settings may hold a literal secret, so only a file of prose is read before its Source tab is chosen. */
const isProse = ({ path, kind }: ToolEntry) =>
  kind !== 'settings' && kind !== 'mcp-server' && /(\.(mdc?|markdown|txt)|[/\\]\.\w+rules)$/i.test(path);

export function editFile({ entry }: Verdict): void {
  if (!entry.isUnopened) openEditor(entry.path, entry.cut?.line ?? entry.line);
}

interface ToolDetailProps extends ViewProps {
  row: ShownRow;
  rows: readonly ToolRow[];
  /** The verdict names the file that is shown. */
  verdict: Verdict;
  tools: readonly ViewedToolId[];
  start: ToolStart;
  onSelect: (verdict: Verdict) => void;
  onGoTo: (path: string) => boolean;
  figures: ListFigures<ShownRow>;
  /** The details of a ranked list open on the figures. */
  isRanked: boolean;
}

/** The link selects the file's row or, where it has none, shows its text. */
function RelatedFile({ path, onGoTo }: { path: string; onGoTo: ToolDetailProps['onGoTo'] }) {
  const [isShown, setShown] = useState(false);
  return (
    <>
      <button type="button" className="source-link" onClick={() => setShown(!onGoTo(path))}>
        <PathLabel path={path} />
      </button>
      {isShown && <SourceSheet path={path} onClose={() => setShown(false)} />}
    </>
  );
}

function Files({ row, files, verdict, onSelect }: ToolDetailProps & { files: readonly RowFile[] }) {
  const shorten = useShortPath();
  const names = withoutCommonEnd(files.map(({ path }) => shorten(path)));
  return (
    <ul className="card divided plain-list candidates row-files" aria-label="Files">
      {files.map(({ path, leading, verdicts }, index) => {
        const users = usersOf(verdicts);
        const used =
          users.length > 2 ? countOf(users.length, 'tool') : users.map((tool) => TOOL_NAMES[tool]).join(', ');
        const { realPath } = leading.entry;
        const isLinked = row.verdicts.some(({ entry }) => entry.realPath === path && isInUse(entry.state));
        return (
          <li key={path}>
            <button
              type="button"
              className="inline"
              aria-pressed={path === verdict.entry.path}
              onClick={() => onSelect(leading)}
            >
              <PathLabel path={names[index] ?? path} />
              {realPath && <Link2 className="faint" role="img" aria-label={`A link to ${shorten(realPath)}`} />}
              <span className="number" title={users.length > 0 ? `Used by ${nameTools(users)}` : undefined}>
                {used || (isLinked ? 'Used through a link' : 'Not used')}
              </span>
            </button>
          </li>
        );
      })}
    </ul>
  );
}

function RenderedFile({
  file,
  source,
  onShowSource,
}: {
  file: RowFile;
  source: SourceReply | null;
  onShowSource: () => void;
}) {
  const shorten = useShortPath();
  const { entry } = file.leading;
  const first = <Key extends keyof ToolEntry>(key: Key) => file.verdicts.find((each) => each.entry[key])?.entry[key];
  const [importedBy, realPath] = [first('importedBy'), first('realPath')];
  const fields = Object.entries({
    Description: first('description'),
    'Applies to': first('globs')?.join(', '),
    Plugin: first('plugin'),
    'Imported by': importedBy && shorten(importedBy),
    'Leads to': realPath && shorten(realPath),
  }).flatMap(([label, text]) => (text ? { key: label, label, text } : []));
  return (
    <>
      <Fields fields={fields} />
      {isProse(entry) ? (
        <WithSource source={source}>{({ body }) => <RenderedText text={body} />}</WithSource>
      ) : (
        <EmptyState
          icon={FileLock}
          title="The text is not shown yet"
          actions={<Button onClick={onShowSource}>Show the source</Button>}
        >
          A file of settings may hold a secret.
        </EmptyState>
      )}
    </>
  );
}

/** Copies of one skill or rule in several tools' folders often drift apart. */
function CopyComparison({ from, to }: { from: string; to: string }) {
  const [before, after] = [useSource(from), useSource(to)];
  const names = withoutCommonEnd([from, to].map(useShortPath()));
  return (
    <>
      <p className="comparison-key">
        <code>−</code> <PathLabel path={names[0] ?? from} /> <code>+</code> <PathLabel path={names[1] ?? to} />
      </p>
      <WithSource source={before}>
        {({ text: original }) => (
          <WithSource source={after}>
            {({ text }) => (
              <>
                {text === original && <p className="comparison-key faint">The two files have the same text.</p>}
                <CodeView text={text} original={original} fileName={to} label="Comparison" />
              </>
            )}
          </WithSource>
        )}
      </WithSource>
    </>
  );
}

function copyComparisonOf({ entry }: Verdict, files: readonly RowFile[]): ReactNode {
  const other = files.find(
    ({ leading }) =>
      isProse(leading.entry) && !leading.entry.isUnopened && realPathOf(leading.entry) !== realPathOf(entry),
  );
  return other && isProse(entry) ? <CopyComparison from={other.path} to={entry.path} /> : null;
}

/** A problem that only repeats a tool's reason, or that is another tool's, is left out. */
function useProblems(
  { row, verdict, rows, tools, snapshot }: ToolDetailProps,
  own: Entry | undefined,
  said: Verdict[],
) {
  const { entries, diagnostics } = snapshot;
  const all = useMemo(
    () => [
      ...new Set([
        ...problemsOfRow(row, verdict, rows, diagnostics),
        ...(own ? problemsOf(own, entries, diagnostics) : []),
      ]),
    ],
    [row, verdict, rows, own, entries, diagnostics],
  );
  const isShown = ({ tools: affected }: Diagnostic) =>
    (affected ?? ['dotdeck' as const]).some((tool) => tools.includes(tool));
  const isSaid = ({ message, tools: affected }: Diagnostic) =>
    affected && said.some(({ entry }) => message.includes(entry.reason));
  return all.filter((problem) => isShown(problem) && !isSaid(problem));
}

export function ToolDetail(props: ToolDetailProps) {
  const { row, verdict, tools, start, snapshot, summary, figures, onSelect, onGoTo } = props;
  const { entry } = verdict;
  const { path } = entry;
  const files = filesOf(row);
  const file = files.find((each) => each.path === path);
  const said = verdictsOn(row, tools, path);
  const own = ownEntryOf(verdict, row, snapshot.entries);
  const candidates = own
    ? snapshot.entries.filter((each) => each.id === own.id && rowKeyOf(each) === rowKeyOf(own))
    : [];
  // A row of settings may hold several of Dotdeck's hooks, and the one that is shown is switched.
  const switchable = switchableOfRow(row) ?? switchableOfEntries(candidates);
  const hasWorkspace = Boolean(props.workspace.path);
  const actions = [
    ...switchActionsFor(switchable, hasWorkspace),
    ...(own ? menuActionsFor({ entry: own, candidates, roots: summary.roots }) : []),
  ];
  const effects = useMemo(() => approvalEffectsOf(summary), [summary]);
  const problems = useProblems(props, own, said);
  const isUnopened = file?.verdicts.some((each) => each.entry.isUnopened);

  const source = useSource(isProse(entry) && !isUnopened ? path : null);
  const body = source?.ok ? source.value.body : '';
  const text = own && own.status !== 'invalid' ? entryText(own, body) : body;
  const cutBy = [verdict, ...said].find(
    (each) => each.entry.cut && each.entry.path === path && tools.includes(each.tool),
  );
  const cut = cutBy?.entry.cut;
  const line = isPartOfFile(verdict) || entry.state === 'rejected' ? entry.line : undefined;
  const [chosenTab, setTab] = useState<string>();
  const otherNames = [...new Set(row.verdicts.map((each) => each.entry.id))].filter((id) => id !== row.name);

  function extras(shown: Verdict) {
    const { cut: at, related = [], importedBy } = shown.entry;
    const links = [...new Set([...related, ...(importedBy ? [importedBy] : [])])].filter(
      (other) => !files.some((each) => each.path === other),
    );
    const waitingEntry = shown.tool === 'dotdeck' ? ownEntryOf(shown, row, snapshot.entries) : undefined;
    const waiting = waitingEntry && effects.withheld.get(waitingEntry.key)?.waiting;
    function showCut({ currentTarget }: MouseEvent) {
      onSelect(shown);
      setTab('Source');
      // In a small window the tabs lie below the reasons.
      currentTarget.closest('.split-detail')?.querySelector('.tabs')?.scrollIntoView({ block: 'nearest' });
    }
    return (
      <>
        {waiting && <ReviewButton item={waiting} />}
        {at && (
          <button type="button" className="text-button" onClick={showCut}>
            Show line {formatNumber(at.line)}
          </button>
        )}
        {links.slice(0, MAX_RELATED).map((other) => (
          <RelatedFile key={other} path={other} onGoTo={onGoTo} />
        ))}
      </>
    );
  }

  const rendered =
    own && own.status !== 'invalid' ? (
      <RenderedEntry entry={own} source={source} text={text} />
    ) : (
      file && <RenderedFile file={file} source={source} onShowSource={() => setTab('Source')} />
    );
  const note =
    cut &&
    `${TOOL_NAMES[cutBy.tool]} cuts here, at ${formatNumber(cut.keptBytes)} of ${countOf(cut.totalBytes, 'byte')}`;
  const cost = costDetailOf({ figures: figures.of(row), asked: figures.asked, switchable, own, hasWorkspace });
  const firstTab = cost && props.isRanked ? 'Cost' : isProse(entry) && (cut || line) ? 'Source' : 'Rendered';
  const tabs = [
    { name: 'Rendered', content: <Suspense fallback={<Loading />}>{rendered}</Suspense> },
    {
      name: 'Source',
      content: <SourceTab path={path} line={line} cut={cut && note ? { line: cut.line, note } : undefined} />,
    },
    { name: 'Compare', content: (own && comparisonOf(own, candidates)) ?? copyComparisonOf(verdict, files) },
    { name: 'Cost', content: cost },
  ];

  return (
    <>
      <div className="detail-head">
        <div>
          <div className="inline">
            <h2 className="entry-name grow" title={row.name}>
              {row.name}
            </h2>
            <div className="inline entry-actions">
              {!isUnopened && (
                <Button icon={Pencil} onClick={() => editFile(verdict)}>
                  Edit
                </Button>
              )}
              {actions.length > 0 && <ActionMenu actions={actions} />}
            </div>
          </div>
          <div className="inline wrap entry-facts">
            <LayerTag layer={own?.source.layer ?? entry.layer} />
            <span className="faint">{capitalize(LOADED_KINDS[row.kind].noun)}</span>
            {!isNamedByPath(row) && otherNames.length > 0 && (
              <span className="faint truncate">Also named {otherNames.join(', ')}</span>
            )}
          </div>
        </div>
        {row.kind === 'skill' && <SkillOrigin paths={[path, realPathOf(entry)]} />}
        <VerdictList label="What each tool does" verdicts={said} {...{ path, own, start, extras }} />
        {own && tools.includes('dotdeck') && <UnknownTools entry={own} entries={snapshot.entries} />}
        <ProblemList problems={problems} paths={[path, realPathOf(entry)]} />
        {files.length > 1 && <Files {...props} files={files} />}
      </div>
      {isUnopened ? (
        <EmptyState icon={FileLock} title="Not opened">
          Dotdeck opens nothing outside a repository that the repository links to or imports.
        </EmptyState>
      ) : (
        <TabbedPane
          label="Show as"
          tabs={tabs}
          chosen={chosenTab ?? firstTab}
          onChoose={setTab}
          contentKey={`${path}:${entry.id}`}
          aside={!cost && <TokenCount text={text} isSkill={row.kind === 'skill'} />}
        />
      )}
      <FileBar path={path} line={line} offersEdit={false} />
      {own && <AgentConfigBar entry={own} />}
    </>
  );
}
