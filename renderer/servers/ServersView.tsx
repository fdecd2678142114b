import { Plug } from 'lucide-react';
import { useEffect, useMemo, useState } from 'react';
import { revealInvisible } from '../../shared/invisible.ts';
import type { ServerStatus } from '../../shared/servers.ts';
import { UnreadItemsLink } from '../components/AuditNotices.tsx';
import { CreateButton } from '../components/EditButtons.tsx';
import { Loading } from '../components/Feedback.tsx';
import { SplitView, ViewHeader } from '../components/Layout.tsx';
import { ListBox } from '../components/ListBox.tsx';
import { NoEntries, UnreadNotice } from '../components/NoEntries.tsx';
import { LayerTag, StatusBadge } from '../components/Tags.tsx';
import { useSelectedRow } from '../components/useSelectedRow.ts';
import { rowKeyOf } from '../snapshot/entries.ts';
import { succeeded } from '../state/bridge.ts';
import { useNavigation } from '../state/navigation.ts';
import { useReply } from '../state/queries.ts';
import type { ViewProps } from '../state/workspace.ts';
import { listServers } from './rows.ts';
import { ServerPane } from './ServerPane.tsx';
import './ServersView.css';

/** If the statuses cannot be read, a toast says why and the servers are listed from their files alone. */
function useStatuses(workspaceId: string): ServerStatus[] | null {
  const reply = useReply('mcp.list', { workspaceId });
  useEffect(() => void (reply && succeeded(reply)), [reply]);
  return reply && (reply.ok ? reply.value : []);
}

export default function ServersView({ workspace, snapshot, summary }: ViewProps) {
  const statuses = useStatuses(workspace.id);
  const rows = useMemo(() => listServers(snapshot, summary, statuses ?? []), [snapshot, summary, statuses]);
  const [selectedKey, setSelectedKey] = useState(useNavigation((navigation) => navigation.target.entryKey));
  const chosen = rows.find(({ entry }) => entry.key === selectedKey || rowKeyOf(entry) === selectedKey);
  const active = useSelectedRow(rows, ({ entry }) => entry.key, chosen);
  const running = statuses?.filter(({ state }) => state === 'running').length;

  return (
    <>
      <ViewHeader title="MCP servers">
        <span className="header-count number">{running ? `${running} running` : ''}</span>
        <CreateButton kind="mcp-server" label="New server…" />
      </ViewHeader>
      {active && <UnreadNotice kinds={['mcp-server']} />}
      {!statuses ? (
        <Loading />
      ) : active ? (
        <SplitView
          narrowList
          detail={<ServerPane key={active.entry.key} workspaceId={workspace.id} snapshot={snapshot} server={active} />}
        >
          <ListBox
            label="MCP servers"
            rows={rows}
            rowHeight={56}
            rowClass="two-line-row"
            activeIndex={rows.indexOf(active)}
            activeKey={active.entry.key}
            onActivate={({ entry }) => setSelectedKey(entry.key)}
          >
            {({ entry, badge }) => (
              <>
                <strong className="truncate">{revealInvisible(entry.spelling)}</strong>
                <span className="inline">
                  <StatusBadge badge={badge} />
                  <LayerTag layer={entry.source.layer} />
                </span>
              </>
            )}
          </ListBox>
        </SplitView>
      ) : (
        <NoEntries
          kinds={['mcp-server']}
          icon={Plug}
          title="No MCP servers yet"
          titleBesideOthers="Dotdeck has no MCP servers of its own"
        >
          Dotdeck looked in <code>.agents/mcp.json</code> and its configuration file. Add one with New server, or import
          another tool's in Sync.
          <UnreadItemsLink kind="mcp-server" />
        </NoEntries>
      )}
    </>
  );
}
