import type { ComponentProps } from 'react';
import { KIND_IDS, type Kind } from '../../shared/kinds.ts';
import { LOADED_KINDS, type LoadedKind } from '../../shared/loading.ts';
import { isUnread, type ToolRow } from '../../shared/tool-rows.ts';
import { placeOfVerdict, toolRowsOf } from '../snapshot/tool-rows.ts';
import { useInspection } from '../state/inspection.ts';
import { showView } from '../state/navigation.ts';
import { countOf, formatList, nameTools } from '../text/format.ts';
import { Button } from './Button.tsx';
import { EmptyState, Loading } from './Feedback.tsx';

const MAX_NAMES = 5;

const LOADED_AS: Partial<Record<Kind, LoadedKind>> = {
  instructions: 'instructions',
  rule: 'rule',
  command: 'command',
  skill: 'skill',
  agent: 'agent',
  'mcp-server': 'mcp-server',
};

interface BesideOthersProps {
  kinds: readonly Kind[];
  title: string;
  /** This state is shown where no other tool has any either. */
  empty: ComponentProps<typeof EmptyState>;
}

/** The rows of one kind are named, and those of several kinds are counted. */
function describeRows(rows: readonly ToolRow[]): string {
  const byKind = [...Map.groupBy(rows, ({ kind }) => kind)];
  const counts = formatList(byKind.map(([kind, { length }]) => countOf(length, LOADED_KINDS[kind].noun)));
  const names = rows.map(({ name }) => name);
  const tools = new Set(
    rows.flatMap(({ verdicts }) => verdicts.flatMap(({ tool, entry }) => (entry.state === 'ignored' ? [] : tool))),
  );
  tools.delete('dotdeck');
  const subject = tools.size === 0 ? 'Other files hold' : `${nameTools([...tools])} ${tools.size > 1 ? 'have' : 'has'}`;
  return byKind.length > 1 ? `${subject} ${counts}.` : `${subject} ${counts}: ${formatList(names, MAX_NAMES)}.`;
}

/** Dotdeck's own list is empty. This state names what the other tools have, so that it never contradicts the files. */
export function BesideOthers({ kinds, title, empty }: BesideOthersProps) {
  const { reply, inspection } = useInspection();
  if (!reply) return <Loading />;
  if (!reply.ok) {
    return (
      <EmptyState {...empty} title={title}>
        {empty.children} The other tools’ files could not be read. {reply.message}
      </EmptyState>
    );
  }
  const wanted = kinds.length === KIND_IDS.length ? undefined : kinds.flatMap((kind) => LOADED_AS[kind] ?? []);
  const others = (inspection ? toolRowsOf(inspection) : []).filter(
    ({ kind, verdicts }) =>
      (!wanted || wanted.includes(kind)) &&
      !verdicts.some(({ tool, entry }) => tool === 'dotdeck' && entry.state !== 'ignored'),
  );
  // What no tool reads is not counted as a tool's.
  const rows = others.every(isUnread) ? others : others.filter((row) => !isUnread(row));
  const [first] = rows;
  if (!first) return <EmptyState {...empty} />;

  const place = first.verdicts[0] && placeOfVerdict(first.verdicts[0]);
  const importable = rows.find(({ kind }) => Object.values(LOADED_AS).includes(kind));
  const actions = (
    <>
      <Button onClick={() => showView('layers', { loaded: { viewAs: 'all', kind: wanted?.[0], place } })}>
        Show for all tools
      </Button>
      {importable && <Button onClick={() => showView('sync', { importInto: importable.layer })}>Import…</Button>}
    </>
  );
  return (
    <EmptyState icon={empty.icon} title={title} actions={actions}>
      {describeRows(rows)}
    </EmptyState>
  );
}
