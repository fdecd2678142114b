import {
  CalendarClock,
  Check,
  ChevronsUpDown,
  Compass,
  Folder,
  FolderOpen,
  FolderSearch,
  Globe,
  History,
  RotateCcw,
  X,
} from 'lucide-react';
import { DropdownMenu } from 'radix-ui';
import { EXAMPLE_ID } from '../../shared/commands.ts';
import type { Workspace } from '../../shared/workspace.ts';
import { activateWorkspace, chooseFolder, closeWorkspace, openExample, resetExample, useApp } from '../state/app.ts';
import { showMissingWorkspaces } from '../state/dialogs.ts';
import { useMissingWorkspaces } from '../state/missing.ts';
import { shortenPath } from '../text/paths.ts';
import '../components/Menu.css';
import './WorkspaceSwitcher.css';

function WorkspaceItem({ workspace: { id, name, path }, closed }: { workspace: Workspace; closed?: boolean }) {
  const { activeId, userHome, scheduled } = useApp();
  const Icon = scheduled.some((each) => each.id === id) ? CalendarClock : closed ? History : path ? Folder : Globe;
  return (
    <div className="switcher-row">
      <DropdownMenu.Item
        className="menu-item grow"
        aria-current={id === activeId}
        onSelect={() => activateWorkspace(id)}
      >
        <Icon />
        <span className="grow">
          <span className="truncate">{name}</span>
          <span className="truncate faint" title={path ?? undefined}>
            {path ? shortenPath(path, userHome, null) : 'What every workspace starts from'}
          </span>
        </span>
        {id === activeId && <Check />}
      </DropdownMenu.Item>
      {path && !closed && (
        <DropdownMenu.Item className="menu-item" aria-label={`Close ${name}`} onSelect={() => closeWorkspace(id)}>
          <X />
        </DropdownMenu.Item>
      )}
    </div>
  );
}

function ClosedGroup({ label, workspaces }: { label: string; workspaces: Workspace[] }) {
  if (workspaces.length === 0) return null;
  return (
    <DropdownMenu.Group aria-label={label}>
      <DropdownMenu.Label className="menu-label">{label}</DropdownMenu.Label>
      {workspaces.map((workspace) => (
        <WorkspaceItem key={workspace.id} workspace={workspace} closed />
      ))}
    </DropdownMenu.Group>
  );
}

function MissingItem() {
  const reply = useMissingWorkspaces();
  if (!reply?.ok || reply.value.length === 0) return null;
  return (
    <DropdownMenu.Item className="menu-item" onSelect={showMissingWorkspaces}>
      <FolderSearch /> <span className="grow">Missing folders…</span>{' '}
      <span className="number">{reply.value.length}</span>
    </DropdownMenu.Item>
  );
}

export function WorkspaceSwitcher({ workspace }: { workspace: Workspace }) {
  const { open, scheduled, recent } = useApp();
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger className="switcher" aria-label={`Workspace: ${workspace.name}`}>
        <span className="switcher-mark">{workspace.path ? <Folder /> : <Globe />}</span>
        <span className="truncate grow">{workspace.name}</span>
        <ChevronsUpDown className="faint" />
      </DropdownMenu.Trigger>
      <DropdownMenu.Content className="switcher-menu floating" align="start" sideOffset={4} collisionPadding={8} loop>
        <DropdownMenu.Group aria-label="Open workspaces">
          {open.map((other) => (
            <WorkspaceItem key={other.id} workspace={other} />
          ))}
        </DropdownMenu.Group>
        <ClosedGroup label="Tasks still run" workspaces={scheduled} />
        <ClosedGroup label="Recent" workspaces={recent} />
        <DropdownMenu.Group>
          <DropdownMenu.Item className="menu-item" onSelect={chooseFolder}>
            <FolderOpen /> Open folder…
          </DropdownMenu.Item>
          {workspace.id === EXAMPLE_ID ? (
            <DropdownMenu.Item className="menu-item" onSelect={resetExample}>
              <RotateCcw /> Reset the example…
            </DropdownMenu.Item>
          ) : (
            <DropdownMenu.Item className="menu-item" onSelect={openExample}>
              <Compass /> Open the example
            </DropdownMenu.Item>
          )}
          <MissingItem />
        </DropdownMenu.Group>
      </DropdownMenu.Content>
    </DropdownMenu.Root>
  );
}
