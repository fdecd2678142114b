import { FileText, Plug, SquareTerminal } from 'lucide-react';
import { type ReactNode, useLayoutEffect, useMemo, useRef, useState } from 'react';
import { revealInvisible } from '../../shared/invisible.ts';
import type { ServerStatus, ServerWarning } from '../../shared/servers.ts';
import { READ_RESOURCE } from '../../shared/servers.ts';
import { Button } from '../components/Button.tsx';
import { EmptyState, Loading, LoadingOrError, Notice } from '../components/Feedback.tsx';
import { TabbedPane } from '../components/TabbedPane.tsx';
import { useReply } from '../state/queries.ts';
import { countOf } from '../text/format.ts';
import { useTokenCounts } from '../tokens/useTokenCounts.ts';
import { CallOutcome } from './CallOutcome.tsx';
import { Catalogue } from './Catalogue.tsx';
import { callTool, cancelCall, type Target, useToolStates } from './calls.ts';
import { ToolForm } from './ToolForm.tsx';

/** The output follows its end, unless the reader has scrolled away from it. */
function Stderr({ text }: { text: string }) {
  const box = useRef<HTMLPreElement>(null);
  const atEnd = useRef(true);
  useLayoutEffect(() => {
    if (atEnd.current) box.current?.scrollTo({ top: box.current.scrollHeight });
  }, [text]);
  return (
    <pre
      ref={box}
      className="stderr"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it.
      tabIndex={0}
      onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
        atEnd.current = scrollHeight - scrollTop - clientHeight < 24;
      }}
    >
      {text}
    </pre>
  );
}

function Prose({ text }: { text: string }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it.
    <pre className="stderr" tabIndex={0}>
      {revealInvisible(text)}
    </pre>
  );
}

function ResourceReader({ uri, ...server }: Omit<Target, 'tool'> & { uri: string }) {
  const target = { ...server, tool: READ_RESOURCE, uri };
  const state = useToolStates()(target);
  const isReading = state.outcome === 'calling';
  return (
    <>
      <div className="inline">
        <Button icon={FileText} disabled={isReading} onClick={() => callTool(target, { uri })}>
          Read
        </Button>
        {isReading && <Button onClick={() => cancelCall(target)}>Cancel</Button>}
      </div>
      <CallOutcome state={state} />
    </>
  );
}

function Warnings({ warnings }: { warnings: ServerWarning[] }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it.
    <div className="catalogue-detail" tabIndex={0}>
      {[...new Set(warnings.map(({ message }) => message))].map((message) => (
        <Notice key={message} severity="warning">
          {revealInvisible(message)}
        </Notice>
      ))}
    </div>
  );
}

export function ServerTabs({ workspaceId, status }: { workspaceId: string; status: ServerStatus }) {
  const { id, state } = status;
  const reply = useReply('mcp.detail', { workspaceId, id });
  const [chosen, setChosen] = useState<string | null>(null);
  const stateOf = useToolStates();
  const listed = reply?.ok ? reply.value.tools : undefined;
  const tokens = useTokenCounts(useMemo(() => listed?.map((tool) => JSON.stringify(tool)) ?? [], [listed]));
  if (!reply?.ok) return <LoadingOrError reply={reply} />;

  const { tools, resources, prompts, instructions, readsResources, warnings, stderr } = reply.value;
  const listTab = (name: string, count: number, list: ReactNode) => ({
    name,
    count,
    content:
      count > 0 ? (
        list
      ) : state === 'starting' ? (
        <Loading label="Starting" />
      ) : (
        <EmptyState icon={Plug} title={`No ${name.toLowerCase()}${state === 'running' ? '' : ' yet'}`}>
          {state === 'running' ? 'This server offers none.' : 'They are listed once the server has started.'}
        </EmptyState>
      ),
  });
  const serverKey = JSON.stringify([workspaceId, id]);
  function noteOf(index: number) {
    const { outcome, elicitation } = stateOf({ workspaceId, id, tool: tools[index]?.name ?? '' });
    if (outcome === 'calling') return elicitation ? 'Needs you' : 'Calling…';
    return tokens && `~${countOf(tokens[index] ?? 0, 'token')}`;
  }
  const total = tokens?.reduce((sum, count) => sum + count, 0);
  const totalNote = total !== undefined && (
    <p className="catalogue-total number" title="Estimated for the names, descriptions and schemas of all its tools">
      ~{countOf(total, 'token')} in all
    </p>
  );
  const tabs = [
    listTab(
      'Tools',
      tools.length,
      <Catalogue label="Tools" serverKey={serverKey} rows={tools} noteOf={noteOf} footer={totalNote}>
        {(tool) => <ToolForm key={tool.name} workspaceId={workspaceId} id={id} tool={tool} />}
      </Catalogue>,
    ),
    listTab(
      'Resources',
      resources.length,
      <Catalogue label="Resources" serverKey={serverKey} rows={resources}>
        {({ uri }) => (
          <>
            <code>{uri}</code>
            {readsResources && <ResourceReader workspaceId={workspaceId} id={id} uri={uri} />}
          </>
        )}
      </Catalogue>,
    ),
    listTab(
      'Prompts',
      prompts.length,
      <Catalogue label="Prompts" serverKey={serverKey} rows={prompts}>
        {(prompt) => (
          <p>Arguments: {prompt.arguments.length > 0 ? <code>{prompt.arguments.join(', ')}</code> : 'none'}</p>
        )}
      </Catalogue>,
    ),
    ...(instructions ? [{ name: 'Instructions', content: <Prose text={instructions} /> }] : []),
    ...(warnings.length > 0
      ? [{ name: 'Warnings', count: warnings.length, content: <Warnings warnings={warnings} /> }]
      : []),
    {
      name: 'Stderr',
      content: stderr ? (
        <Stderr text={stderr} />
      ) : (
        <EmptyState icon={SquareTerminal} title="Nothing on stderr">
          The end of what the server's process prints there shows here.
        </EmptyState>
      ),
    },
  ];

  return (
    <TabbedPane
      label="About the server"
      tabs={tabs}
      chosen={chosen ?? (stderr && tools.length === 0 && state !== 'starting' ? 'Stderr' : 'Tools')}
      onChoose={setChosen}
    />
  );
}
