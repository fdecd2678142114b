// The presets in DotAgents' `models.json` name no provider, since all are endpoints in OpenAI's format.
import { isProviderId, PROVIDERS } from '../../../shared/providers.ts';
import { quote, type Report } from '../../base/diagnostics.ts';
import { Fields } from '../../formats/fields.ts';
import type { Field } from '../../formats/values.ts';
import { checkSettings, reportUnsupported } from './unsupported.ts';

const MODEL_KEYS = ['agentModel', 'mcpToolsModel'];

/** A preset that has no model yet is known by its place, `modelPresets`. */
export function isDotAgentsPreset(members: readonly Field[], container: string): boolean {
  const has = (...keys: string[]) => members.some(({ key }) => keys.includes(key));
  return !has('provider', 'model') && (has(...MODEL_KEYS) || (container === 'modelPresets' && has('baseUrl')));
}

/** A built-in preset, such as `builtin-openrouter`, gets that provider while it has that provider's address. */
export function providerOf(id: string, baseUrl: string | undefined): string {
  const name = /^builtin-(.+)$/.exec(id)?.[1] ?? '';
  const isOwn = isProviderId(name) && (baseUrl === undefined || baseUrl === PROVIDERS[name].baseUrl);
  return isOwn ? name : 'openai-compatible';
}

export function readAgentModel(fields: Fields, id: string, enabled: boolean): string | undefined {
  const model = fields.text('agentModel') ?? fields.text('mcpToolsModel');
  if (enabled && !model) {
    const message = `Preset ${quote(id)} has no "agentModel", so it cannot be selected. Choose its model in DotAgents, or add that key.`;
    fields.report.add('info', 'missing_field', message, fields.all('id')[0]);
  }
  return model;
}

/** Top-level keys that have no effect here are reported. The result is true if the file is one of DotAgents'. */
export function checkModelSettings(members: readonly Field[], report: Report): boolean {
  const fields = new Fields(members, report);
  checkSettings(members, report);
  for (const field of fields.all('currentModelPresetId')) {
    const instead = `${quote(String(field.value))} is used only where you select it: in Settings, or with --preset`;
    reportUnsupported(fields, field, 'info', instead);
  }
  return members.some(({ key }) => /^(modelPresets|currentModelPresetId|sttProviderId|ttsProviderId)$/.test(key));
}
