// `check --accept` writes the findings that it is given into `dotdeck.toml`.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { canBeAccepted } from '../../shared/accepted.ts';
import type { Diagnostic } from '../../shared/diagnostics.ts';
import { DotdeckError } from '../../shared/errors.ts';
import { joinSameFaults, shownSeverity } from '../../shared/problem-groups.ts';
import { DIAGNOSTIC_CODES } from '../../shared/vocabulary.ts';
import { ConfigError } from '../config/config.ts';
import { planAcceptance } from '../editing/accept-findings.ts';
import { realPathOf } from '../fs/follow-links.ts';
import { expandPath, userHomeOf } from '../fs/paths.ts';
import type { Resolution } from '../protocol/resolve.ts';
import { shownRootOf } from './check-report.ts';
import { editing, type PlanOptions, showAndApply } from './plan.ts';
import { note, oneLine } from './terminal.ts';

interface AcceptOptions extends PlanOptions {
  accept?: string | true;
  only?: string[];
  format?: string;
}

/** `check` prints paths from the repository's root or from the home, and a shell completes them from the current folder. */
function matcherOf(written: string, bases: readonly string[]): (finding: Diagnostic) => boolean {
  if (Object.hasOwn(DIAGNOSTIC_CODES, written)) return ({ code }) => code === written;
  const [, name = written, line, column] = /^(.+?)(?::(\d+)(?::(\d+))?)?:?$/.exec(written) ?? [];
  const candidates = bases.map((base) => path.resolve(expandPath(name, base, userHomeOf(process.env))));
  const file = realPathOf(candidates.find((each) => existsSync(each)) ?? candidates[0] ?? name);
  return ({ source }) =>
    (file ? realPathOf(source.path) === file : source.path === candidates[0]) &&
    (!line || source.line === Number(line)) &&
    (!column || source.column === Number(column));
}

function choose(findings: readonly Diagnostic[], only: readonly string[] | undefined, bases: string[]): Diagnostic[] {
  if (!only) return findings.filter((each) => canBeAccepted(each) && shownSeverity(each) === 'warning');
  return only.flatMap((written) => {
    const named = findings.filter(matcherOf(written, bases));
    if (named.some(canBeAccepted)) return named.filter(canBeAccepted);
    const why =
      named.length === 0
        ? 'names no finding. It takes a code, FILE or FILE:LINE, as "dotdeck check" prints them'
        : "names nothing that can be accepted. Only a warning or a note in the workspace's own files can be";
    throw new ConfigError(`--only ${oneLine(written)} ${why}.`);
  });
}

export async function accept(diagnostics: Diagnostic[], resolution: Resolution, options: AcceptOptions): Promise<void> {
  const reason = options.accept === true ? '' : options.accept?.trim();
  if (!reason)
    throw new ConfigError('--accept needs a reason, as in: dotdeck check --accept "A sample, not a real key"');
  const bases = [shownRootOf(resolution.config), process.cwd()];
  const chosen = new Set(choose(joinSameFaults(diagnostics), options.only, bases));
  const findings = [...chosen].filter(({ accepted }) => !accepted);
  if (findings.length === 0)
    return note(options.only ? 'That is accepted already.' : 'No warning is left that can be accepted.');
  const view = await editing.propose(await planAcceptance(resolution, findings, reason));
  if (view.createsFolder && !options.create && !options.dryRun)
    throw new DotdeckError(
      'needs_create',
      `Accepted findings are kept in ${view.createsFolder}, which does not exist. Add --create to make it.`,
    );
  // A diff must not get into what a program reads.
  if (!options.json && (options.format ?? 'text') === 'text')
    return showAndApply(
      view,
      options,
      view.createsFolder && !options.create ? 'pass --create in place of --dry-run' : undefined,
    );
  if (!options.dryRun) await editing.apply(view.id, { create: options.create });
  for (const text of view.notes) note(text);
}
