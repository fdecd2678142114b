import { count } from '../../shared/count.ts';
import type { OtherToolId } from '../../shared/other-tools.ts';
import { ConfigError } from '../config/config.ts';
import { referenceLookUp } from '../secrets/look-up-variables.ts';
import { findLiteralSecrets } from '../secrets/scanner.ts';
import { cellOf, faultsOf } from '../sync/compare.ts';
import { isPresent, openSite, type SyncContext } from '../sync/context.ts';
import { planExport, surveyTool } from '../sync/export.ts';
import { keyOf } from '../sync/item.ts';
import { formatDiagnostic } from './diagnostics.ts';
import { print, printJson, printTable } from './terminal.ts';
import { itemsFrom, runTransfer, scopeFrom, situationFor, type TransferOptions } from './transfer.ts';

interface ExportOptions extends TransferOptions {
  to?: OtherToolId[];
  check?: boolean;
  overwrite?: boolean;
}

const DRIFT = ['missing', 'drifted', 'unreadable'];

function toolsFrom({ to }: ExportOptions, site: SyncContext): OtherToolId[] {
  if (to) return [...new Set(to)];
  const present = Object.values(site.tools).filter((tool) => !tool.importOnly && isPresent(tool, site));
  if (present.length > 0) return present.map(({ id }) => id);
  throw new ConfigError(
    'No other tool has files here. Name the tools, as in: dotdeck export --to claude-code --to codex',
  );
}

/** Approvals are left out, so that it gives one answer on every machine, a fresh one included. */
async function check(options: ExportOptions): Promise<number> {
  const site = openSite(await situationFor(options), scopeFrom(options));
  const tools = toolsFrom(options, site);
  const surveys = tools.map(async (tool) => {
    const found = await surveyTool(site, tool, itemsFrom(options));
    return found.map(({ standing, ...item }) => ({ tool, ...item, ...cellOf(standing) }));
  });
  const findings = (await Promise.all(surveys)).flat();
  const drift = findings.filter(({ state }) => DRIFT.includes(state));
  const faults = faultsOf(site);
  const isClean = drift.length + faults.length === 0;
  if (options.json) {
    printJson({ inSync: isClean, findings, diagnostics: faults });
    return Number(!isClean);
  }
  const shown = findings.filter(
    ({ state, dropped }) => dropped.length > 0 || state === 'inexpressible' || DRIFT.includes(state),
  );
  const rows = shown.map(({ tool, state, detail, dropped, ...item }) => {
    return [tool, keyOf(item), state, dropped.length > 0 ? `${detail} Not carried: ${dropped.join(', ')}.` : detail];
  });
  if (rows.length > 0) printTable(['TOOL', 'ITEM', 'STATE', 'DETAIL'], rows);
  for (const fault of faults) print(formatDiagnostic(fault, site.resolution.config.userHome));
  const trouble =
    drift.length > 0 ? `${count(drift.length, 'item')} out of sync.` : 'Not all of .agents could be read.';
  print(isClean ? `No drift in ${tools.join(', ')}.` : trouble);
  return Number(!isClean);
}

export async function exportTo(options: ExportOptions): Promise<number> {
  if (options.check) return check(options);
  const { withWorkspace } = await import('./with-workspace.ts');
  return withWorkspace(options, async ({ activation: { resolution, approvals } }) => {
    const scope = scopeFrom(options);
    // Only a secret that goes out as a reference is worth starting the login shell for.
    const hasSecret = resolution.entries.some(
      ({ kind, source, fields }) =>
        kind === 'mcp-server' && source.layer === scope && findLiteralSecrets(fields).length > 0,
    );
    const lookUpReference = hasSecret ? await referenceLookUp(resolution.config.home) : undefined;
    const situation = { resolution, approvals, lookUp: (name: string) => process.env[name], lookUpReference };
    const tools = toolsFrom(options, openSite(situation, scope));
    const transfer = { scope, tools, items: itemsFrom(options), overwrite: Boolean(options.overwrite) };
    await runTransfer(await planExport(situation, { type: 'export', ...transfer }), options);
    return 0;
  });
}
