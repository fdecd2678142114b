// The readers report faults alike for every kind. For a lenient kind, this file turns their errors into warnings.
import type { Diagnostic } from '../../shared/diagnostics.ts';
import { isLenientKind, type Kind } from '../../shared/kinds.ts';

/** A link that leads where it may not is an error for every kind. */
const CONFINEMENT: readonly Diagnostic['code'][] = ['path_escape', 'credentials_link'];

/** A diagnostic that stays as it is keeps its identity, by which a rescan finds it. */
export function withSeverityOf(kind: Kind, diagnostics: Diagnostic[]): Diagnostic[] {
  if (!isLenientKind(kind)) return diagnostics;
  return diagnostics.map((each) =>
    each.severity === 'error' && !CONFINEMENT.includes(each.code) ? { ...each, severity: 'warning' } : each,
  );
}
