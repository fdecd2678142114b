import { type KeyboardEvent, useEffect, useId, useRef, useState } from 'react';
import { compareText } from '../../shared/order.ts';
import type { OfferedSkills } from '../../shared/skill-install.ts';
import { NoMatch } from '../components/Feedback.tsx';
import { Fold } from '../components/Fold.tsx';
import { SearchInput } from '../components/Inputs.tsx';
import { PagedList } from '../components/PagedList.tsx';
import { RevealedText, ShortenedText } from '../components/RevealedText.tsx';
import { countOf } from '../text/format.ts';
import { matcher } from '../text/search.ts';
import './SkillChooser.css';

const FIRST_PAGE = 300;
const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1 };
const STATE_LABELS = { new: undefined, installed: 'Installed', 'name-taken': 'You have another of this name' };

interface SkillChooserProps {
  offered: OfferedSkills;
  chosen: ReadonlySet<string>;
  onChange: (chosen: ReadonlySet<string>) => void;
}

/** The list is one stop for Tab, however long it is. The arrows move through it, also from the search. */
export function SkillChooser({ offered: { skills, notes }, chosen, onChange }: SkillChooserProps) {
  const [query, setQuery] = useState('');
  const [focused, setFocused] = useState<string>();
  const frame = useRef<HTMLDivElement>(null);
  const id = useId();
  useEffect(() => frame.current?.querySelector('input')?.focus(), []);

  const matches = matcher(query);
  const found = skills
    .filter(({ name, description, folder }) => matches(`${name} ${description} ${folder}`))
    .sort((a, b) => compareText(a.name.toLowerCase(), b.name.toLowerCase()));
  const stop = found.find(({ name }) => name === focused) ?? found[0];
  // Replacing a skill is chosen one at a time.
  const fresh = found.flatMap(({ name, state }) => (state === 'new' ? name : []));

  function choose(names: string[], isChosen: boolean) {
    onChange(new Set(isChosen ? [...chosen, ...names] : [...chosen].filter((name) => !names.includes(name))));
  }

  function moveFocus(event: KeyboardEvent) {
    const step = STEPS[event.key];
    const stops = [...event.currentTarget.querySelectorAll('[type=search], li input')];
    const next = step && stops[stops.indexOf(event.target as Element) + step];
    if (!(next instanceof HTMLElement)) return;
    event.preventDefault();
    next.focus();
  }

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the keys come from the fields inside.
    <div ref={frame} className="skill-chooser" onKeyDown={moveFocus}>
      <div className="skill-chooser-bar inline">
        <SearchInput label="Search skills" value={query} onChange={setQuery} />
        <label className="inline">
          <input
            type="checkbox"
            disabled={fresh.length === 0}
            checked={fresh.length > 0 && fresh.every((name) => chosen.has(name))}
            onChange={({ target }) => choose(fresh, target.checked)}
          />
          Choose all{fresh.length < skills.length && ` ${fresh.length}`}
          {fresh.length < found.length && ' that are new'}
        </label>
      </div>
      {notes.length > 0 && (
        <Fold title={`${countOf(notes.length, 'note')} on what is not offered`} startsOpen={skills.length === 1}>
          <PagedList rows={notes}>
            {(note) => (
              <span>
                <RevealedText text={note} />
              </span>
            )}
          </PagedList>
        </Fold>
      )}
      {found.length === 0 ? (
        <NoMatch onClear={() => setQuery('')}>The search looks at names, descriptions and folders.</NoMatch>
      ) : (
        <PagedList rows={found} keyOf={({ name }) => name} firstPage={FIRST_PAGE}>
          {({ name, description, state }, index) => (
            <label className="offered-skill">
              <input
                type="checkbox"
                aria-labelledby={`${id}-${index}`}
                aria-describedby={`${id}-${index}-state ${id}-${index}-about`}
                tabIndex={name === stop?.name ? 0 : -1}
                checked={chosen.has(name)}
                onFocus={() => setFocused(name)}
                onChange={({ target }) => choose([name], target.checked)}
              />
              <strong id={`${id}-${index}`} className="truncate">
                <RevealedText text={name} />
              </strong>
              <span id={`${id}-${index}-state`} className="number">
                {STATE_LABELS[state]}
              </span>
              <span id={`${id}-${index}-about`} className="offered-about">
                <ShortenedText text={description} />
              </span>
            </label>
          )}
        </PagedList>
      )}
    </div>
  );
}
