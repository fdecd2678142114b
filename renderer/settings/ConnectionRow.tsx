import { PlugZap } from 'lucide-react';
import { useState } from 'react';
import type { Input, Reply } from '../../shared/ipc.ts';
import type { ConnectionTest } from '../../shared/settings.ts';
import { Button } from '../components/Button.tsx';
import { request } from '../state/bridge.ts';
import { formatNumber } from '../text/format.ts';

type Outcome = Reply<ConnectionTest> | 'testing' | null;

function describe(outcome: Outcome): { tone: string; text: string } {
  if (outcome === null) return { tone: 'neutral', text: 'Sends the model one short message, with the values above.' };
  if (outcome === 'testing') return { tone: 'neutral', text: 'Waiting for an answer…' };
  if (!outcome.ok) return { tone: 'error', text: outcome.message };
  const { model, host, contextWindow, notices } = outcome.value;
  const context = contextWindow === null ? [] : [`Its context is ${formatNumber(contextWindow)} tokens long.`];
  return {
    tone: notices.length > 0 ? 'warning' : 'good',
    text: [`${model} answered at ${host}.`, ...context, ...notices].join(' '),
  };
}

/** `settings` is null while the form holds a wrong value. */
export function ConnectionRow({ settings }: { settings: Input<'settings.testConnection'> | null }) {
  const [outcome, setOutcome] = useState<Outcome>(null);
  const { tone, text } = describe(outcome);

  async function test() {
    // The button stays enabled meanwhile, so that it keeps the focus.
    if (!settings || outcome === 'testing') return;
    setOutcome('testing');
    setOutcome(await request('settings.testConnection', settings));
  }

  return (
    <div className="setting-row">
      <div>
        <span className="setting-name">Connection</span>
        <p className="toned setting-outcome" data-tone={tone} aria-live="polite">
          {text}
        </p>
      </div>
      <div className="setting-actions">
        <Button icon={PlugZap} disabled={!settings} onClick={test}>
          Test connection
        </Button>
      </div>
    </div>
  );
}
