import { ChevronDown, ChevronUp, MessageSquareText } from 'lucide-react';
import { useMemo, useState } from 'react';
import type { RequestPreview } from '../../shared/chat.ts';
import { KINDS } from '../../shared/kinds.ts';
import type { PromptPart } from '../../shared/manifest.ts';
import { Button } from '../components/Button.tsx';
import { CreateButton } from '../components/EditButtons.tsx';
import { Section } from '../components/Layout.tsx';
import { NoEntries } from '../components/NoEntries.tsx';
import { LayerTag, PathLabel } from '../components/Tags.tsx';
import { useApp } from '../state/app.ts';
import { useReply } from '../state/queries.ts';
import { capitalize, countOf, formatNumber } from '../text/format.ts';
import { useTokenCounts } from '../tokens/useTokenCounts.ts';
import './ComposedPrompt.css';

const PREVIEW = { lines: 12, characters: 900 };
const RULES_SHOWN = 3;

function partName({ kind }: PromptPart): string {
  return kind === 'system' ? 'Configured prompt' : kind === 'rule' ? 'Rule' : KINDS[kind].heading;
}

/** A layer's rules are one share, since there may be dozens. */
function sharesOf(parts: readonly PromptPart[]) {
  const groups = Map.groupBy(parts, (part) => (part.kind === 'rule' ? part.source.layer : part));
  return [...groups.values()].flatMap(([first, ...others]) => {
    if (!first) return [];
    const label = first.kind === 'rule' ? `${capitalize(first.source.layer)} rules` : partName(first);
    const text = [first, ...others].map((part) => part.text).join('\n\n');
    return { label, text, kind: first.kind, layer: first.source.layer };
  });
}

function Part({ part }: { part: PromptPart }) {
  const [whole, setWhole] = useState(false);
  const preview = part.text.slice(0, PREVIEW.characters).split('\n', PREVIEW.lines).join('\n');
  const long = preview !== part.text;
  return (
    <article className="prompt-part" data-layer={part.source.layer} aria-label={partName(part)}>
      <div className="inline">
        <h3>{partName(part)}</h3>
        <span className="grow">
          <PathLabel path={part.source.path} />
        </span>
        <LayerTag layer={part.source.layer} />
      </div>
      <pre>{whole || !long ? part.text : `${preview.trimEnd()} …`}</pre>
      {long && (
        <Button
          variant="quiet"
          icon={whole ? ChevronUp : ChevronDown}
          aria-expanded={whole}
          onClick={() => setWhole(!whole)}
        >
          {whole ? 'Show less' : 'Show all'}
        </Button>
      )}
    </article>
  );
}

function NotCounted({ unknownServers: ids }: RequestPreview) {
  if (ids.length === 0) return null;
  return (
    <p className="faint token-note">
      Not counted: the tools of {ids.join(', ')}, which {ids.length === 1 ? 'has' : 'have'} not started yet.
    </p>
  );
}

export function ComposedPrompt({ parts }: { parts: readonly PromptPart[] }) {
  const reply = useReply('chat.preview', { workspaceId: useApp((app) => app.activeId) });
  const preview = reply?.ok ? reply.value : undefined;
  const shares = useMemo(
    () => [...sharesOf(parts), ...(preview?.parts ?? []).map((part) => ({ ...part, layer: undefined }))],
    [parts, preview],
  );
  const counts = useTokenCounts(useMemo(() => shares.map(({ text }) => text), [shares]));
  const [showsAllRules, setShowsAllRules] = useState(false);
  // The rules come last.
  const folded = showsAllRules ? 0 : Math.max(parts.filter(({ kind }) => kind === 'rule').length - RULES_SHOWN, 0);
  const isWhole = preview?.unknownServers.length === 0;
  const sum = counts?.reduce((total, count) => total + count, 0);
  const total =
    reply && sum !== undefined ? `${isWhole ? 'About' : 'At least'} ${countOf(sum, 'token')}` : 'Counting tokens…';

  return (
    <Section title="What the agent is told" aside={<span className="number">{total}</span>}>
      <div className="card divided">
        <div className="token-shares">
          <div className="token-bar">
            {shares.map(({ kind, layer }, index) => (
              <span key={index} data-layer={layer} data-kind={kind} style={{ flexGrow: counts?.[index] ?? 0 }} />
            ))}
          </div>
          <ul className="token-legend plain-list" aria-label="Estimated tokens by part">
            {shares.map(({ kind, layer, label }, index) => (
              <li key={index} data-layer={layer} data-kind={kind}>
                {label} <span className="number">{counts ? formatNumber(counts[index] ?? 0) : '…'}</span>
              </li>
            ))}
          </ul>
          {preview && <NotCounted {...preview} />}
          {reply?.ok === false && (
            <p className="faint token-note">Not counted: the catalogues and the tools. {reply.message}</p>
          )}
        </div>
        {parts.slice(0, parts.length - folded).map((part, index) => (
          <Part key={`${index}:${part.source.path}`} part={part} />
        ))}
        {folded > 0 && (
          <div className="prompt-more">
            <Button variant="quiet" icon={ChevronDown} onClick={() => setShowsAllRules(true)}>
              Show {countOf(folded, 'more rule')}
            </Button>
          </div>
        )}
        {parts.length === 0 && (
          <div>
            <NoEntries
              kinds={['system-prompt', 'instructions']}
              icon={MessageSquareText}
              title="No prompt yet"
              titleBesideOthers="Dotdeck’s agent has no prompt here"
              actions={<CreateButton kind="instructions" label="Write instructions…" />}
            >
              Write <code>.agents/system-prompt.md</code> or <code>.agents/agents.md</code>, and it appears here as you
              save.
            </NoEntries>
          </div>
        )}
      </div>
    </Section>
  );
}
