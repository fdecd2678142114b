// `check` gathers the findings, marks the accepted ones, and prints them in the format that was asked for.
import { joinSameFaults, shownSeverity } from '../../shared/problem-groups.ts';
import { ConfigError } from '../config/config.ts';
import { isInside } from '../fs/confinement.ts';
import { withAccepted } from '../inspection/accepted/index.ts';
import { NotingDisk } from '../inspection/content/noting-disk.ts';
import { type Findings, findingsOf } from '../inspection/findings.ts';
import { maskDiagnostic } from '../protocol/manifest.ts';
import { type Report, reportOf } from './check-report.ts';
import { printText } from './check-text.ts';
import { resolveFor } from './common-options.ts';
import type { FixOptions } from './fix.ts';
import { inspectOptionsFor } from './other-tools.ts';
import { printJson } from './terminal.ts';

export interface CheckOptions extends FixOptions {
  fix?: boolean;
  /** The value is true where the reason was left out. */
  accept?: string | true;
  scope: 'all' | 'workspace';
  failOn: 'error' | 'warning';
  format?: keyof typeof FORMATS;
  verbose?: boolean;
}

const FORMATS = {
  text: printText,
  github: async (report: Report) => (await import('./check-github.ts')).printAnnotations(report),
  sarif: async (report: Report) => (await import('./check-sarif.ts')).printSarif(report),
};

/** Each of these options needs the user's own files, for this reason. */
const NEEDS_HOME: [keyof CheckOptions, string][] = [
  ['config', '--config names a configuration'],
  ['profile', '--profile names a part of your configuration'],
  ['preset', '--preset changes your configuration'],
  ['global', '--global is for your own files'],
  ['fix', 'A fix, also with --dry-run, depends on your own files'],
];

function checkCall(options: CheckOptions): void {
  if (options.only && !options.fix && options.accept === undefined)
    throw new ConfigError('--only chooses a fix, or what to accept. Add --fix or --accept, or --dry-run to see a fix.');
  if (options.json && options.format) throw new ConfigError('--json and --format each choose a format. Leave one out.');
  const [, why] = (options.scope === 'workspace' && NEEDS_HOME.find(([name]) => options[name])) || [];
  if (why) throw new ConfigError(`${why}, and --scope workspace reads the repository alone. Leave one out.`);
}

async function gather(options: CheckOptions): Promise<Findings> {
  if (options.scope === 'workspace') {
    const { repositoryAlone } = await import('../inspection/repository-alone.ts');
    const { findingsAlone } = await import('../inspection/findings-alone.ts');
    const { workspace, trustedRoot: trustedRoots } = options;
    return findingsAlone(repositoryAlone(workspace ?? '.', { isExact: workspace !== undefined, trustedRoots }));
  }
  // A diff must not get into what a program reads.
  const json = options.json || (options.format ?? 'text') !== 'text';
  const resolution = await (options.fix
    ? (await import('./fix.ts')).fix({ ...options, json })
    : resolveFor(options, new NotingDisk()));
  return findingsOf(resolution, inspectOptionsFor(resolution.config, options));
}

export async function check(given: CheckOptions): Promise<number> {
  const options = given.dryRun && given.accept === undefined ? { ...given, fix: true } : given;
  checkCall(options);
  const findings = await gather(options);
  const marked = await withAccepted(findings.diagnostics, findings.resolution, findings.accepting);
  const { isAlone, workspace } = findings.resolution.config;
  const isNarrowed = isAlone && workspace && options.workspace !== undefined;
  const wanted = isNarrowed ? marked.filter(({ source }) => isInside(source.path, workspace)) : marked;
  if (options.accept !== undefined) {
    await (await import('./accept.ts')).accept(wanted, findings.resolution, options);
    return check({ ...options, accept: undefined, only: undefined, dryRun: false });
  }
  const diagnostics = wanted.map(maskDiagnostic);
  const open = diagnostics.filter(({ accepted }) => !accepted);
  if (options.json) printJson(options.verbose ? diagnostics : open);
  else await FORMATS[options.format ?? 'text'](reportOf({ ...findings, diagnostics }, options));
  if (!isAlone && !options.json && !options.format && open.some(({ code }) => code === 'io_error'))
    await (await import('./skills-missing.ts')).noteMissingSkills(findings.resolution, 'workspace', options);
  return joinSameFaults(open).some((each) => ['error', options.failOn].includes(shownSeverity(each))) ? 1 : 0;
}
