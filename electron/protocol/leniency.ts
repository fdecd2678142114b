// Many repositories keep other things under the names of rules, commands and hooks, so no fault there is an error.
import type { Diagnostic } from '../../shared/diagnostics.ts';
import type { Kind } from '../../shared/kinds.ts';

const LENIENT_KINDS: readonly Kind[] = ['rule', 'command', 'hook'];
/** A link that leads where it may not is an error for every kind. */
const CONFINEMENT: readonly Diagnostic['code'][] = ['path_escape', 'credentials_link'];

/** A diagnostic that stays as it is keeps its identity, by which a rescan finds it. */
export function withSeverityOf(kind: Kind, diagnostics: Diagnostic[]): Diagnostic[] {
  if (!LENIENT_KINDS.includes(kind)) return diagnostics;
  return diagnostics.map((each) =>
    each.severity === 'error' && !CONFINEMENT.includes(each.code) ? { ...each, severity: 'warning' } : each,
  );
}
