import { ChevronDown, Search } from 'lucide-react';
import type { ComponentProps } from 'react';
import './Inputs.css';

export interface Option<Value extends string = string> {
  value: Value;
  label: string;
  /** The options of a group are listed under this heading. */
  group?: string;
}

interface SelectProps<Value extends string> extends Omit<ComponentProps<'select'>, 'onChange'> {
  value: Value;
  options: readonly Option<Value>[];
  onChange: (value: Value) => void;
}

export function Select<Value extends string>({ options, onChange, ...rest }: SelectProps<Value>) {
  return (
    <span className="select">
      <select className="input truncate" onChange={(event) => onChange(event.target.value as Value)} {...rest}>
        {[...Map.groupBy(options, ({ group }) => group)].map(([group, members]) => {
          const items = members.map(({ value, label }) => (
            <option key={value} value={value}>
              {label}
            </option>
          ));
          return group ? (
            <optgroup key={group} label={group}>
              {items}
            </optgroup>
          ) : (
            items
          );
        })}
      </select>
      <ChevronDown />
    </span>
  );
}

export function SearchInput({
  label,
  value,
  onChange,
}: {
  label: string;
  value: string;
  onChange: (value: string) => void;
}) {
  return (
    <span className="search">
      <Search />
      <input
        className="input"
        type="search"
        aria-label={label}
        placeholder={`${label}…`}
        spellCheck={false}
        value={value}
        onChange={(event) => onChange(event.target.value)}
      />
    </span>
  );
}
