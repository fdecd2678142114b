import { CircleCheck, CircleDashed, KeyRound, TriangleAlert } from 'lucide-react';
import { type KeyboardEvent, useState } from 'react';
import type { VariableList } from '../../shared/variables.ts';
import { Button } from '../components/Button.tsx';
import type { Badge } from '../components/badges.ts';
import { Loading, Notice } from '../components/Feedback.tsx';
import { Section } from '../components/Layout.tsx';
import { PagedList } from '../components/PagedList.tsx';
import { StatusBadge } from '../components/Tags.tsx';
import { perform, request } from '../state/bridge.ts';
import { useNavigation } from '../state/navigation.ts';
import { useReply } from '../state/queries.ts';
import './Variables.css';

type Variable = VariableList['variables'][number];

const ORIGINS = { process: 'From the environment', 'login-shell': 'From your login shell', saved: 'Saved in Dotdeck' };

function badgeOf({ origin, isOptional }: Variable): Badge {
  if (origin) return { label: ORIGINS[origin], icon: CircleCheck, tone: 'good' };
  return isOptional
    ? { label: 'Not set, optional', icon: CircleDashed, tone: 'neutral' }
    : { label: 'Not set', icon: TriangleAlert, tone: 'warning' };
}

function describeUse({ neededBy, isSaved, origin }: Variable): string {
  const users = neededBy.length > 0 ? neededBy.join(' · ') : 'Not needed in this workspace';
  return isSaved && origin !== 'saved' ? `${users}. Your saved key is not used while it is set there.` : users;
}

/**
 * The editor is not a `form`, since it sits inside the settings' own. The value is only ever in its field, and only
 * until it is sent.
 */
function KeyEditor({ initialName, onClose }: { initialName: string; onClose: () => void }) {
  const [name, setName] = useState(initialName);
  const [value, setValue] = useState('');
  const [error, setError] = useState<string>();
  const isComplete = name.trim() !== '' && value.trim() !== '';

  async function save() {
    setValue('');
    const reply = await request('variables.save', { name: name.trim(), value });
    if (reply.ok) onClose();
    else setError(reply.message);
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.key === 'Escape') onClose();
    if (event.key !== 'Enter') return;
    event.preventDefault();
    if (isComplete) void save();
  }

  const common = { className: 'input code', spellCheck: false, autoComplete: 'off', onKeyDown };
  return (
    <>
      <div className="card inline key-editor">
        <input
          {...common}
          aria-label="Variable name"
          placeholder="NAME"
          // biome-ignore lint/a11y/noAutofocus: the user has just asked for this editor.
          autoFocus={!initialName}
          value={name}
          onChange={(event) => setName(event.target.value)}
        />
        <input
          {...common}
          type="password"
          aria-label="Value"
          placeholder="Paste the key"
          // biome-ignore lint/a11y/noAutofocus: as above.
          autoFocus={Boolean(initialName)}
          value={value}
          onChange={(event) => setValue(event.target.value)}
        />
        <Button onClick={onClose}>Cancel</Button>
        <Button variant="primary" disabled={!isComplete} onClick={save}>
          Save key
        </Button>
      </div>
      {error && <Notice severity="error">{error}</Notice>}
    </>
  );
}

const scrollToTop = (element: HTMLElement | null) => void element?.scrollIntoView();

export function Variables({ workspaceId }: { workspaceId: string }) {
  const [editing, setEditing] = useState<string | null>(null);
  const reply = useReply('variables.list', { workspaceId });
  const isTarget = useNavigation(({ target }) => target.section === 'variables');
  if (!reply) return <Loading label="Looking up variables" />;
  if (!reply.ok) return <Notice severity="error">{reply.message}</Notice>;

  const { hasKeychain, variables } = reply.value;
  const closeEditor = () => setEditing(null);

  return (
    <div ref={isTarget ? scrollToTop : undefined} className="variables">
      <Section
        title="Variables"
        aside={
          <Button variant="quiet" icon={KeyRound} onClick={() => setEditing('')}>
            Add a key…
          </Button>
        }
      >
        <p className="faint">
          {hasKeychain
            ? "Keys are encrypted through the system's keychain. Only the app uses them, not the command line."
            : 'This system has no keychain, so a saved key stays in memory and is gone when Dotdeck quits.'}
        </p>
        {variables.length === 0 ? (
          <p className="faint">Nothing in this workspace needs a variable, and no key is saved.</p>
        ) : (
          <PagedList rows={variables}>
            {(variable) => {
              const { name, isSaved, origin } = variable;
              const verb = isSaved ? 'Replace' : 'Set';
              return (
                <>
                  <div className="grow">
                    <code>{name}</code>
                    <p className="faint">{describeUse(variable)}</p>
                  </div>
                  <StatusBadge badge={badgeOf(variable)} />
                  {isSaved && (
                    <Button
                      aria-label={`Forget ${name}`}
                      onClick={() => perform('variables.forget', { name }).then(closeEditor)}
                    >
                      Forget
                    </Button>
                  )}
                  {(origin === null || origin === 'saved') && (
                    <Button aria-label={`${verb} ${name}`} onClick={() => setEditing(name)}>
                      {verb}…
                    </Button>
                  )}
                </>
              );
            }}
          </PagedList>
        )}
        {editing !== null && <KeyEditor key={editing} initialName={editing} onClose={closeEditor} />}
      </Section>
    </div>
  );
}
