// This file decides which findings an acceptance quiets, and when one is no longer needed.
import path from 'node:path';
import { canBeAccepted } from '../../../shared/accepted.ts';
import type { Diagnostic } from '../../../shared/diagnostics.ts';
import { DotdeckError } from '../../../shared/errors.ts';
import { sameFaultsIn } from '../../../shared/problem-groups.ts';
import { losesWholeFile } from '../../../shared/vocabulary.ts';
import { diagnostic, quote } from '../../base/diagnostics.ts';
import { realPathOf } from '../../fs/follow-links.ts';
import type { TeamSettingsFile } from '../../protocol/discovery/explorer.ts';
import type { Resolution } from '../../protocol/resolve.ts';
import { type Acceptance, type AcceptedFile, readAcceptedFile } from './file.ts';

let lastRead: (TeamSettingsFile & { found: AcceptedFile }) | undefined;

/** The window asks at every change of a workspace, and the file is seldom the one that changed. */
function acceptedFileOf({ scan: { teamSettings: file } }: Resolution): AcceptedFile {
  if (!file || file.problem) return { acceptances: [], problems: file?.problem ? [file.problem] : [] };
  if (lastRead?.text !== file.text || lastRead.path !== file.path)
    lastRead = { ...file, found: readAcceptedFile(file.text, file.path) };
  return lastRead.found;
}

/** A file is the same by whichever link a tool or a person reaches it. */
const keyAt = (code: string, file: string) => `${code} ${realPathOf(file) ?? file}`;

export const keyOfFinding = ({ code, source }: Diagnostic) => keyAt(code, source.path);

export const keyOfAcceptance = ({ code, path: name }: Acceptance, { config }: Resolution) =>
  keyAt(code, path.resolve(config.workspace ?? '', name));

export function matchAccepted(diagnostics: readonly Diagnostic[], resolution: Resolution, { isPackage = false } = {}) {
  const { problems, ...file } = acceptedFileOf(resolution);
  // In a check of the whole repository, a package speaks only for its own folder.
  const acceptances = file.acceptances.filter((each) => !isPackage || each.path.split('/')[0] !== '..');
  const byKey = Map.groupBy(acceptances, (each) => keyOfAcceptance(each, resolution));
  const codes = new Set(acceptances.map(({ code }) => code));
  const unmatched = new Set(acceptances);
  const reasons = new Map<Diagnostic, string | undefined>();
  for (const finding of diagnostics.filter((each) => codes.has(each.code) && canBeAccepted(each))) {
    const matching = byKey.get(keyOfFinding(finding)) ?? [];
    for (const each of matching) unmatched.delete(each);
    reasons.set(finding, matching[0]?.reason);
  }
  // What is shown as one problem is accepted as one, under the code that is shown.
  for (const { own, ofTools, isShownAsOwn } of sameFaultsIn(diagnostics)) {
    if (isShownAsOwn) for (const each of ofTools.filter(canBeAccepted)) reasons.set(each, reasons.get(own));
    else if (canBeAccepted(own) && ofTools.every((each) => reasons.get(each)))
      reasons.set(own, reasons.get(own) ?? reasons.get(ofTools[0] ?? own));
  }
  return { reasons, problems, unmatched: [...unmatched] };
}

/** The result has the accepted ones marked, and the problems of `dotdeck.toml` added. */
export function markAccepted(
  diagnostics: readonly Diagnostic[],
  resolution: Resolution,
  options?: { isPackage: boolean },
): { diagnostics: Diagnostic[]; unmatched: Acceptance[] } {
  const { reasons, problems, unmatched } = matchAccepted(diagnostics, resolution, options);
  const marked = diagnostics.map((each) => (reasons.get(each) ? { ...each, accepted: reasons.get(each) } : each));
  return { diagnostics: [...marked, ...problems], unmatched };
}

const isIncomplete = (findings: readonly Diagnostic[]) => findings.some(({ code }) => code === 'tools_not_checked');

/** Every machine has these findings. The result is undefined where they cannot be told, as in a folder that holds the home. */
export async function findingsOfRepository({ config }: Resolution): Promise<Diagnostic[] | undefined> {
  const [{ repositoryAlone }, { findingsAlone }] = await Promise.all([
    import('../repository-alone.ts'),
    import('../findings-alone.ts'),
  ]);
  try {
    const { diagnostics } = await findingsAlone(
      repositoryAlone(config.workspace ?? config.userHome, { isExact: true }),
    );
    return isIncomplete(diagnostics) ? undefined : diagnostics;
  } catch (error) {
    if (error instanceof DotdeckError) return undefined;
    throw error;
  }
}

export function describeUnmatched({ code, path: name, isLocal }: Acceptance): string {
  return isLocal
    ? `${quote(name)} has no ${quote(code)} finding here. It was accepted for someone's own set-up, which may still have it.`
    : `${quote(name)} no longer has the ${quote(code)} finding that is accepted here. Remove the line.`;
}

/**
 * `unmatched` matched nothing on this machine. Only what the repository alone does not have either is reported, so that
 * nobody is told to remove what the gate needs.
 */
export async function findUnmatched(
  unmatched: readonly Acceptance[],
  here: readonly Diagnostic[],
  resolution: Resolution,
): Promise<Diagnostic[]> {
  const file = resolution.scan.teamSettings?.path;
  if (!file || unmatched.length === 0 || isIncomplete(here)) return [];
  const findings = resolution.config.isAlone ? here : await findingsOfRepository(resolution);
  if (!findings) return [];
  const found = new Set(findings.map(keyOfFinding));
  // A file that cannot be read may have its finding again once it can.
  const unread = new Set(findings.filter(losesWholeFile).map(({ source }) => keyAt('', source.path)));
  const isUnread = (name: string) => unread.has(keyAt('', path.resolve(resolution.config.workspace ?? '', name)));
  return unmatched.flatMap((acceptance) => {
    const { path: name, isLocal, line, column } = acceptance;
    if (found.has(keyOfAcceptance(acceptance, resolution)) || isUnread(name)) return [];
    // The repository alone is known not to have a local one.
    if (isLocal && resolution.config.isAlone) return [];
    const source = { layer: 'workspace', path: file, line, column } as const;
    const problem = diagnostic(
      isLocal ? 'info' : 'warning',
      'unmatched_acceptance',
      describeUnmatched(acceptance),
      source,
    );
    return { ...problem, fix: 'Remove the acceptance' };
  });
}
