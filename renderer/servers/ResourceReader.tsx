import { FileText } from 'lucide-react';
import { READ_RESOURCE } from '../../shared/servers.ts';
import { Button } from '../components/Button.tsx';
import { CallOutcome } from './CallOutcome.tsx';
import { callTool, cancelCall, type Target, useToolStates } from './calls.ts';

export function ResourceReader({ uri, ...server }: Omit<Target, 'tool'> & { uri: string }) {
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
