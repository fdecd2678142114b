import { X } from 'lucide-react';
import type { Edit } from '../../shared/editing.ts';
import { hasOwnFile } from '../../shared/entry-rules.ts';
import type { Entry } from '../../shared/manifest.ts';
import { Button } from '../components/Button.tsx';
import { proposeEdit } from '../state/plans.ts';
import { formatNumber } from '../text/format.ts';
import { canSwitch } from './actions.ts';
import './SelectionBar.css';

/** Each action takes those of the selected entries that it applies to. */
export function SelectionBar({ entries, onClear }: { entries: readonly Entry[]; onClear: () => void }) {
  const keysOf = (applies: (entry: Entry) => boolean) => entries.filter(applies).map(({ key }) => key);
  const edits: Record<string, Extract<Edit, { keys: string[] }>> = {
    Enable: { type: 'setEnabled', enabled: true, keys: keysOf((entry) => canSwitch(entry, true)) },
    Disable: { type: 'setEnabled', enabled: false, keys: keysOf((entry) => canSwitch(entry, false)) },
    Delete: { type: 'delete', keys: keysOf(hasOwnFile) },
  };
  return (
    <section className="selection-bar inline" aria-label="Selected entries">
      <span className="grow truncate" role="status">
        {formatNumber(entries.length)} selected
      </span>
      {Object.entries(edits).map(([label, edit]) => (
        <Button
          key={label}
          disabled={edit.keys.length === 0}
          onClick={async () => (await proposeEdit(edit)) && onClear()}
        >
          {label}…
        </Button>
      ))}
      <Button variant="quiet" icon={X} aria-label="Clear the selection" onClick={onClear} />
    </section>
  );
}
