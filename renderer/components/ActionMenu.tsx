import { Ellipsis, type LucideIcon } from 'lucide-react';
import { DropdownMenu } from 'radix-ui';
import { useRef } from 'react';
import { Button } from './Button.tsx';
import './Menu.css';
import './ActionMenu.css';

export interface MenuAction {
  label: string;
  icon?: LucideIcon;
  /** An item with nothing to run is disabled. */
  run: (() => void) | undefined;
}

interface ActionMenuProps {
  actions: readonly MenuAction[];
  variant?: 'quiet';
  label?: string;
}

export function ActionMenu({ actions, variant, label = 'More actions' }: ActionMenuProps) {
  const chosen = useRef<MenuAction['run']>(undefined);

  // The action runs only once the focus is back on the menu's button, so that a dialog returns it there too.
  function runChosen() {
    if (chosen.current) queueMicrotask(chosen.current);
    chosen.current = undefined;
  }

  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild>
        <Button variant={variant} icon={Ellipsis} aria-label={label} />
      </DropdownMenu.Trigger>
      <DropdownMenu.Content
        className="action-menu floating"
        align="end"
        sideOffset={4}
        loop
        onCloseAutoFocus={runChosen}
      >
        {actions.map(({ label, icon: Icon, run }) => (
          <DropdownMenu.Item
            key={label}
            className="menu-item"
            disabled={!run}
            onSelect={() => {
              chosen.current = run;
            }}
          >
            {Icon && <Icon />}
            {label}
          </DropdownMenu.Item>
        ))}
      </DropdownMenu.Content>
    </DropdownMenu.Root>
  );
}
