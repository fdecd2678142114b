import { count, listOf } from '../../shared/count.ts';
import { TOOL_NAMES } from '../../shared/loading.ts';
import { groupProblems } from '../../shared/problem-groups.ts';
import { ConfigError } from '../config/config.ts';
import type { Inspection } from '../inspection/inspect-tools.ts';
import type { ToolProblem } from '../inspection/problems.ts';
import { sortDiagnostics } from '../protocol/merge.ts';
import type { Resolution } from '../protocol/resolve.ts';
import { resolveFor } from './common-options.ts';
import { formatProblems, tally } from './diagnostics.ts';
import type { FixOptions } from './fix.ts';
import { oneLine, paint, print, printJson, shellWord, shortPath } from './terminal.ts';

interface CheckOptions extends FixOptions {
  fix?: boolean;
}

const MOST_SINGLE_FIXES = 10;

/** The lines say what `--fix` would fix, and how to choose the fixes that it leaves. */
async function describeFixes(
  { diagnostics, config }: Resolution,
  ofTools: readonly ToolProblem[],
  options: CheckOptions,
): Promise<string[]> {
  if (![...diagnostics, ...ofTools].some(({ fix }) => fix)) return [];
  const { chooseFixes } = await import('../editing/fixes/choose-fixes.ts');
  const { together, ignored, outside, ...choice } = await chooseFixes(config, diagnostics, options);
  const toolFixes = ofTools.filter(({ fix }) => fix);
  const oneAtATime = [...choice.oneAtATime, ...toolFixes.map(({ diagnostic }) => diagnostic)];
  const needsGlobal = new Set(toolFixes.flatMap(({ diagnostic, isFixGlobal }) => (isFixGlobal ? diagnostic : [])));
  const workspace = options.workspace ? ` -C ${shellWord(options.workspace)}` : '';
  const roots = options.trustedRoot?.map((root) => ` --trusted-root ${shellWord(root)}`).join('') ?? '';
  const command = `dotdeck check${workspace}${roots} --fix`;
  const lines: string[] = [];
  if (together.length > 0) lines.push(`"${command}${options.global ? ' --global' : ''}" can fix ${together.length}.`);
  if (outside.length > 0)
    lines.push(
      `"${command} --global" can ${together.length > 0 ? 'also ' : ''}fix ${outside.length} outside this workspace.`,
    );
  for (const file of new Set(ignored.map(({ source }) => source.path)))
    lines.push(`Git ignores ${shortPath(file, config.userHome)}, so --fix leaves its secrets in it.`);
  if (oneAtATime.length === 0) return lines;
  lines.push(`${count(oneAtATime.length, 'fix', 'fixes')} can change the meaning, and must be chosen one at a time:`);
  // Each kind of problem gets its line before any repeat does.
  const firsts = groupProblems(oneAtATime).map(({ places: [first] }) => first);
  for (const problem of [...new Set([...firsts, ...oneAtATime])].slice(0, MOST_SINGLE_FIXES)) {
    const { source, fix = '' } = problem;
    const global = needsGlobal.has(problem) ? ' --global' : '';
    const position = `${shortPath(source.path, config.userHome)}:${source.line}:${source.column}`;
    lines.push(`  ${command}${global} --only ${shellWord(position)}  ${paint('dim', `# ${oneLine(fix)}`)}`);
  }
  if (oneAtATime.length > MOST_SINGLE_FIXES) lines.push(`  and ${oneAtATime.length - MOST_SINGLE_FIXES} more`);
  return lines;
}

/** A clean result must not seem to cover a layer that nobody read. A protocol that is off has its own diagnostic. */
function describeLayersOff({ scan, config }: Resolution): string[] {
  return scan.roots
    .filter(({ state }) => state === 'off' && config.protocol.enabled)
    .map(({ layer, path }) => `${shortPath(path, config.userHome)} was not checked, since ${layer}_enabled is false.`);
}

function describeToolsChecked(inspection: Inspection | undefined): string {
  const names = Object.values(inspection?.tools ?? {}).map(({ tool }) => TOOL_NAMES[tool]);
  return names.length > 0 ? `, and in what ${listOf(names)} would load` : '';
}

export async function check(options: CheckOptions): Promise<number> {
  if (options.only && !options.fix)
    throw new ConfigError('--only chooses a fix. Add --fix, or --dry-run to see it first.');
  const resolution = await (options.fix ? (await import('./fix.ts')).fix(options) : resolveFor(options));
  const { entries, config } = resolution;
  const { inspection, problems: ofTools } = await (await import('./other-tools.ts')).checkTools(config, options);
  const diagnostics = sortDiagnostics([...resolution.diagnostics, ...ofTools.map(({ diagnostic }) => diagnostic)]);
  if (options.json) printJson(diagnostics);
  else {
    const lines = formatProblems(diagnostics, config.userHome);
    const fixes = await describeFixes(resolution, ofTools, options);
    const total = `${tally(diagnostics)} in ${count(entries.length, 'entry', 'entries')}${describeToolsChecked(inspection)}.`;
    print(
      lines
        .concat(fixes, describeLayersOff(resolution), inspection?.examined.gaps.map(oneLine) ?? [], total)
        .join('\n'),
    );
  }
  return diagnostics.some(({ severity }) => severity === 'error') ? 1 : 0;
}
