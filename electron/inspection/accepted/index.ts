// This file stays light, so that a workspace with no `dotdeck.toml` loads no TOML parser.
import type { Diagnostic } from '../../../shared/diagnostics.ts';
import { sortDiagnostics } from '../../protocol/merge.ts';
import type { Resolution } from '../../protocol/resolve.ts';

/**
 * `diagnostics` are all the findings, the tools' included. The result has the accepted ones marked, and gains the
 * problems of `dotdeck.toml`, among them each acceptance that matches nothing. A package may have such a file too.
 */
export async function withAccepted(
  diagnostics: readonly Diagnostic[],
  resolution: Resolution,
  ofPackages: readonly Resolution[] = [],
): Promise<Diagnostic[]> {
  let result = [...diagnostics];
  for (const each of [resolution, ...ofPackages].filter(({ scan }) => scan.teamSettings)) {
    const { markAccepted, findUnmatched } = await import('./match.ts');
    const marked = markAccepted(result, each, { isPackage: each !== resolution });
    result = sortDiagnostics([...marked.diagnostics, ...(await findUnmatched(marked.unmatched, diagnostics, each))]);
  }
  return result;
}

export async function withoutAccepted(diagnostics: Diagnostic[], resolution: Resolution): Promise<Diagnostic[]> {
  if (!resolution.scan.teamSettings) return diagnostics;
  const reasons = (await import('./match.ts')).matchAccepted(diagnostics, resolution).reasons;
  return diagnostics.filter((each) => !reasons.get(each));
}
