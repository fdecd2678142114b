import type { ToolResult } from '../../shared/servers.ts';
import { Button } from '../components/Button.tsx';
import { OUTCOME_BADGES } from '../components/badges.ts';
import { ElicitationForm } from '../components/ElicitationForm.tsx';
import { StatusBadge } from '../components/Tags.tsx';
import { ToolImages } from '../components/ToolImages.tsx';
import { perform } from '../state/bridge.ts';
import type { ToolState } from './calls.ts';

const scrollIntoSight = (element: HTMLElement | null) => void element?.scrollIntoView({ block: 'nearest' });

function Result({ result: { isError, text, images } }: { result: ToolResult }) {
  return (
    <section className="tool-result card divided" aria-label="Result">
      <div ref={scrollIntoSight} className="inline" role="status">
        <StatusBadge badge={OUTCOME_BADGES[isError ? 'failed' : 'done']} />
        <span className="grow" />
        <Button variant="quiet" onClick={() => perform('app.copyText', { text })}>
          Copy
        </Button>
      </div>
      <pre>{text || 'The tool returned nothing.'}</pre>
      <ToolImages images={images} />
    </section>
  );
}

/** The outcome is what a call asks or reports while it runs, and then its result. */
export function CallOutcome({ state: { outcome, progress, elicitation } }: { state: ToolState }) {
  if (outcome && typeof outcome === 'object') return <Result result={outcome} />;
  if (outcome !== 'calling') return null;
  if (!elicitation) return progress && <p className="faint">{progress}</p>;
  return (
    <div key={elicitation.id} ref={scrollIntoSight} className="tool-question">
      <ElicitationForm request={elicitation} />
    </div>
  );
}
