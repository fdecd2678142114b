import { KeyRound } from 'lucide-react';
import { useState } from 'react';
import { listOf } from '../../shared/count.ts';
import type { Missing, MissingPlace } from '../../shared/doctor.ts';
import { describeEntry, namesOfTools } from '../../shared/doctor-words.ts';
import { Button } from '../components/Button.tsx';
import { RevealedText } from '../components/RevealedText.tsx';
import { FileBar, SourceView } from '../components/SourceView.tsx';
import { LayerTag, PathLabel, SeverityIcon } from '../components/Tags.tsx';
import { useShortPath } from '../state/app.ts';
import { showView } from '../state/navigation.ts';
import { useSource } from '../state/source.ts';
import { Places } from './Places.tsx';
import './ProblemDetail.css';

const TITLES: Record<Missing['kind'], string> = {
  command: 'Missing command',
  path: 'Missing path',
  permission: 'Not executable',
  interpreter: 'Missing interpreter',
  variable: 'Missing variable',
  link: 'Dangling link',
};

function describePlace(place: MissingPlace, { name }: Missing, shorten: (path: string) => string): string {
  const tools = listOf(namesOfTools(place.tools));
  if (!place.entry) return `The link is ${shorten(place.path)}${tools && `, for ${tools}`}.`;
  return `In ${tools}, the ${describeEntry(place)} needs ${place.written === name ? 'it' : place.written}.`;
}

function PlaceSource({ path, line }: MissingPlace) {
  const source = useSource(path);
  return (
    <>
      <div className="problem-source">
        <SourceView source={source} path={path} line={line} />
      </div>
      <FileBar path={path} line={line} offersEdit={source?.ok} />
    </>
  );
}

export function MissingDetail({ missing }: { missing: Missing }) {
  const { kind, message, advice, canBeSaved, places } = missing;
  const shorten = useShortPath();
  const [chosen, choose] = useState(0);
  const index = Math.min(chosen, places.length - 1);
  const place = places[index];
  if (!place) return null;
  return (
    <>
      <div className="detail-head">
        <div className="inline">
          <SeverityIcon severity="warning" />
          <h2 className="grow">{TITLES[kind]}</h2>
          <LayerTag layer={place.layer} />
        </div>
        <p>
          <RevealedText text={`${message} ${advice}`} />
        </p>
        <p className="faint">
          <RevealedText text={describePlace(place, missing, shorten)} />
          {kind === 'variable' && ' Dotdeck reads your shell’s variables when it starts.'}
        </p>
        {canBeSaved && (
          <div>
            <Button icon={KeyRound} onClick={() => showView('settings', { section: 'variables' })}>
              Set in Settings
            </Button>
          </div>
        )}
      </div>
      <Places places={places} activeIndex={index} onActivate={(each) => choose(places.indexOf(each))}>
        {({ path, line, entry }) => (
          <>
            <PathLabel path={path} line={line} />
            <span className="missing-place number truncate">{entry?.id}</span>
          </>
        )}
      </Places>
      {place.entry ? (
        <PlaceSource {...place} />
      ) : (
        <>
          <div className="problem-source" />
          <FileBar path={place.path} offersEdit={false} />
        </>
      )}
    </>
  );
}
