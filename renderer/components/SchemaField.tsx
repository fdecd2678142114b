import { useId } from 'react';
import { revealInvisible } from '../../shared/invisible.ts';
import { tryParseJson } from '../../shared/json.ts';
import { type Choice, type InputField, toText } from '../../shared/schema-form.ts';
import { formatValue } from '../text/format.ts';
import { Select } from './Inputs.tsx';
import './SchemaField.css';

interface SchemaFieldProps {
  field: InputField;
  text: string;
  error: string | undefined;
  /** A question is worded for the person who answers it, whereas a tool's form shows names and types. */
  isQuestion?: boolean;
  onChange: (text: string) => void;
}

function Checkboxes({ choices, text, onChange }: { choices: Choice[] } & Pick<SchemaFieldProps, 'text' | 'onChange'>) {
  const checked: unknown[] = [tryParseJson(text) ?? []].flat();
  const toggle = (toggled: unknown) =>
    onChange(
      JSON.stringify(choices.map(({ value }) => value).filter((each) => checked.includes(each) !== (each === toggled))),
    );
  return choices.map(({ value, label }) => (
    <label key={formatValue(value)} className="inline">
      <input type="checkbox" checked={checked.includes(value)} onChange={() => toggle(value)} />
      {revealInvisible(label)}
    </label>
  ));
}

export function SchemaField({ field, text, error, isQuestion = false, onChange }: SchemaFieldProps) {
  const id = useId();
  const { name, title, type, isRequired, choices, initial, description } = field;
  const common = { id, value: text, 'aria-describedby': `${id}-help`, 'aria-invalid': Boolean(error) };
  const Input = type === 'number' || type === 'integer' || (isQuestion && type === 'string') ? 'input' : 'textarea';
  const wordFor = ({ value, label }: Choice) =>
    isQuestion && typeof value === 'boolean' ? (value ? 'Yes' : 'No') : revealInvisible(label);
  const placeholder = formatValue(initial ?? '');
  const unset = isQuestion && initial !== undefined ? [] : [placeholder ? `Default (${placeholder})` : 'Not set'];
  return (
    <div className="schema-field">
      <div className="inline">
        <label id={`${id}-label`} htmlFor={id} className={isQuestion ? undefined : 'code'}>
          {revealInvisible((isQuestion && title) || name)}
        </label>
        <span className="number">{[!isQuestion && type, isRequired && 'required'].filter(Boolean).join(', ')}</span>
      </div>
      {choices && type === 'array' ? (
        <fieldset className="inline wrap" aria-labelledby={`${id}-label`} aria-describedby={`${id}-help`}>
          <Checkboxes choices={choices} text={text} onChange={onChange} />
        </fieldset>
      ) : choices ? (
        <Select
          {...common}
          options={[
            ...(choices.some(({ value }) => value === '') ? [] : unset.map((label) => ({ value: '', label }))),
            ...choices.map((choice) => ({ value: toText(field, choice.value), label: wordFor(choice) })),
          ]}
          onChange={onChange}
        />
      ) : (
        <Input
          {...common}
          className={isQuestion ? 'input' : 'input code'}
          spellCheck={false}
          placeholder={placeholder}
          onChange={(event) => onChange(event.target.value)}
        />
      )}
      <p id={`${id}-help`} className="toned" data-tone={error ? 'error' : 'neutral'} aria-live="polite">
        {error ?? revealInvisible(description)}
      </p>
    </div>
  );
}
