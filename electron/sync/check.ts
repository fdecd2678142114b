import type { Diagnostic } from '../../shared/diagnostics.ts';
import type { NotCarried } from '../../shared/editing.ts';
import type { OtherToolId } from '../../shared/other-tools.ts';
import { type Cell, isDrift } from '../../shared/sync.ts';
import { createContext, type SyncInput } from './context.ts';
import type { NamedEntry } from './entries.ts';
import { compareWithTool, type Export, requireTools } from './export.ts';
import { loadErrorsOf } from './removals.ts';
import { cellOf } from './status.ts';
import { Summary } from './summary.ts';

/** `export --check --json` prints this as it is. */
export interface ExportCheck {
  /** No tool lacks or has changed what it should have. A finding may still say that the tool does not load its copy. */
  inSync: boolean;
  tools: OtherToolId[];
  findings: (NamedEntry & Cell & { tool: OtherToolId })[];
  notCarried: NotCarried[];
  /** These errors in `.agents` may hide entries. */
  diagnostics: Diagnostic[];
}

/** The check leaves approvals out, so that it gives one answer on every machine, a fresh one included. */
export async function checkExport(
  input: SyncInput,
  { scope, tools: named, items }: Pick<Export, 'scope' | 'tools' | 'items'>,
): Promise<ExportCheck> {
  const context = { ...createContext(input, scope), approvals: null };
  const tools = requireTools(context, named);
  const summary = new Summary();
  const findings: ExportCheck['findings'] = [];
  for (const tool of tools) {
    for (const { status, ...entry } of (await compareWithTool(context, tool, items)).statuses) {
      findings.push({ tool, ...entry, ...cellOf(status) });
      summary.addCell(tool, entry, status);
    }
    if (!items) summary.addUnsynced(context, tool);
  }
  const diagnostics = loadErrorsOf(context);
  const inSync = !findings.some(isDrift) && diagnostics.length === 0;
  return { inSync, tools, findings, notCarried: summary.notCarried, diagnostics };
}
