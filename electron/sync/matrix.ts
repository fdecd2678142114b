// The window shows this summary of every entry in every tool.
import type { WritableLayer } from '../../shared/editing.ts';
import type { Matrix } from '../../shared/sync.ts';
import { flatMapInSlices } from '../base/slices.ts';
import { isPresent } from '../tools/registry.ts';
import { cellOf, createSyncers, problemsOf, statusOf } from './compare.ts';
import { createContext, type SyncInput } from './context.ts';
import { labelOf } from './entries.ts';
import { importableFrom } from './import.ts';

export async function matrixOf(input: SyncInput, scope: WritableLayer): Promise<Matrix> {
  const context = createContext(input, scope);
  context.team = Object.values(context.tools).flatMap((tool) => (isPresent(tool, context.base) ? tool.id : []));
  const columns = await flatMapInSlices(Object.values(context.tools), (tool) => [
    { tool, syncers: createSyncers(context, tool) },
  ]);
  const rows = await flatMapInSlices(context.entries, (entry) => {
    const cells = columns.map(({ tool, syncers }) => [
      tool.id,
      cellOf(statusOf(entry, context, tool, syncers[entry.kind])),
    ]);
    const { kind, id, key } = entry;
    return [{ kind, id, key, spelling: labelOf(entry), cells: Object.fromEntries(cells) }];
  });
  const importable: Matrix['importable'][] = [];
  for (const { tool, syncers } of columns) importable.push(await importableFrom(context, tool, syncers));
  return {
    tools: columns.map(({ tool, syncers }) => ({
      id: tool.id,
      isPresent: isPresent(tool, context.base),
      canExport: !tool.importOnly,
      problems: problemsOf(syncers),
    })),
    rows,
    importable: importable.flat(),
  };
}
