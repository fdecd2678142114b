import type { ToolEntry } from '../../shared/inspection.ts';
import type { InspectedTool } from '../snapshot/tool-rows.ts';
import { Button } from './Button.tsx';
import { Notice } from './Feedback.tsx';

interface StoppedToolsProps {
  tools: readonly InspectedTool[];
  onShow: (entry: ToolEntry, tool: InspectedTool['tool']) => void;
}

/** A tool that a fault stops keeps its entries' states, which would mislead unless this stood above them. */
export function StoppedTools({ tools, onShow }: StoppedToolsProps) {
  return tools.map(({ tool, whyStopped, entries }) => {
    if (!whyStopped) return null;
    // A variable can be the cause, and then there is no file.
    const cause = entries.find(({ state, id }) => state === 'rejected' && whyStopped.includes(id));
    const show = cause && <Button onClick={() => onShow(cause, tool)}>Show the file</Button>;
    return (
      <Notice key={tool} severity="error" actions={show}>
        <strong>{whyStopped}</strong> Below is what it can load after that.
      </Notice>
    );
  });
}
