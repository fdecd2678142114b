import type { ReactNode } from 'react';
import './Field.css';

/** A field is a control under its label. */
export function Field({ label, children }: { label: string; children: ReactNode }) {
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: the child is the control.
    <label className="field">
      {label}
      {children}
    </label>
  );
}
