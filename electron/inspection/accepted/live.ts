// The window's feed cannot wait, so what takes time here comes by a later change. This file is loaded at launch.
import type { Diagnostic } from '../../../shared/diagnostics.ts';
import { losesWholeFile } from '../../../shared/vocabulary.ts';
import { sortDiagnostics } from '../../protocol/merge.ts';
import { warnOfFailure } from '../../protocol/resolution-source.ts';
import type { Resolution } from '../../protocol/resolve.ts';
import type { Acceptance } from './file.ts';

export class LiveAccepted {
  readonly #onChange: () => void;
  #match: typeof import('./match.ts') | undefined;
  /** The repository is checked again only when other acceptances go unmatched, or other files unread. */
  #verdict: { question: string; problems: Diagnostic[] } | undefined;
  #isChecking = false;

  constructor(onChange: () => void) {
    this.#onChange = onChange;
  }

  /** After this, `sortOut` can tell at once which of the resolution's findings are accepted. */
  async prepare(resolution: Resolution | undefined): Promise<void> {
    if (resolution?.scan.teamSettings) this.#match ??= await import('./match.ts');
  }

  /** Until the tools' problems are among the findings, no acceptance is said to match nothing. */
  sortOut(
    findings: Diagnostic[],
    resolution: Resolution,
    hasTools: boolean,
  ): { diagnostics: Diagnostic[]; accepted: Diagnostic[] } {
    const isWanted = resolution.scan.teamSettings !== undefined;
    if (isWanted && !this.#match) this.prepare(resolution).then(this.#onChange).catch(warnOfFailure);
    if (!isWanted || !this.#match) return { diagnostics: findings, accepted: [] };
    const { diagnostics: marked, unmatched } = this.#match.markAccepted(findings, resolution);
    const problems = hasTools ? this.#problemsOf(unmatched, findings, resolution) : [];
    return {
      diagnostics: sortDiagnostics([...marked.filter(({ accepted }) => !accepted), ...problems]),
      accepted: marked.filter(({ accepted }) => accepted),
    };
  }

  #problemsOf(unmatched: Acceptance[], findings: Diagnostic[], resolution: Resolution): Diagnostic[] {
    const question = JSON.stringify([unmatched, findings.filter(losesWholeFile).length]);
    if (this.#verdict?.question === question) return this.#verdict.problems;
    this.#verdict = undefined;
    if (unmatched.length === 0 || this.#isChecking) return [];
    this.#isChecking = true;
    this.#match
      ?.findUnmatched(unmatched, findings, resolution)
      .catch((error) => {
        warnOfFailure(error);
        return [];
      })
      .then((problems) => {
        [this.#verdict, this.#isChecking] = [{ question, problems }, false];
        this.#onChange();
      })
      .catch(warnOfFailure);
    return [];
  }
}
