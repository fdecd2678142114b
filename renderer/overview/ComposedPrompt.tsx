import { ChevronDown, ChevronUp, MessageSquareText } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { KINDS } from '../../shared/kinds.ts';
import type { PromptPart } from '../../shared/manifest.ts';
import { Button } from '../components/Button.tsx';
import { CreateButton } from '../components/EditButtons.tsx';
import { Section } from '../components/Layout.tsx';
import { NoEntries } from '../components/NoEntries.tsx';
import { LayerTag, PathLabel } from '../components/Tags.tsx';
import { countOf } from '../text/format.ts';
import './ComposedPrompt.css';

const PREVIEW = { lines: 12, characters: 900 };
const RULES_SHOWN = 3;

function partName({ kind }: PromptPart): string {
  return kind === 'system' ? 'Configured prompt' : kind === 'rule' ? 'Rule' : KINDS[kind].heading;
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

/** The children stand above the prompt's parts. */
export function ComposedPrompt({ parts, children }: { parts: readonly PromptPart[]; children: ReactNode }) {
  const [showsAllRules, setShowsAllRules] = useState(false);
  // The rules come last.
  const folded = showsAllRules ? 0 : Math.max(parts.filter(({ kind }) => kind === 'rule').length - RULES_SHOWN, 0);

  return (
    <Section title="What the agent is told">
      <div className="card divided">
        {children}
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
