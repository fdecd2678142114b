import { type ReactNode, useId } from 'react';

/** The Create dialog shows this for the kind that is chosen. */
export interface CreateForm {
  title: string;
  /** These follow the rows for the kind and the layer. */
  fields: ReactNode;
  /** A later step takes the place of every row. */
  step?: ReactNode;
  /** Escape must not throw away what the step holds. */
  isDirty?: boolean;
  footer: ReactNode;
  submit: () => void;
}

interface RowProps {
  label: string;
  hint?: string;
  children: (names: { id: string; 'aria-describedby'?: string }) => ReactNode;
}

export function Row({ label, hint, children }: RowProps) {
  const id = useId();
  return (
    <div className="create-row">
      <label htmlFor={id}>{label}</label>
      {children({ id, 'aria-describedby': hint && `${id}-hint` })}
      {hint && <p id={`${id}-hint`}>{hint}</p>}
    </div>
  );
}
