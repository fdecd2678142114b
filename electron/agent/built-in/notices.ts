import type { ModelContext } from '../../../shared/chat.ts';
import { namesServer } from '../../../shared/tool-names.ts';
import { unreadPresetFile } from '../../protocol/model.ts';
import type { Abilities } from './model/capabilities.ts';
import { withheldPreset } from './model/choice.ts';
import type { Thread } from './running-agent.ts';
import type { Toolbox } from './toolbox.ts';

/**
 * What the user is to know that the agent goes without. A server that was granted is instead a reason for attention.
 * `before` is what the lead was last given.
 */
export function noticesOf(
  { run, plan, parentId }: Thread,
  { context, missing }: Toolbox,
  abilities: Abilities,
  before: ModelContext | undefined,
): string[] {
  const { activation } = run;
  const servers = context.servers ?? [];
  const grants = run.permissions.grants();
  const notices = [...(plan.modelNotice ? [plan.modelNotice] : []), ...abilities.notices];
  for (const { server, message } of missing) {
    const isMeantToWork = !servers.includes(server) && grants.some((grant) => namesServer(grant, server));
    if (isMeantToWork) run.reasons.push({ code: 'server_unavailable', message });
    else notices.push(message);
  }
  // A delegate has fewer servers than its parent by design.
  for (const id of parentId === null && abilities.maxTools > 0 ? (before?.servers ?? []) : [])
    if (!servers.includes(id) && !missing.some(({ server }) => server === id))
      notices.push(`The MCP server "${id}" is no longer approved or in effect, so its tools are gone.`);
  const { preset } = context.model;
  if (withheldPreset(activation, preset))
    notices.push(`The workspace's preset "${preset}" is not approved, so your own preset of that name answers.`);
  // A file that does not parse may hold the preset that was meant to answer.
  else if (preset && unreadPresetFile(activation.diagnostics.filter(({ source }) => source.layer === 'workspace')))
    notices.push(`The workspace's models.json cannot be read, so your own preset "${preset}" answers.`);
  return notices;
}
