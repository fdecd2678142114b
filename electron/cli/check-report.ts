// A report holds the findings as every format but JSON shows them, with paths that start at the repository's root.
import path from 'node:path';
import type { Diagnostic, Source } from '../../shared/diagnostics.ts';
import { groupProblems, joinSameFaults, shownSeverity } from '../../shared/problem-groups.ts';
import type { Config } from '../config/config.ts';
import { realFolder, rootOf } from '../config/find-workspace.ts';
import { isInside } from '../fs/confinement.ts';
import { relativeWithSlashes, userHomeOf, withSlashes } from '../fs/paths.ts';
import type { Findings } from '../inspection/findings.ts';
import type { CommonOptions } from './common-options.ts';

export interface Report {
  findings: Findings;
  options: CommonOptions & { global?: boolean; verbose?: boolean; failOn: 'error' | 'warning' };
  showPath(file: string): string;
  /** These findings are not accepted. The notes are among them, whether or not they are listed. */
  open: Diagnostic[];
  accepted: Diagnostic[];
  /** Each sentence names something that was not checked. */
  gaps: string[];
}

/** The paths that `check` prints start at this folder. */
export const shownRootOf = ({ workspace, userHome }: Config) =>
  workspace === null ? userHome : rootOf(workspace, userHomeOf(process.env));

function pathWriter(config: Config) {
  const root = shownRootOf(config);
  const homes = [config.userHome, (!config.isAlone && realFolder(config.userHome)) || config.userHome];
  // The innermost folder wins, since a repository often lies in the home.
  const folders = [root, ...homes].sort((a, b) => b.length - a.length);
  function showPath(file: string): string {
    const folder = folders.find((each) => isInside(file, each));
    if (folder === undefined) return withSlashes(file);
    const name = relativeWithSlashes(folder, file);
    if (folder !== root) return path.posix.join('~', name);
    return /^~(\/|$)/.test(name) ? `./${name}` : name || '.';
  }
  const literally = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  // A path in quotes is a file's own text, or a setting to be copied, and stays as it is.
  const named = new RegExp(
    String.raw`(?<=^|[\s(])(?:${folders.map(literally).join('|')})(?:[/\\][^\s,;]*|(?=[.,;:)]?(?:\s|$)))`,
    'g',
  );
  return { showPath, showText: (text: string) => text.replace(named, showPath) };
}

/** A clean result must not seem to cover a layer that nobody read. A protocol that is off has its own diagnostic. */
function describeLayersOff({ resolution: { scan, config } }: Findings): string[] {
  return scan.roots
    .filter(({ state }) => state === 'off' && config.protocol.enabled)
    .map(({ layer, path }) => `${path} was not checked, since ${layer}_enabled is false.`);
}

export function reportOf(findings: Findings, options: Report['options']): Report {
  const { showPath, showText } = pathWriter(findings.resolution.config);
  const showSource = <Place extends Source>(source: Place) => ({ ...source, path: showPath(source.path) });
  const shown = findings.diagnostics.map((each) => ({
    ...each,
    message: showText(each.message),
    source: showSource(each.source),
    related: each.related.map(showSource),
  }));
  return {
    findings,
    options,
    showPath,
    open: joinSameFaults(shown.filter(({ accepted }) => !accepted)),
    accepted: joinSameFaults(shown.filter(({ accepted }) => accepted)),
    gaps: [...describeLayersOff(findings), ...(findings.inspection?.examined.gaps ?? [])].map(showText),
  };
}

/** The worst come first, since GitHub shows only the first few. */
export function listedIn({ open, accepted, options }: Report): Diagnostic[] {
  const ranked = groupProblems(open).flatMap(({ places }) => places);
  return options.verbose ? [...ranked, ...accepted] : ranked.filter((each) => shownSeverity(each) !== 'info');
}
