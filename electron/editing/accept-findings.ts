// These plans write accepted findings into a workspace's `dotdeck.toml`, and take them out again.
import path from 'node:path';
import { canBeAccepted } from '../../shared/accepted.ts';
import { count } from '../../shared/count.ts';
import type { Diagnostic } from '../../shared/diagnostics.ts';
import { DotdeckError } from '../../shared/errors.ts';
import { TEAM_SETTINGS_NAME } from '../../shared/vocabulary.ts';
import { toPlainText, withLineEndingsOf } from '../formats/line-endings.ts';
import { isInside } from '../fs/confinement.ts';
import { realPathOf } from '../fs/follow-links.ts';
import { withAcceptances, withoutAcceptances } from '../inspection/accepted/edit.ts';
import { type Acceptance, readAcceptedFile } from '../inspection/accepted/file.ts';
import {
  describeUnmatched,
  findingsOfRepository,
  findUnmatched,
  keyOfAcceptance,
  keyOfFinding,
} from '../inspection/accepted/match.ts';
import type { Resolution } from '../protocol/resolve.ts';
import { type FilePosition, isAt } from './fixes/plan-fixes.ts';
import type { Plan } from './plan/plan.ts';
import { PlanBuilder } from './plan/plan-builder.ts';
import { agentsFolderOf, scopeOf } from './plan/scope.ts';

/** A file that does not parse is refused, since an edit could lose what it holds. */
function openSettings(resolution: Resolution) {
  const file = path.join(agentsFolderOf(resolution, 'workspace'), TEAM_SETTINGS_NAME);
  const builder = new PlanBuilder(scopeOf(resolution, ['workspace']));
  if (builder.isLink(file))
    throw new DotdeckError('path_escape', `${file} is a link. Replace it with the file itself.`);
  const saved = builder.readText(file) ?? '';
  const { acceptances, problems } = readAcceptedFile(saved, file);
  const refusalFor = ({ source, message }: Diagnostic) =>
    new DotdeckError('parse_error', `${file} is left as it is. Line ${source.line}: ${message}`);
  const error = problems.find(({ severity }) => severity === 'error');
  if (error) throw refusalFor(error);

  /** The edit is read again, and must leave this many acceptances. */
  function toPlan(title: string, text: string, expected: number): Plan {
    if (readAcceptedFile(text, file).acceptances.length !== expected)
      throw problems[0]
        ? refusalFor(problems[0])
        : new DotdeckError('refused', `Make this change in ${file} yourself.`);
    builder.writeText(file, withLineEndingsOf(saved, text));
    return builder.toPlan(title, { savesSecrets: false });
  }
  return { text: toPlainText(saved), acceptances, toPlan };
}

/** A file that is reached through a link is named by its own path, which stays when the link goes. */
function nameOf(file: string, workspace: string): string {
  const real = realPathOf(file);
  const own = real && isInside(real, workspace) ? real : file;
  return path.relative(workspace, own).split(path.sep).join('/') || '.';
}

/** The findings are given as they are shown, so a fault that Dotdeck and a tool share is one. */
export async function planAcceptance(
  resolution: Resolution,
  findings: readonly Diagnostic[],
  written: string,
): Promise<Plan> {
  const reason = written.replace(/\s+/g, ' ').trim();
  if (!reason) throw new DotdeckError('invalid_value', 'Give a reason, which the team will see.');
  if (!findings.every(canBeAccepted))
    throw new DotdeckError('refused', "Only a warning or a note in the workspace's own files can be accepted.");
  const { text, acceptances, toPlan } = openSettings(resolution);
  const wanted = new Map(findings.map((finding) => [keyOfFinding(finding), finding]));
  for (const each of acceptances) wanted.delete(keyOfAcceptance(each, resolution));
  const everywhere = await findingsOfRepository(resolution);
  const shared = everywhere ? new Set(everywhere.map(keyOfFinding)) : wanted;
  const workspace = resolution.config.workspace ?? '';
  const added = [...wanted].map(([key, { code, source }]) => {
    return { code, path: nameOf(source.path, workspace), reason, isLocal: !shared.has(key) };
  });
  const after = added.length > 0 ? withAcceptances(text, added) : text;
  const plan = toPlan(`Accept ${count(findings.length, 'finding')}`, after, acceptances.length + added.length);
  const notes = ['Each line accepts every finding of its code in that file, later ones too.'];
  if (added.some(({ isLocal }) => isLocal))
    notes.push(
      'The repository alone does not have what is under accepted_locally. It comes with your home, your personal files or the start folder, so a check that misses it still passes.',
    );
  return { ...plan, notes: added.length > 0 ? notes : [] };
}

function planRemoval(resolution: Resolution, isRemoved: (each: Acceptance) => boolean, title: string): Plan {
  const { text, acceptances, toPlan } = openSettings(resolution);
  const removed = acceptances.filter(isRemoved);
  if (removed.length === 0) throw new DotdeckError('stale', 'That acceptance is no longer there. Look again.');
  return toPlan(title, withoutAcceptances(text, removed), acceptances.length - removed.length);
}

export function planStopAccepting(resolution: Resolution, findings: readonly Diagnostic[]): Plan {
  const keys = new Set(findings.map(keyOfFinding));
  const title = `Stop accepting ${count(findings.length, 'finding')}`;
  return planRemoval(resolution, (each) => keys.has(keyOfAcceptance(each, resolution)), title);
}

/** This is the quick fix of `unmatched_acceptance`, whose message names the acceptance at its place. */
export function planRemoveUnmatched(resolution: Resolution, problems: readonly Diagnostic[]): Plan {
  const isNamed = (each: Acceptance) =>
    problems.some(({ source, message }) => source.line === each.line && message === describeUnmatched(each));
  return planRemoval(resolution, isNamed, `Remove ${count(problems.length, 'acceptance')}`);
}

/** The positions lie in `dotdeck.toml`, where `check` has listed a fix. */
export async function planRemoveAt(resolution: Resolution, positions: readonly FilePosition[]): Promise<Plan> {
  const unmatched = await findUnmatched(openSettings(resolution).acceptances, [], resolution);
  const problems = positions.flatMap((position) => {
    const found = unmatched.filter((each) => isAt(each, position));
    if (found.length > 0) return found;
    throw new DotdeckError('not_found', `There is no fix at ${position.written}.`);
  });
  return planRemoveUnmatched(resolution, [...new Set(problems)]);
}
