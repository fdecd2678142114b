import { Box } from 'lucide-react';
import type { CSSProperties } from 'react';
import type { ToolCost } from '../../shared/context.ts';
import { COST_KIND_IDS, type CostKind, headingOf } from '../../shared/context-words.ts';
import { type LoadedKind, TOOL_NAMES } from '../../shared/loading.ts';
import { Button } from '../components/Button.tsx';
import { Notice } from '../components/Feedback.tsx';
import { KIND_ICONS } from '../components/kind-icons.ts';
import { MeasureServers } from '../components/MeasureServers.tsx';
import { unmeasuredIn } from '../snapshot/figures.ts';
import type { Answer, ToolsAsked } from '../state/context.ts';
import { showView } from '../state/navigation.ts';
import { countOf, formatNumber } from '../text/format.ts';
import './CostBar.css';

function partsOf({ entries }: ToolCost) {
  const sums = new Map<CostKind, number>();
  for (const { kind, tokens } of entries) sums.set(kind, (sums.get(kind) ?? 0) + (tokens ?? 0));
  return COST_KIND_IDS.flatMap((kind) => {
    const tokens = sums.get(kind);
    return tokens ? { kind, tokens } : [];
  });
}

function KindIcon({ kind }: { kind: CostKind }) {
  const Icon = kind === 'built-in' ? Box : KIND_ICONS[kind];
  return <Icon />;
}

/** A part shows its icon, its name and its figure, as far as it has room for them. */
function PartLabel({ kind, tokens }: { kind: CostKind; tokens: number }) {
  const [name, figure] = [headingOf(kind), ` ${formatNumber(tokens)}`];
  const needing = (text: string) => ({ '--letters': text.length }) as CSSProperties;
  return (
    <span className="cost-label">
      <KindIcon kind={kind} />
      <span style={needing(name)}>{name}</span>
      <span style={needing(name + figure)}>{figure}</span>
    </span>
  );
}

/** The bar has a part for each kind. The costliest of all the tools fills the width, so that bars can be compared. */
export function CostBar({ tool, costs }: { tool: ToolCost['tool']; costs: Answer<ToolCost[]> }) {
  const cost = costs.value?.find((each) => each.tool === tool);
  if (!cost)
    return (
      <div className="cost-bar">
        <span className="number">{costs.failure || costs.value ? 'Tokens unknown' : 'Counting tokens…'}</span>
      </div>
    );

  const name = TOOL_NAMES[tool];
  const scale = Math.max(1, ...(costs.value ?? []).map(({ tokens }) => tokens));
  const unknown = unmeasuredIn(cost.entries).length;
  const isWhole = cost.entries.every(({ tokens }) => tokens !== null);
  const show = (kind: LoadedKind | undefined) => showView('layers', { loaded: { viewAs: tool, kind, isRanked: true } });
  return (
    <div className="cost-bar">
      {cost.tokens > 0 && (
        <span className="cost-parts" style={{ '--share': cost.tokens / scale } as CSSProperties}>
          {partsOf(cost).map(({ kind, tokens }) => (
            <button
              key={kind}
              type="button"
              data-cost-kind={kind}
              data-tip={`${headingOf(kind)}: ${countOf(tokens, 'token')}`}
              aria-label={`${name}: ${headingOf(kind)} ${countOf(tokens, 'token')}`}
              style={{ flexGrow: tokens }}
              // What is built in has no rows, so its part opens all the tool's entries.
              onClick={() => show(kind === 'built-in' ? undefined : kind)}
            >
              <PartLabel kind={kind} tokens={tokens} />
            </button>
          ))}
        </span>
      )}
      <span className="cost-total">
        {isWhole ? 'About' : 'At least'} <strong>{formatNumber(cost.tokens)}</strong> tokens
      </span>
      {unknown > 0 && (
        <button
          type="button"
          className="cost-unknown"
          aria-label={`${name}: ${countOf(unknown, 'server')} unknown`}
          onClick={() => show('mcp-server')}
        >
          {countOf(unknown, 'server')} unknown
        </button>
      )}
    </div>
  );
}

/** The legend stands under the bars, with what they leave out. */
export function CostLegend({ asked, costs }: { asked: ToolsAsked; costs: Answer<ToolCost[]> }) {
  const all = costs.value ?? [];
  const shown = new Set(all.flatMap(partsOf).map(({ kind }) => kind));
  return (
    <div className="cost-legend stack">
      <div className="inline wrap">
        <ul className="plain-list inline wrap" aria-label="Legend">
          {COST_KIND_IDS.filter((kind) => shown.has(kind)).map((kind) => (
            <li key={kind} data-cost-kind={kind}>
              <KindIcon kind={kind} />
              {headingOf(kind)}
            </li>
          ))}
        </ul>
        <p className="faint">
          {asked.tools.length > 1
            ? 'Estimates of what is added to every request. Only Dotdeck’s includes its built-in tools.'
            : 'An estimate of what is added to every request, with the built-in tools.'}
        </p>
      </div>
      {costs.failure && (
        <Notice severity="error" actions={<Button onClick={costs.retry}>Try again</Button>}>
          <strong>The tokens could not be counted.</strong> {costs.failure}
        </Notice>
      )}
      <MeasureServers asked={asked} unmeasured={unmeasuredIn(all.flatMap(({ entries }) => entries))} />
    </div>
  );
}
