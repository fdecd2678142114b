import { ShieldCheck } from 'lucide-react';
import { describeGrant } from '../../shared/chat.ts';
import { revealInvisible } from '../../shared/invisible.ts';
import { Button } from '../components/Button.tsx';
import { EmptyState, LoadingOrError } from '../components/Feedback.tsx';
import { Page, Section } from '../components/Layout.tsx';
import { Sheet } from '../components/Sheet.tsx';
import { perform } from '../state/bridge.ts';
import { useReply } from '../state/queries.ts';
import { POLL_MS } from './useOpenSession.ts';
import '../components/Facts.css';

interface GrantsProps {
  workspaceId: string;
  sessionId: string | null;
}

export function useGrants({ workspaceId, sessionId }: GrantsProps) {
  return useReply('chat.grants', { workspaceId, sessionId }, { refetchInterval: POLL_MS });
}

function GrantSection({ title, grants, ...scope }: GrantsProps & { title: string; grants: string[] }) {
  const revoke = (grant: string) => perform('chat.revokeGrant', { ...scope, grant });
  if (grants.length === 0) return null;
  return (
    <Section title={title}>
      <ul className="card divided plain-list">
        {grants.map((grant) => (
          <li key={grant} className="fact">
            <code>{revealInvisible(grant)}</code>
            <span className="faint grow">{revealInvisible(describeGrant(grant))}</span>
            <Button aria-label={`Revoke ${grant}`} onClick={() => revoke(grant)}>
              Revoke
            </Button>
          </li>
        ))}
      </ul>
    </Section>
  );
}

export function Grants({ onClose, ...scope }: GrantsProps & { onClose: () => void }) {
  const reply = useGrants(scope);
  const { session = [], workspace = [] } = reply?.ok ? reply.value : {};
  return (
    <Sheet title="Allowed without asking" onClose={onClose}>
      <Page>
        {!reply?.ok && <LoadingOrError reply={reply} />}
        {reply?.ok && session.length + workspace.length === 0 && (
          <EmptyState icon={ShieldCheck} title="Nothing is always allowed">
            Tools that change or run something ask first. What you allow for this session or workspace shows here.
          </EmptyState>
        )}
        <GrantSection {...scope} title="In this session" grants={session} />
        <GrantSection {...scope} sessionId={null} title="Always in this workspace" grants={workspace} />
      </Page>
    </Sheet>
  );
}
