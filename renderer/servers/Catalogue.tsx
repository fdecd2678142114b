import type { ReactNode } from 'react';
import { create } from 'zustand';
import { revealInvisible } from '../../shared/invisible.ts';
import { SearchInput } from '../components/Inputs.tsx';
import { ListBox } from '../components/ListBox.tsx';
import { matcher } from '../text/search.ts';

interface Listed {
  name: string;
  description: string;
  uri?: string;
}

interface CatalogueProps<Row> {
  label: string;
  /** The key tells this server from every other. */
  serverKey: string;
  rows: readonly Row[];
  noteOf?: (index: number) => string | null;
  /** The footer stands under the list. */
  footer?: ReactNode;
  /** The children follow the selected row's name and description. */
  children: (row: Row) => ReactNode;
}

/** Each list keeps its search and selection, so that a tool's form is still the one shown after a look elsewhere. */
const useListStates = create<Record<string, { query: string; selected?: string }>>(() => ({}));

const identify = ({ uri, name }: Listed) => uri ?? name;

/** A catalogue lists a server's tools, resources or prompts, beside the one that is selected. */
export function Catalogue<Row extends Listed>({
  label,
  serverKey,
  rows,
  noteOf,
  footer,
  children,
}: CatalogueProps<Row>) {
  const key = `${serverKey} ${label}`;
  const { query, selected } = useListStates((lists) => lists[key]) ?? { query: '' };
  const setQuery = (text: string) => useListStates.setState({ [key]: { query: text, selected } });
  const setSelected = (name: string) => useListStates.setState({ [key]: { query, selected: name } });
  const matches = matcher(query);
  const found = rows.filter(({ name, description }) => matches(`${name} ${description}`));
  const active = found.find((row) => identify(row) === selected) ?? found[0];

  return (
    <div className="catalogue">
      <div className="catalogue-list">
        <SearchInput label={`Search ${label.toLowerCase()}`} value={query} onChange={setQuery} />
        {active && (
          <ListBox
            label={label}
            rows={found}
            rowHeight={48}
            rowClass="two-line-row"
            activeIndex={found.indexOf(active)}
            onActivate={(row) => setSelected(identify(row))}
          >
            {(row) => (
              <>
                <code className="truncate">{revealInvisible(row.name)}</code>
                <span className="number truncate">{noteOf?.(rows.indexOf(row)) ?? row.uri ?? row.description}</span>
              </>
            )}
          </ListBox>
        )}
        {footer}
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it. */}
      <div className="catalogue-detail" tabIndex={0}>
        {active ? (
          <>
            <div>
              <h3>{revealInvisible(active.name)}</h3>
              <p className="catalogue-description">{revealInvisible(active.description)}</p>
            </div>
            {children(active)}
          </>
        ) : (
          <p className="faint">Nothing matches.</p>
        )}
      </div>
    </div>
  );
}
