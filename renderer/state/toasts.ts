import type { ReactNode } from 'react';
import { create } from 'zustand';

const MAX_TOASTS = 4;

/** A success toast says what went well, and offers what can be done next. */
export interface Success {
  message: string;
  actions?: ReactNode;
}

export const useToasts = create<{ errors: string[]; success: Success | null }>(() => ({
  errors: [],
  success: null,
}));

/** An error stays until it is dismissed, or pushed out by later ones. */
export function showError(message: string): void {
  dismissError(message);
  useToasts.setState(({ errors }) => ({ errors: [...errors, message].slice(-MAX_TOASTS) }));
}

export function dismissError(message: string): void {
  useToasts.setState(({ errors }) => ({ errors: errors.filter((other) => other !== message) }));
}

/** Only the latest success is shown. */
export function showSuccess(success: Success | null): void {
  useToasts.setState({ success });
}

export function withdrawSuccess(success: Success): void {
  if (useToasts.getState().success === success) showSuccess(null);
}
