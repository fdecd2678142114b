import { KeyRound } from 'lucide-react';
import { PROVIDERS } from '../../shared/providers.ts';
import type { ProviderOffer } from '../../shared/workspace.ts';
import { showView } from '../state/navigation.ts';
import { proposeEdit } from '../state/plans.ts';
import type { ViewProps } from '../state/workspace.ts';
import { Button } from './Button.tsx';
import { Notice } from './Feedback.tsx';

export function ProviderOffers({ workspaceId, offers }: { workspaceId: string; offers: readonly ProviderOffer[] }) {
  return offers.map(({ provider, model, variable }) => (
    <Button
      key={provider}
      icon={KeyRound}
      title={`${variable} is set. Chooses ${model}.`}
      onClick={() => proposeEdit({ type: 'useProvider', provider }, workspaceId)}
    >
      Use {PROVIDERS[provider].label}…
    </Button>
  ));
}

/** The notice says why a chat cannot start, and offers the quickest ways to fix that. */
export function ModelProblem({ workspace, summary }: Omit<ViewProps, 'snapshot'>) {
  if (!summary.modelProblem) return null;
  const [cause, ...remedy] = summary.modelProblem.split(/(?<=\.) /);
  return (
    <Notice
      severity="info"
      actions={
        <>
          <ProviderOffers workspaceId={workspace.id} offers={summary.providerOffers} />
          <Button onClick={() => showView('settings')}>Open Settings</Button>
        </>
      }
    >
      <strong>{cause}</strong> {remedy.join(' ')}
    </Notice>
  );
}
