import { count } from '../../shared/count.ts';
import type { OtherToolId } from '../../shared/other-tools.ts';
import { ConfigError } from '../config/config.ts';
import { checkExport, isDrift, keyOf, planTransfer, type SyncInput, toolsInUse } from '../sync/index.ts';
import { resolveFor } from './common-options.ts';
import { formatDiagnostic } from './diagnostics.ts';
import { oneLine, print, printJson, printTable } from './terminal.ts';
import { itemsFrom, runTransfer, scopeFrom, syncInputOf, type TransferOptions } from './transfer.ts';

interface ExportOptions extends TransferOptions {
  to?: OtherToolId[];
  check?: boolean;
  overwrite?: boolean;
}

function selectionFrom(options: ExportOptions, input: SyncInput) {
  const scope = scopeFrom(options);
  const tools = options.to ? [...new Set(options.to)] : toolsInUse(input, scope);
  if (tools.length === 0)
    throw new ConfigError(
      'No other tool has files here. Name the tools, as in: dotdeck export --to claude-code --to codex',
    );
  return { scope, tools, items: itemsFrom(options) };
}

async function check(options: ExportOptions): Promise<number> {
  const input = syncInputOf(await resolveFor(options));
  const selection = selectionFrom(options, input);
  const result = await checkExport(input, selection);
  const { inSync, findings, diagnostics } = result;
  if (options.json) {
    printJson(result);
    return Number(!inSync);
  }
  const unloaded = findings.filter(({ state }) => state === 'not-loaded');
  const shown = findings.filter(
    (each) => each.dropped.length > 0 || ['inexpressible', 'not-loaded'].includes(each.state) || isDrift(each),
  );
  const rows = shown.map(({ tool, state, detail, dropped, ...item }) => {
    return [tool, keyOf(item), state, dropped.length > 0 ? `${detail} Not carried: ${dropped.join(', ')}.` : detail];
  });
  if (rows.length > 0) printTable(['TOOL', 'ITEM', 'STATE', 'DETAIL'], rows);
  for (const diagnostic of diagnostics) print(formatDiagnostic(diagnostic, input.resolution.config.userHome));
  const waiting = findings.filter(({ waitsFor }) => waitsFor);
  for (const [reason, { length }] of Map.groupBy(waiting, ({ waitsFor = '' }) => waitsFor))
    print(`${count(length, 'item')} not loaded yet. ${oneLine(reason)}`);
  const drifted = findings.filter(isDrift).length;
  const trouble = drifted > 0 ? `${count(drifted, 'item')} out of sync.` : 'Not all of .agents could be read.';
  const caveat = unloaded.length > 0 ? `, but ${count(unloaded.length, 'item is', 'items are')} not loaded` : '';
  print(inSync ? `No drift in ${selection.tools.join(', ')}${caveat}.` : trouble);
  return Number(!inSync);
}

export async function exportTo(options: ExportOptions): Promise<number> {
  if (options.check) return check(options);
  const { withWorkspace } = await import('./with-workspace.ts');
  return withWorkspace(options, async ({ activation: { resolution, approvals } }) => {
    const input = syncInputOf(resolution, approvals);
    const overwrite = Boolean(options.overwrite);
    const plan = await planTransfer(input, { type: 'export', ...selectionFrom(options, input), overwrite });
    await runTransfer(plan, options);
    return 0;
  });
}
