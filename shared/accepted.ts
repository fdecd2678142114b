import type { Diagnostic } from './diagnostics.ts';
import { type DiagnosticCode, TEAM_SETTINGS_NAME } from './vocabulary.ts';

/** These codes say that the check itself is incomplete, which must never pass for a clean result. */
export const NEVER_ACCEPTED: readonly DiagnosticCode[] = ['tools_not_checked', 'watch_failed', 'unmatched_acceptance'];

/** A workspace's file is a stranger's text. It quiets no error, nothing of the user's own, and nothing about itself. */
export function canBeAccepted({ severity, code, source }: Diagnostic): boolean {
  return (
    severity !== 'error' &&
    source.layer === 'workspace' &&
    !NEVER_ACCEPTED.includes(code) &&
    source.path.split(/[/\\]/).at(-1) !== TEAM_SETTINGS_NAME
  );
}
