import { Pencil } from 'lucide-react';
import type { Entry, Root } from '../../shared/manifest.ts';
import { ActionMenu, type MenuAction } from '../components/ActionMenu.tsx';
import { Button } from '../components/Button.tsx';
import { sharesFile } from '../snapshot/entries.ts';
import { openEditor } from '../state/editing.ts';
import { proposeEdit } from '../state/plans.ts';
import { actionsFor } from './actions.ts';

export function editEntry(entry: Entry): void {
  openEditor(entry.source.path, sharesFile(entry) ? entry.source.line : undefined);
}

interface EntryActionsProps {
  entry: Entry;
  candidates: readonly Entry[];
  roots: readonly Root[];
}

export function menuActionsFor({ entry, candidates, roots }: EntryActionsProps): MenuAction[] {
  return actionsFor(entry, candidates, roots).map(({ label, edit }) => ({
    label: `${label}…`,
    run: () => proposeEdit(edit),
  }));
}

export function EntryActions(props: EntryActionsProps) {
  const { entry } = props;
  const actions = menuActionsFor(props);
  return (
    <div className="inline entry-actions">
      <Button icon={Pencil} onClick={() => editEntry(entry)}>
        Edit
      </Button>
      {actions.length > 0 && <ActionMenu actions={actions} />}
    </div>
  );
}
