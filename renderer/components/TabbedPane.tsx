import { Tabs } from 'radix-ui';
import type { ReactNode } from 'react';
import { formatNumber } from '../text/format.ts';
import './TabbedPane.css';

export interface Tab {
  name: string;
  count?: number;
  /** The content is mounted only while its tab is shown. Null disables the tab. */
  content: ReactNode;
}

interface TabbedPaneProps {
  label: string;
  tabs: readonly Tab[];
  /** While the chosen tab is disabled, the first enabled one is shown. */
  chosen: string;
  onChoose: (name: string) => void;
  aside?: ReactNode;
  /** A new key starts the panels afresh. */
  contentKey?: string;
}

export function TabbedPane({ label, tabs, chosen, onChoose, aside, contentKey }: TabbedPaneProps) {
  const available = tabs.filter(({ content }) => content !== null).map(({ name }) => name);
  return (
    <Tabs.Root className="tabs" value={available.includes(chosen) ? chosen : available[0]} onValueChange={onChoose}>
      <div className="tab-bar">
        <Tabs.List aria-label={label}>
          {tabs.map(({ name, count, content }) => (
            <Tabs.Trigger key={name} value={name} disabled={content === null}>
              {name}
              {count ? <span className="number"> {formatNumber(count)}</span> : null}
            </Tabs.Trigger>
          ))}
        </Tabs.List>
        {aside}
      </div>
      {tabs.map(({ name, content }) => (
        <Tabs.Content key={`${name}:${contentKey}`} value={name}>
          {content}
        </Tabs.Content>
      ))}
    </Tabs.Root>
  );
}
