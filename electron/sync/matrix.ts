// The window shows this summary of every entry in every tool.
import type { WritableLayer } from '../../shared/editing.ts';
import type { Matrix } from '../../shared/sync.ts';
import { flatMapInSlices } from '../base/slices.ts';
import { isPresent } from '../tools/registry.ts';
import { findCandidates, rowOf, withoutRepeatedEdits } from './candidates.ts';
import { statusOf } from './compare.ts';
import { createContext, type SyncInput } from './context.ts';
import { labelOf } from './entries.ts';
import { leftoversOf, loadErrorsOf } from './removals.ts';
import { cellOf } from './status.ts';
import { Summary } from './summary.ts';
import { withAllSwitches, withSwitches } from './switches/status.ts';
import { ToolSwitches } from './switches/tool-switches.ts';
import { createSyncers, problemsOf } from './syncers.ts';

export async function matrixOf(input: SyncInput, scope: WritableLayer): Promise<Matrix> {
  const context = createContext(input, scope);
  const { team, base, settings } = context;
  const summary = new Summary();
  const columns = await flatMapInSlices(Object.values(context.tools), (tool) => [
    { tool, syncers: createSyncers(context, tool), switches: new ToolSwitches(context, tool) },
  ]);
  const rows = await flatMapInSlices(context.entries, (entry) => {
    const { kind, id, key } = entry;
    const row = { kind, id, key, spelling: labelOf(entry) };
    const cells = columns.map(({ tool, syncers, switches }) => {
      const cell = cellOf(withSwitches(switches, row, statusOf(entry, context, tool, syncers[kind])));
      if (team.includes(tool.id)) summary.addCell(tool.id, row, cell);
      return [tool.id, cell];
    });
    return [{ ...row, cells: Object.fromEntries(cells) }];
  });
  for (const id of team) summary.addUnsynced(context, id);
  const importable: Matrix['importable'] = [];
  const adoptable: Matrix['importable'] = [];
  const adopting = { ...context, isAdopting: true };
  for (const { tool, syncers } of columns) {
    importable.push(...(await findCandidates(context, tool, syncers, null)).map(rowOf));
    adoptable.push(...(await findCandidates(adopting, tool, createSyncers(adopting, tool), null)).map(rowOf));
  }
  return {
    tools: columns.map(({ tool, syncers }) => ({
      id: tool.id,
      isPresent: isPresent(tool, base),
      canExport: !tool.importOnly,
      isInTeam: team.includes(tool.id),
      problems: problemsOf(syncers),
    })),
    hasTeam: settings.tools !== undefined,
    rows,
    leftovers: columns.flatMap(({ tool, syncers, switches }) =>
      withAllSwitches(switches, leftoversOf(context, tool, syncers))
        .filter(({ status }) => status.state !== 'withheld')
        .map(({ status, ...entry }) => ({
          ...entry,
          tool: tool.id,
          cell: cellOf(status),
        })),
    ),
    notCarried: summary.notCarried,
    problems: loadErrorsOf(context).map(({ source, message }) => `${source.path}: ${message}`),
    importable: withoutRepeatedEdits(importable, team),
    adoptable: withoutRepeatedEdits(adoptable, team),
  };
}
