import { Command } from 'cmdk';
import { Dialog } from 'radix-ui';
import { useMemo, useState } from 'react';
import { Modal } from '../components/Modal.tsx';
import { useApp } from '../state/app.ts';
import { showShellDialog } from '../state/dialogs.ts';
import { useInspection } from '../state/inspection.ts';
import { useSnapshot } from '../state/workspace.ts';
import { formatNumber } from '../text/format.ts';
import { listCommands, type PaletteCommand } from './palette-commands.ts';
import { isExactMatch, searchCommands } from './palette-search.ts';
import '../components/Menu.css';
import './Palette.css';

const MAX_ROWS_IN_GROUP = 30;

export default function Palette({ onClose }: { onClose: () => void }) {
  const app = useApp();
  const snapshot = useSnapshot();
  const { inspection } = useInspection();
  const [query, setQuery] = useState('');
  const commands = useMemo(() => listCommands(app, snapshot, inspection), [app, snapshot, inspection]);
  const groups = searchCommands(commands, query);

  function choose(command: PaletteCommand) {
    const { label, question, run } = command;
    onClose();
    // A part of a name may have been meant for something else.
    if (question && query.trim() && !isExactMatch(command, query))
      showShellDialog({ type: 'confirm', title: `${label}?`, text: question, action: label, run });
    else run();
  }

  return (
    <Modal isPalette className="palette floating" onClose={onClose}>
      <Dialog.Title className="visually-hidden">Search</Dialog.Title>
      <Command label="Search" shouldFilter={false} vimBindings={false} loop>
        <Command.Input
          value={query}
          onValueChange={setQuery}
          placeholder="Search views, entries, workspaces and actions…"
        />
        <Command.List>
          <Command.Empty>Nothing matches.</Command.Empty>
          {groups.map(({ title, found }) => (
            <Command.Group
              key={title}
              value={title}
              heading={
                found.length > MAX_ROWS_IN_GROUP
                  ? `${title} · first ${MAX_ROWS_IN_GROUP} of ${formatNumber(found.length)}`
                  : title
              }
            >
              {found.slice(0, MAX_ROWS_IN_GROUP).map((command) => (
                <Command.Item
                  key={command.key}
                  value={encodeURIComponent(`${title}:${command.key}`)}
                  className="menu-item"
                  onSelect={() => choose(command)}
                >
                  <command.icon />
                  <span className="truncate grow">{command.label}</span>
                  <span className="palette-hint truncate">{command.hint}</span>
                </Command.Item>
              ))}
            </Command.Group>
          ))}
        </Command.List>
      </Command>
    </Modal>
  );
}
