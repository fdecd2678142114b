import { Pencil } from 'lucide-react';
import { EXAMPLE_ID } from '../../shared/commands.ts';
import type { Entry, Root } from '../../shared/manifest.ts';
import { ActionMenu, type MenuAction } from '../components/ActionMenu.tsx';
import { Button } from '../components/Button.tsx';
import { sharesFile } from '../snapshot/entries.ts';
import { useApp } from '../state/app.ts';
import { openEditor } from '../state/editing.ts';
import { proposeEdit, proposeSwitch } from '../state/plans.ts';
import { actionsFor } from './actions.ts';
import { type Switchable, switchableOfEntries, switchesFor } from './switches.ts';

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

export function switchActionsFor(row: Switchable | undefined, hasWorkspace: boolean): MenuAction[] {
  return (row ? switchesFor(row, hasWorkspace, useApp.getState().activeId === EXAMPLE_ID) : []).map(
    ({ label, request }) => ({
      label: `${label}…`,
      run: () => proposeSwitch(request),
    }),
  );
}

export function EntryActions(props: EntryActionsProps & { hasWorkspace: boolean }) {
  const { entry, candidates, hasWorkspace } = props;
  const actions = [...switchActionsFor(switchableOfEntries(candidates), hasWorkspace), ...menuActionsFor(props)];
  return (
    <div className="inline entry-actions">
      <Button icon={Pencil} onClick={() => editEntry(entry)}>
        Edit
      </Button>
      {actions.length > 0 && <ActionMenu actions={actions} />}
    </div>
  );
}
