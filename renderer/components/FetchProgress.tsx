import { LoaderCircle } from 'lucide-react';
import { useEffect, useState } from 'react';
import { revealInvisible } from '../../shared/invisible.ts';
import type { Payload } from '../../shared/ipc.ts';
import { bridge } from '../state/bridge.ts';
import './FetchProgress.css';

/** The label stands while git has nothing to say, as before it starts and after it has received everything. */
export function FetchProgress({ fetchId, label }: { fetchId: string; label: string }) {
  const [latest, setLatest] = useState<Payload<'skills.progress'>>();
  useEffect(
    () => bridge.subscribe('skills.progress', (event) => event.fetchId === fetchId && setLatest(event)),
    [fetchId],
  );
  const { text = `${label}…`, percent = null } = latest?.fetchId === fetchId && latest.percent !== 100 ? latest : {};
  return (
    <p className="fetch-progress inline grow">
      <LoaderCircle className="spinning" />
      <span className="truncate" role="status">
        {revealInvisible(text)}
      </span>
      {percent !== null && <progress aria-label={label} value={percent} max={100} />}
    </p>
  );
}
