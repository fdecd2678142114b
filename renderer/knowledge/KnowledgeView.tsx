import { BookOpen, PowerOff } from 'lucide-react';
import { useMemo, useState } from 'react';
import type { KnowledgeEntry } from '../../shared/knowledge.ts';
import { EmptyState, Failure, Loading, NoMatch } from '../components/Feedback.tsx';
import { SearchInput, Select } from '../components/Inputs.tsx';
import { SplitView, ViewHeader } from '../components/Layout.tsx';
import { ListBox } from '../components/ListBox.tsx';
import { NoEntries } from '../components/NoEntries.tsx';
import { useSelectedRow } from '../components/useSelectedRow.ts';
import { perform } from '../state/bridge.ts';
import { invalidate } from '../state/invalidation.ts';
import { useReply } from '../state/queries.ts';
import type { ViewProps } from '../state/workspace.ts';
import { formatNumber } from '../text/format.ts';
import { AddEntry } from './AddEntry.tsx';
import { keyOf } from './entries.ts';
import { KnowledgeDetail } from './KnowledgeDetail.tsx';
import { KnowledgeRow } from './KnowledgeRow.tsx';
import { type Results, type Search, useSearch } from './useSearch.ts';
import './KnowledgeView.css';

const EVERYTHING: Search = { text: '', topic: '' };
const MAX_TOPICS = 200;

function useTopicOptions(workspaceId: string, selected: string) {
  const reply = useReply('knowledge.topics', { workspaceId });
  // The search reports whatever fails.
  const topics = reply?.ok ? reply.value : [];
  const options = topics
    .slice(0, MAX_TOPICS)
    .map(({ topic, count }) => ({ value: topic, label: `${topic} (${formatNumber(count)})` }));
  options.unshift({ value: '', label: 'All topics' });
  return options.some(({ value }) => value === selected) ? options : [...options, { value: selected, label: selected }];
}

function describeCount({ entries: { length }, hasMore }: Results): string {
  return `${formatNumber(length)}${hasMore ? '+' : ''} ${length === 1 ? 'entry' : 'entries'}`;
}

function Unavailable({ code, message, onRetry }: { code: string; message: string; onRetry: () => void }) {
  return code === 'knowledge_off' ? (
    <EmptyState icon={PowerOff} title="The agent has no knowledge here">
      {message}
    </EmptyState>
  ) : (
    <Failure title="The knowledge store cannot be read" onRetry={onRetry}>
      {message}
    </Failure>
  );
}

export default function KnowledgeView({ workspace }: ViewProps) {
  const [search, setSearch] = useState(EVERYTHING);
  const [selectedKey, setSelectedKey] = useState<string>();
  // The list is read a page at a time, and a new entry may rank on any of them, so it stays on top for now.
  const [added, setAdded] = useState<KnowledgeEntry>();
  const { reply, loadMore } = useSearch(workspace.id, search);
  const topicOptions = useTopicOptions(workspace.id, search.topic);
  const found = reply?.ok ? reply.value : undefined;
  const entries = useMemo(() => {
    const read = found?.entries ?? [];
    return added ? [added, ...read.filter((entry) => keyOf(entry) !== keyOf(added))] : read;
  }, [found, added]);
  const chosen = entries.find((entry) => keyOf(entry) === selectedKey);
  const active = useSelectedRow(entries, keyOf, chosen, JSON.stringify([found?.text, found?.topic]));

  function filter(change: Partial<Search>) {
    setSearch({ ...search, ...change });
    setSelectedKey(undefined);
    setAdded(undefined);
  }

  function showAdded(entry: KnowledgeEntry) {
    setSearch(EVERYTHING);
    setSelectedKey(keyOf(entry));
    setAdded(entry);
  }

  async function remove(entry: KnowledgeEntry) {
    await perform('knowledge.remove', { workspaceId: workspace.id, id: entry.id });
    // Until the list is read again it still holds the entry, in its ranked place, and the selection must not go there.
    if (entry === added) {
      setSelectedKey(entries[1] && keyOf(entries[1]));
      setAdded(undefined);
    }
  }

  function content({ text, topic }: Results) {
    if (!active && (text.trim() || topic))
      return <NoMatch onClear={() => filter(EVERYTHING)}>The search looks at texts, titles and topics.</NoMatch>;
    if (!active)
      return (
        <NoEntries kinds={['memory']} icon={BookOpen} title="Nothing is remembered yet">
          Save a Markdown file in <code>.agents/memories</code>, add an entry here, or ask the agent to remember
          something.
        </NoEntries>
      );

    return (
      <SplitView
        detail={
          <KnowledgeDetail
            key={keyOf(active)}
            entry={active}
            query={text}
            onTopic={(chosen) => filter({ topic: chosen })}
            onRemove={() => remove(active)}
          />
        }
      >
        <ListBox
          // A new search starts at the top.
          key={JSON.stringify([text, topic])}
          label="Knowledge"
          rows={entries}
          rowHeight={56}
          rowClass="knowledge-row"
          activeIndex={entries.indexOf(active)}
          activeKey={selectedKey}
          onActivate={(entry) => setSelectedKey(keyOf(entry))}
        >
          {(entry, index) => (
            <KnowledgeRow entry={entry} query={text} onDrawn={index === entries.length - 1 ? loadMore : undefined} />
          )}
        </ListBox>
      </SplitView>
    );
  }

  return (
    <>
      <ViewHeader title="Knowledge">
        {reply?.ok !== false && (
          <>
            <SearchInput label="Search knowledge" value={search.text} onChange={(text) => filter({ text })} />
            <Select
              aria-label="Topic"
              options={topicOptions}
              value={search.topic}
              onChange={(topic) => filter({ topic })}
            />
            <span className="header-count number" role="status">
              {reply && describeCount(reply.value)}
            </span>
            <AddEntry workspace={workspace} onAdded={showAdded} />
          </>
        )}
      </ViewHeader>
      {!reply ? (
        <Loading />
      ) : reply.ok ? (
        content(reply.value)
      ) : (
        <Unavailable {...reply} onRetry={() => invalidate('knowledge.search', 'knowledge.topics')} />
      )}
    </>
  );
}
