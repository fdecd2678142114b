import { Download } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { KINDS } from '../../shared/kinds.ts';
import { OTHER_TOOL_NAMES } from '../../shared/other-tools.ts';
import { isTakenBack, type Matrix } from '../../shared/sync.ts';
import { Button } from '../components/Button.tsx';
import { Notice } from '../components/Feedback.tsx';
import { type Option, Select } from '../components/Inputs.tsx';
import { Page, Section } from '../components/Layout.tsx';
import { PagedList } from '../components/PagedList.tsx';
import { PathLabel } from '../components/Tags.tsx';
import { proposeTransfer } from '../state/plans.ts';
import { countOf } from '../text/format.ts';
import type { SyncTarget } from './cells.ts';
import { DroppedKeys } from './DroppedKeys.tsx';

type Item = Matrix['importable'][number];

/** `keep` leaves `.agents` as it is, so it also stands for an addition that is not wanted. */
interface Choice {
  action: 'add' | 'keep' | 'replace' | 'rename';
  name: string;
}

const CONFLICT_CHOICES: Option<Choice['action']>[] = [
  { value: 'keep', label: 'Keep mine' },
  { value: 'replace', label: 'Replace mine' },
  { value: 'rename', label: 'Rename theirs' },
];

/** An addition, or an edit that can be taken back, needs only a yes. */
const isOffered = (item: Item) => item.state === 'addition' || isTakenBack(item);

const keyOf = ({ kind, id, state }: Item) => `${state}:${kind}:${id}`;

function Description({ item: { kind, spelling, detail, dropped, path, whyNotAdopted } }: { item: Item }) {
  return (
    <div className="grow import-item">
      <div className="inline">
        <strong className="truncate" title={spelling}>
          {spelling}
        </strong>
        <span className="number">{KINDS[kind].noun}</span>
      </div>
      <p>{detail}</p>
      {whyNotAdopted && <p>{whyNotAdopted}</p>}
      <DroppedKeys keys={dropped} />
      <PathLabel path={path} />
    </div>
  );
}

export function ImportForm({
  target,
  tool,
  items,
}: {
  target: SyncTarget;
  tool: Matrix['tools'][number];
  items: Item[];
}) {
  const [choices, setChoices] = useState<Record<string, Choice>>({});
  const choiceOf = (item: Item): Choice =>
    choices[keyOf(item)] ?? {
      action: isOffered(item) && !item.whyNotAdopted ? 'add' : 'keep',
      name: `${item.id}-${tool.id}`,
    };
  function change(some: Item[], to: Partial<Choice>) {
    setChoices({ ...choices, ...Object.fromEntries(some.map((item) => [keyOf(item), { ...choiceOf(item), ...to }])) });
  }

  const {
    addition = [],
    conflict = [],
    impossible = [],
    edit = [],
  } = Object.groupBy(items, (item) => (isTakenBack(item) ? 'edit' : item.state));
  const addsAll = addition.every((item) => choiceOf(item).action === 'add');
  const wanted = items.flatMap((item) => {
    const { action, name } = choiceOf(item);
    if (action === 'keep') return [];
    const renameTo = action === 'rename' ? name.trim() : undefined;
    return { kind: item.kind, id: item.id, onConflict: action === 'add' ? undefined : action, renameTo };
  });

  async function plan() {
    const transfer = { type: 'import', scope: target.scope, tool: tool.id, items: wanted } as const;
    if (await proposeTransfer(target.workspaceId, transfer)) setChoices({});
  }

  const section = (title: string, rows: Item[], draw: (item: Item) => ReactNode, aside?: ReactNode) =>
    rows.length > 0 && (
      <Section title={title} aside={aside}>
        <PagedList rows={rows}>{draw}</PagedList>
      </Section>
    );

  const additionRow = (item: Item) => (
    <>
      <input
        type="checkbox"
        aria-label={`Import ${item.spelling}`}
        checked={choiceOf(item).action === 'add'}
        onChange={(event) => change([item], { action: event.target.checked ? 'add' : 'keep' })}
      />
      <Description item={item} />
    </>
  );

  const conflictRow = (item: Item) => (
    <>
      <Description item={item} />
      <div className="stack import-resolution">
        <Select
          aria-label={`What to do with ${item.spelling}`}
          // A layer has just one instructions file, so it cannot take another name.
          options={CONFLICT_CHOICES.filter(({ value }) => value !== 'rename' || item.kind !== 'instructions')}
          value={choiceOf(item).action}
          onChange={(action) => change([item], { action })}
        />
        {choiceOf(item).action === 'rename' && (
          <input
            className="input"
            aria-label={`New name for ${item.spelling}`}
            aria-invalid={!choiceOf(item).name.trim()}
            value={choiceOf(item).name}
            onChange={(event) => change([item], { name: event.target.value })}
          />
        )}
      </div>
    </>
  );

  return (
    <>
      <Page>
        {tool.problems.map((problem) => (
          <Notice key={problem} severity="error">
            {problem}
          </Notice>
        ))}
        {section(
          'Additions',
          addition,
          additionRow,
          <Button variant="quiet" onClick={() => change(addition, { action: addsAll ? 'keep' : 'add' })}>
            {addsAll ? 'Select none' : 'Select all'}
          </Button>,
        )}
        {section(`Edited in ${OTHER_TOOL_NAMES[tool.id]}`, edit, additionRow)}
        {section('Conflicts', conflict, conflictRow)}
        {section('Cannot be imported', impossible, (item) => (
          <Description item={item} />
        ))}
      </Page>
      <div className="inline import-footer">
        <span className="faint grow">The files of {OTHER_TOOL_NAMES[tool.id]} stay as they are.</span>
        <Button
          variant="primary"
          icon={Download}
          disabled={wanted.length === 0 || wanted.some(({ renameTo }) => renameTo === '')}
          onClick={plan}
        >
          Import {countOf(wanted.length, 'item')}…
        </Button>
      </div>
    </>
  );
}
