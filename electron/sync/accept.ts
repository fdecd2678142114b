import { DotdeckError } from '../../shared/errors.ts';
import { SYNCED_KINDS, type Transfer } from '../../shared/sync.ts';
import type { Plan } from '../editing/plan/plan.ts';
import { agentsFolderOf } from '../editing/plan/scope.ts';
import { createContext, type SyncInput } from './context.ts';
import { keyOf, nameOf } from './entries.ts';
import { createSyncers } from './syncers.ts';
import { editSettings } from './team-files.ts';
import { findDifference, withDifference } from './team-settings.ts';

/** The plan writes differences into `dotdeck.toml`, or takes them out. */
export function planAccept(
  input: SyncInput,
  { scope, tools, items, reason }: Extract<Transfer, { type: 'accept' }>,
): Plan {
  agentsFolderOf(input.resolution, scope);
  const context = createContext(input, scope);
  for (const tool of tools.map((id) => context.tools[id])) {
    const syncers = createSyncers(context, tool);
    const copies = SYNCED_KINDS.flatMap((kind) => syncers[kind].copies.map(({ id }) => ({ kind, id })));
    const known = new Set([...context.entries, ...copies].map(keyOf));
    for (const item of items) {
      const accepted = findDifference(context.settings, tool.id, item);
      if (!accepted && !known.has(keyOf(item)))
        throw new DotdeckError(
          'not_found',
          `Neither .agents nor ${tool.name} has a ${nameOf({ ...item, spelling: item.id })}.`,
        );
      editSettings(context, (text) => withDifference(text, accepted ?? { tool: tool.id, entry: keyOf(item) }, reason));
    }
  }
  return context.builder.toPlan(reason === null ? 'Stop accepting a difference' : 'Accept a difference');
}
