import { History, Plus, Wrench } from 'lucide-react';
import type { Diagnostic } from '../../shared/diagnostics.ts';
import type { Kind } from '../../shared/kinds.ts';
import { openCreate, openHistory } from '../state/editing.ts';
import { proposeEdit } from '../state/plans.ts';
import { Button } from './Button.tsx';

export function CreateButton({ kind, label = 'Create…' }: { kind?: Kind; label?: string }) {
  return (
    <Button icon={Plus} onClick={() => openCreate(kind)}>
      {label}
    </Button>
  );
}

export function HistoryButton() {
  return <Button variant="quiet" icon={History} aria-label="History of changes" onClick={openHistory} />;
}

export function FixButton({ problem }: { problem: Diagnostic }) {
  if (!problem.fix) return null;
  return (
    <Button icon={Wrench} title={problem.fix} onClick={() => proposeEdit({ type: 'fix', diagnostics: [problem] })}>
      {problem.fix}…
    </Button>
  );
}
