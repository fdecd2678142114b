import type { Disclosure } from '../../shared/approvals.ts';
import { GrantsEditor } from '../components/GrantsEditor.tsx';
import { RevealedText } from '../components/RevealedText.tsx';
import { SeverityIcon } from '../components/Tags.tsx';
import { ChangedSkills } from './ChangedSkills.tsx';
import { Changes } from './Changes.tsx';
import { DisclosureFacts } from './DisclosureFacts.tsx';
import { changedSkills } from './disclosures.ts';

interface StepBodyProps {
  workspaceId: string;
  items: readonly Disclosure[];
  approvedChanges: ReadonlySet<string>;
  grantsOf: (item: Disclosure) => string[];
  onGrants: (item: Disclosure, grants: string[]) => void;
}

export function StepBody({ workspaceId, items, approvedChanges, grantsOf, onGrants }: StepBodyProps) {
  const [first] = items;
  if (!first) return null;
  const whole = (item: Disclosure) => (
    <>
      <DisclosureFacts item={item} />
      {item.grants && !item.deniedByPolicy && (
        <GrantsEditor initial={item.grants} onChange={(grants) => onGrants(item, grants)} />
      )}
      {item.notes.map((note) => (
        <p key={note} className="approval-note">
          <SeverityIcon severity="info" />
          <span>
            <RevealedText text={note} />
          </span>
        </p>
      ))}
    </>
  );

  return (
    <>
      <p className="approval-effect">
        <RevealedText text={first.effect} />
      </p>
      <Changes changes={first.changes} approved={approvedChanges} />
      <ChangedSkills workspaceId={workspaceId} skills={changedSkills(first)} />
      {items.length === 1 ? (
        whole(first)
      ) : (
        <section className="stack" aria-label="Tasks">
          <h3>The tasks that share this change</h3>
          <div className="card divided">
            {items.map((item) => (
              <details key={item.key}>
                <summary>
                  <RevealedText text={item.id} />
                  <span className="faint">
                    {' · '}
                    <RevealedText text={['reading tools', ...grantsOf(item)].join(', ')} />
                  </span>
                </summary>
                <div className="approval-body">{whole(item)}</div>
              </details>
            ))}
          </div>
        </section>
      )}
    </>
  );
}
