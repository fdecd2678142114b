// This file lists the MCP servers of a .mcp.json, and those that Claude Code keeps in its state file.
import { valueAt } from '../../formats/keys.ts';
import { normalised } from '../../load/claude-code/servers.ts';
import { keysAt, textsOf } from '../../load/values.ts';
import { onlyIf } from '../item.ts';
import { addServers } from '../servers.ts';
import { addVariables } from '../settings.ts';
import { APPROVED_SERVER, NEW_SERVER, OWN } from './gates.ts';
import type { Scope } from './scope.ts';

function isApproved({ context }: Scope, id: string): boolean {
  const [all, listed] = ['enableAllProjectMcpServers', 'enabledMcpjsonServers'];
  if ([context.setting([all])?.value, context.recorded(all)].includes(true)) return true;
  const names = [...context.listed(listed).map(({ value }) => value), ...textsOf(context.recorded(listed))];
  return names.some((name) => normalised(name) === normalised(id));
}

export function addProjectServers(scope: Scope, file: string): void {
  const { search, place, switches } = scope;
  const from = search.items.length;
  addServers(search, search.settings(place, file), ['mcpServers'], ({ id }) => ({
    gate: isApproved(scope, id) ? APPROVED_SERVER : NEW_SERVER,
  }));
  for (const item of search.items.slice(from)) switches.give(item, switches.server(item.name));
}

export function addStateFile({ search, place, context }: Scope): void {
  const state = search.settings(place, context.places.state);
  if (!state) return;
  addVariables(search, state, ['env'], OWN);
  addServers(search, state, ['mcpServers'], OWN);
  for (const folder of keysAt(state.data, ['projects'])) {
    const project = onlyIf({ ...state, folder }, { stage: 'opening', when: `if the tool starts in ${folder}` });
    const off = textsOf(valueAt(state.data, ['projects', folder, 'disabledMcpServers']));
    const reason = `Claude Code leaves it out, because of disabledMcpServers in ${search.shown(state.path)}.`;
    // Two projects may have equal servers, which are still two items.
    addServers(search, project, ['projects', folder, 'mcpServers'], ({ id, settings }) => ({
      definition: { project: folder, ...settings },
      ...(off.includes(id) ? { isOff: true, gate: { ...OWN, reason } } : { gate: OWN }),
    }));
  }
}
