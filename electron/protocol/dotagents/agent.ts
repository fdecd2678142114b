// DotAgents gives an agent keys of its own, and this file reads them as that app does.
import type { FieldsOf } from '../../../shared/manifest.ts';
import { quote } from '../../base/diagnostics.ts';
import type { Fields } from '../../formats/fields.ts';
import { normalizeId } from '../../formats/names.ts';
import { AGENT_SWITCHES, checkSwitches, isOn, reportUnsupported } from './unsupported.ts';

type ToolConfig = FieldsOf<'agent'>['toolConfig'];

export const DOTAGENTS_CONFIG_KEYS = ['skillsConfig', 'modelConfig'];

/** An import writes the whole prompt into the body, which must not then say the guidelines twice. */
export function withGuidelines(body: string, fields: Fields): string {
  const guidelines = fields.text('guidelines');
  return !guidelines || body.endsWith(guidelines) ? body : `${body}\n\n${guidelines}`.trim();
}

/** `skillsConfig` narrows the agent's own list of skills, in which null means all of them. */
export function readSkillsConfig(holder: Fields, listed: string[] | null): string[] | null {
  const map = holder.nested(holder.find('skillsConfig'));
  map.unknown(['allSkillsDisabledByDefault', 'enabledSkillIds']);
  if (!map.flag('allSkillsDisabledByDefault')) return listed;
  // DotAgents calls a skill in a group's folder `group/name`.
  const enabled = map.list('enabledSkillIds')?.map((id) => normalizeId(id.replace(/^.*\//, ''))) ?? [];
  return listed ? listed.filter((id) => enabled.includes(id)) : enabled;
}

/** `modelConfig` can pick a preset. Only the provider `openai` has presets in DotAgents. */
export function readModelConfig(holder: Fields, enabled: boolean) {
  const map = holder.nested(holder.find('modelConfig'));
  const [provider] = [...map.all('agentProviderId'), ...map.all('mcpToolsProviderId')];
  const advice = `the agent gets its parent's model. Name a preset of models.json in "model"`;
  if (provider && provider.value !== 'openai') {
    if (enabled) reportUnsupported(map, provider, 'warning', `for ${quote(String(provider.value))} ${advice}`);
    return undefined;
  }
  const [field, id] = [map.find('currentModelPresetId'), map.text('currentModelPresetId')];
  // Beside a preset, DotAgents too uses the preset's model.
  const [model] = map.all('agentOpenaiModel', 'mcpToolsOpenaiModel');
  if (enabled && model && !id) reportUnsupported(map, model, 'warning', advice);
  return field && id ? { id: normalizeId(id), at: holder.report.sourceAt(field) } : undefined;
}

/**
 * DotAgents keeps both lists of servers, and `allServersDisabledByDefault` says which one counts. An empty list of
 * runtime tools means the usual ones. It reads skills through `execute_command`, where Dotdeck has a tool for them.
 */
export function asDotAgentsMeansIt(config: ToolConfig, map: Fields): ToolConfig {
  const { enabledServers, disabledServers, enabledRuntimeTools: runtime, allServersDisabledByDefault: optsIn } = config;
  const optsOut = !optsIn && map.has('allServersDisabledByDefault', 'disabledServers');
  return {
    ...config,
    enabledServers: optsOut ? null : enabledServers,
    disabledServers: optsIn ? disabledServers.filter((id) => !enabledServers?.includes(id)) : disabledServers,
    enabledRuntimeTools: runtime?.length ? runtime.concat(runtime.includes('execute_command') ? 'skill' : []) : null,
  };
}

export function checkDotAgentsKeys(fields: Fields, config: Fields | undefined): void {
  checkSwitches(fields, AGENT_SWITCHES);
  const isLimited = config?.has('toolConfig', 'skillsConfig');
  const instead = `a chat gets this agent${isLimited ? ', and its limits,' : ''} only where you pick it`;
  for (const field of fields.all('isDefault').filter(isOn))
    reportUnsupported(fields, field, isLimited ? 'warning' : 'info', instead);
}
