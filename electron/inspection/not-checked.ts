// This file stays light, since the loaders themselves may be what failed to load.
import type { Diagnostic, Source } from '../../shared/diagnostics.ts';
import { messageOf } from '../../shared/errors.ts';
import { diagnostic } from '../base/diagnostics.ts';

/** A failed inspection must neither pass for a clean one nor keep Dotdeck's own problems from being shown. */
export function notChecked(error: unknown, source: Source): Diagnostic {
  const message = `Dotdeck could not work out what other tools load here. ${messageOf(error)}`;
  return diagnostic('warning', 'tools_not_checked', message, source);
}
