// `dotdeck context` says what each tool's context costs, and what of it is used.
import type { Measured, UsageProgress } from '../../shared/context.ts';
import { withCommas } from '../../shared/count.ts';
import { LOADING_TOOL_IDS, TOOL_NAMES, type ViewedToolId } from '../../shared/loading.ts';
import { costsOf } from '../workspaces/context-cost.ts';
import { usesOf } from '../workspaces/context-use.ts';
import type { CommonOptions } from './common-options.ts';
import { joinReport, toJson } from './context-report.ts';
import { describeReport } from './context-text.ts';
import { inspectFor } from './other-tools.ts';
import { note, oneLine, print, printJson, write } from './terminal.ts';
import { withWorkspace } from './with-workspace.ts';

interface ContextOptions extends CommonOptions {
  as: ViewedToolId | 'all';
  /** Nothing before this time is counted. */
  since: number | 'all';
  budget?: number;
  measure?: boolean;
  assumeTrusted?: boolean;
  verbose?: boolean;
}

const MEGABYTE = 1024 * 1024;
/** Less than this is read before anyone would wonder. */
const LEAST_SHOWN_BYTES = 64 * MEGABYTE;

/** A terminal gets one line that changes, and a log gets a line for each quarter. */
function showProgress() {
  const { stderr } = process;
  let shown = '';
  const clear = () => stderr.isTTY && shown && write('\r\u001b[K', stderr);
  function onProgress({ tool, readBytes, totalBytes }: UsageProgress): void {
    if (totalBytes < LEAST_SHOWN_BYTES) return;
    const step = stderr.isTTY ? 1 : 25;
    const percent = Math.floor((100 * readBytes) / totalBytes / step) * step;
    const line = `Reading ${TOOL_NAMES[tool]}'s transcripts: ${percent}% of ${withCommas(Math.round(totalBytes / MEGABYTE))} MB`;
    if (line === shown) return;
    clear();
    shown = line;
    if (stderr.isTTY) write(line, stderr);
    else note(line);
  }
  return { onProgress, clear };
}

function noteUnlisted(measured: readonly Measured[]): void {
  for (const { id, outcome, reason = '' } of measured)
    if (outcome !== 'listed') note(`MCP server "${oneLine(id)}" was not measured. ${oneLine(reason)}`);
}

export function context(options: ContextOptions): Promise<number> {
  return withWorkspace(options, async ({ host: { services }, workspace, activation, signal }) => {
    const { as, budget, assumeTrusted } = options;
    const inspection = await inspectFor(activation.resolution.config, options, { assumeTrusted });
    const present = LOADING_TOOL_IDS.filter((tool) => inspection.tools[tool].isPresent);
    const tools: ViewedToolId[] = as === 'all' ? [...present, 'dotdeck'] : [as];
    const input = { tools, inspection, activation, services, signal };
    if (options.measure) {
      const { measureServers } = await import('../workspaces/measure-servers.ts');
      noteUnlisted(await measureServers({ ...input, workspace, onNotice: note }));
    }
    const costs = await costsOf(input);
    const { onProgress, clear } = showProgress();
    const since = options.since === 'all' ? null : options.since;
    const uses = await usesOf({ ...input, since, onProgress }).finally(clear);
    const reports = costs.flatMap((cost) => {
      const use = uses.find(({ tool }) => tool === cost.tool);
      return use ? joinReport(cost, use) : [];
    });

    if (options.json) printJson(as === 'all' ? reports.map(toJson) : reports.map(toJson)[0]);
    else print(reports.map((report) => describeReport(report, inspection, options).join('\n')).join('\n\n'));
    const over = reports.filter(({ tokens }) => budget !== undefined && tokens > budget);
    for (const { tool, tokens } of over)
      note(
        `${TOOL_NAMES[tool]} is over the budget: about ${withCommas(tokens)} tokens, of ${withCommas(budget ?? 0)}.`,
      );
    return over.length > 0 ? 1 : 0;
  });
}
