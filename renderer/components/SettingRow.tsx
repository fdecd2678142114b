import { Switch } from 'radix-ui';
import { type ReactNode, useId } from 'react';
import { Select } from './Inputs.tsx';
import './SettingRow.css';

export interface SettingField {
  label: string;
  help: string;
  control: 'switch' | 'text' | 'variable' | 'folders' | 'choice' | 'preset';
  placeholder?: string;
  /** Each value has a label. The empty value leaves the setting out of the file. */
  choices?: Record<string, string>;
}

/** A control holds exactly what the user typed or switched. */
export type ControlValue = string | boolean;

interface SettingRowProps {
  field: SettingField;
  value: ControlValue;
  error: string | undefined;
  onChange: (value: ControlValue) => void;
  /** The action is a button beside the control. */
  action?: ReactNode;
}

function Control({ field, value, error, onChange, id }: SettingRowProps & { id: string }) {
  const common = { id, 'aria-describedby': `${id}-help`, 'aria-invalid': Boolean(error) };
  if (typeof value === 'boolean') {
    return (
      <Switch.Root {...common} className="switch" checked={value} onCheckedChange={onChange}>
        <Switch.Thumb />
      </Switch.Root>
    );
  }
  if (field.choices) {
    const options = Object.entries(field.choices).map(([choice, label]) => ({ value: choice, label }));
    // The file may hold a value that is not on offer; it must still show as it is.
    if (!Object.hasOwn(field.choices, value)) options.push({ value, label: value });
    return <Select {...common} options={options} value={value} onChange={onChange} />;
  }
  const Input = field.control === 'folders' ? 'textarea' : 'input';
  return (
    <Input
      {...common}
      className="input code"
      spellCheck={false}
      placeholder={field.placeholder}
      value={value}
      onChange={(event) => onChange(event.target.value)}
    />
  );
}

export function SettingRow(props: SettingRowProps) {
  const id = useId();
  const { field, error, action } = props;
  return (
    <div className="setting-row">
      <div>
        <label htmlFor={id}>{field.label}</label>
        <p id={`${id}-help`} className="toned" data-tone={error ? 'error' : 'neutral'} aria-live="polite">
          {error ?? field.help}
        </p>
      </div>
      {action ? (
        <div className="inline">
          <Control {...props} id={id} />
          {action}
        </div>
      ) : (
        <Control {...props} id={id} />
      )}
    </div>
  );
}
