// This file stays light, so that a workspace with no `dotdeck.toml` loads no TOML parser.
import type { Diagnostic } from '../../../shared/diagnostics.ts';
import { sortDiagnostics } from '../../protocol/merge.ts';
import type { Resolution } from '../../protocol/resolve.ts';

/**
 * `diagnostics` are all the findings, the tools' included. The result has the accepted ones marked, and gains the
 * problems of `dotdeck.toml`, among them each acceptance that matches nothing.
 */
export async function withAccepted(diagnostics: readonly Diagnostic[], resolution: Resolution): Promise<Diagnostic[]> {
  if (!resolution.scan.teamSettings) return [...diagnostics];
  const { markAccepted, findUnmatched } = await import('./match.ts');
  const marked = markAccepted(diagnostics, resolution);
  return sortDiagnostics([...marked.diagnostics, ...(await findUnmatched(marked.unmatched, diagnostics, resolution))]);
}
