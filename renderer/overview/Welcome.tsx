import iconUrl from '../../assets/icon.svg';
import { CreateButton } from '../components/EditButtons.tsx';
import { OpenButtons } from '../components/OpenButtons.tsx';
import { useShortPath } from '../state/app.ts';
import type { ViewProps } from '../state/workspace.ts';
import { countOf } from '../text/format.ts';
import './Welcome.css';

export function Welcome({ snapshot, summary }: ViewProps) {
  const shorten = useShortPath();
  const root = summary.roots.find(({ layer }) => layer === 'global');
  const found = snapshot.entries.filter(({ source }) => source.layer === 'global').length;

  return (
    <section className="welcome" aria-label="Welcome">
      <img src={iconUrl} alt="" width={56} height={56} />
      <h2>Welcome to Dotdeck</h2>
      <p>Drop a repository anywhere on this window to see what each of your coding tools loads there, and why.</p>
      <div className="inline">
        <OpenButtons />
        {found === 0 && <CreateButton label="Create an entry…" />}
      </div>
      {found > 0 ? (
        <small>Your global layer holds {countOf(found, 'item')}, shown below. Every workspace starts from it.</small>
      ) : (
        root?.state === 'missing' && (
          <small>
            You have no <code>{shorten(root.path)}</code> folder, and you need none to start.
          </small>
        )
      )}
    </section>
  );
}
