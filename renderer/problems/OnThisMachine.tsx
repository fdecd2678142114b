// This section of Problems lists what the servers and hooks lack on this machine.
import { Info, Monitor } from 'lucide-react';
import { useId } from 'react';
import type { Missing } from '../../shared/doctor.ts';
import { describeExamined, namesOfTools } from '../../shared/doctor-words.ts';
import { Button } from '../components/Button.tsx';
import { Loading, Notice } from '../components/Feedback.tsx';
import { ListBox } from '../components/ListBox.tsx';
import { RevealedText } from '../components/RevealedText.tsx';
import { PathLabel, SeverityIcon } from '../components/Tags.tsx';
import type { DoctorState } from '../state/doctor.ts';
import { countOf } from '../text/format.ts';
import './OnThisMachine.css';

const ROW_HEIGHT = 56;
const BAR_HEIGHT = 34;

export const keyOfMissing = ({ kind, name, places }: Missing) => `${kind} ${name} ${places[0]?.path}`;

export function searchTextOf({ message, tools, places }: Missing): string {
  return [message, ...namesOfTools(tools), ...places.map(({ path, entry }) => `${path} ${entry?.id ?? ''}`)].join(' ');
}

function MissingRow({ missing: { message, places, tools } }: { missing: Missing }) {
  const [first] = places;
  return (
    <>
      <SeverityIcon severity="warning" />
      <span className="truncate">
        <RevealedText text={message} />
      </span>
      <span className="inline">
        <span className="inline problem-where">
          {places.length > 1 && <strong>{countOf(places.length, 'place')}</strong>}
          {first && <PathLabel path={first.path} line={first.line} />}
        </span>
        <span className="inline problem-code number">
          <span className="truncate">{namesOfTools(tools).join(', ')}</span>
        </span>
      </span>
    </>
  );
}

interface OnThisMachineProps extends DoctorState {
  /** The filters leave these of the report's findings. */
  rows: readonly Missing[];
  active: Missing | undefined;
  onActivate: (missing: Missing) => void;
}

export function OnThisMachine({ reply, report, retry, rows, active, onActivate }: OnThisMachineProps) {
  const id = useId();
  const { missing = [], notJudged = [] } = report ?? {};
  const verdict = [
    missing.length > 0 ? `${missing.length} missing` : 'Nothing missing',
    ...(notJudged.length > 0 ? [`${notJudged.length} not judged`] : []),
  ].join(' · ');
  return (
    <section
      className="machine"
      aria-labelledby={id}
      style={rows.length > 0 ? { minHeight: `min(55%, ${BAR_HEIGHT + rows.length * ROW_HEIGHT}px)` } : undefined}
    >
      <details>
        <summary className="inline" title="What was examined, and what could not be judged">
          <Monitor className="faint" />
          <h2 id={id} className="grow">
            On this machine
          </h2>
          <span className="number">{report ? verdict : reply ? 'Not checked' : 'Checking…'}</span>
          <Info className="faint" />
        </summary>
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex: The keyboard must be able to scroll it. */}
        <div className="machine-notes faint" tabIndex={0}>
          {!reply && <Loading />}
          {report && <p>{describeExamined(report)}</p>}
          {notJudged.length > 0 && <h3>Not judged</h3>}
          {notJudged.map((text) => (
            <p key={text}>
              <RevealedText text={text} />
            </p>
          ))}
        </div>
      </details>
      {reply?.ok === false && (
        <Notice severity="error" actions={<Button onClick={retry}>Try again</Button>}>
          {reply.message}
        </Notice>
      )}
      {rows.length > 0 && (
        <ListBox
          label="Missing on this machine"
          rows={rows}
          rowHeight={ROW_HEIGHT}
          rowClass="problem-row"
          activeIndex={active ? rows.indexOf(active) : -1}
          onActivate={onActivate}
        >
          {(each) => <MissingRow missing={each} />}
        </ListBox>
      )}
    </section>
  );
}
