import { Command } from 'cmdk';
import { List } from 'lucide-react';
import { Popover } from 'radix-ui';
import { useState } from 'react';
import type { Input } from '../../shared/ipc.ts';
import { Button } from '../components/Button.tsx';
import { LoadingOrError } from '../components/Feedback.tsx';
import { useOpenDialog } from '../state/dialogs.ts';
import { useReply } from '../state/queries.ts';
import { countOf } from '../text/format.ts';
import '../components/Menu.css';
import './ModelPicker.css';

type Settings = Input<'settings.listModels'>;

function Models({ settings, onPick }: { settings: Settings; onPick: (model: string) => void }) {
  // Picking a model changes the settings, which is no reason to ask again.
  const [atOpening] = useState(settings);
  const reply = useReply('settings.listModels', atOpening);
  if (!reply?.ok) return <LoadingOrError reply={reply} />;
  const models = reply.value;
  if (models.length === 0) return <p className="model-picker-empty">The provider lists no models for chat.</p>;
  return (
    <Command
      label="Filter the models"
      vimBindings={false}
      loop
      filter={(name, typed) => Number(name.toLowerCase().includes(typed.trim().toLowerCase()))}
    >
      <Command.Input autoFocus placeholder={`Filter ${countOf(models.length, 'model')}…`} />
      <Command.List label="Models">
        <Command.Empty className="model-picker-empty">Nothing matches.</Command.Empty>
        {models.map((model) => (
          <Command.Item key={model} value={model} className="menu-item" title={model} onSelect={() => onPick(model)}>
            <span className="truncate code">{model}</span>
          </Command.Item>
        ))}
      </Command.List>
    </Command>
  );
}

/** The picker asks the provider only when it is opened, so that no key goes to an address that is half typed. */
export function ModelPicker({ settings, onPick }: { settings: Settings | null; onPick: (model: string) => void }) {
  const [isOpen, setOpen] = useState(false);
  useOpenDialog('popover', isOpen);

  function pick(model: string) {
    setOpen(false);
    onPick(model);
  }

  return (
    <Popover.Root open={isOpen} onOpenChange={setOpen}>
      <Popover.Trigger asChild>
        <Button icon={List} aria-label="List the provider’s models" disabled={!settings} />
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content
          className="model-picker floating"
          aria-label="The provider’s models"
          align="end"
          sideOffset={4}
          collisionPadding={8}
        >
          {settings && <Models settings={settings} onPick={pick} />}
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}
