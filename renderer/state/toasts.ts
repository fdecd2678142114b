import type { ReactNode } from 'react';
import { create } from 'zustand';

const MAX_TOASTS = 4;

/** Something that went well, and what can be done next. */
export interface Success {
  message: string;
  actions?: ReactNode;
}

export const useToasts = create<{ errors: string[]; success: Success | null }>(() => ({
  errors: [],
  success: null,
}));

/** It tells of a failure, so it stays until it is dismissed or pushed out. */
export function showError(message: string): void {
  dismissError(message);
  useToasts.setState(({ errors }) => ({ errors: [...errors, message].slice(-MAX_TOASTS) }));
}

export function dismissError(message: string): void {
  useToasts.setState(({ errors }) => ({ errors: errors.filter((other) => other !== message) }));
}

/** Only the latest is shown. */
export function showSuccess(success: Success | null): void {
  useToasts.setState({ success });
}

export function withdrawSuccess(success: Success): void {
  if (useToasts.getState().success === success) showSuccess(null);
}
