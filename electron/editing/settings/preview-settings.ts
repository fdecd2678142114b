// These functions tell what settings would put in use, before they are saved.
import { listOf } from '../../../shared/count.ts';
import { DotdeckError } from '../../../shared/errors.ts';
import type { SettingsChange, SettingValues } from '../../../shared/settings.ts';
import { quote } from '../../base/diagnostics.ts';
import { ConfigError } from '../../config/config.ts';
import { type Activation, activate, whyWithheld } from '../../trust/activation.ts';
import { type EditContext, requireResolution } from '../context.ts';
import type { Plan } from '../plan/plan.ts';
import { resolveAfter } from '../preview/resolve-after.ts';
import { planSettings, settingsScopeOf } from './settings.ts';

/** A preset can override these settings. Each has its name in the file, in a model and in a sentence. */
const MODEL_SETTINGS = [
  ['provider', 'provider', 'provider'],
  ['model', 'model', 'model'],
  ['api_key', 'credential', 'key variable'],
  ['base_url', 'baseUrl', 'endpoint'],
] as const;

/**
 * The notes say where a preset keeps these changes from taking effect. `after` is what would be in use once they are
 * saved.
 */
function presetNotes(changes: Partial<SettingValues>, after: Activation): string[] {
  const { model, config, diagnostics } = after.resolution;
  const notes: string[] = [];
  const overridden = MODEL_SETTINGS.flatMap(([name, key, words]) =>
    changes[name] && model && model[key] !== config.lead.model[key] ? words : [],
  );
  const waiting = after.approvals.find(
    ({ entry, state }) => entry.kind === 'model-preset' && entry.id === model?.preset && state !== 'approved',
  );
  if (model?.preset && overridden.length > 0) {
    const when = waiting ? 'Once it is approved, the' : 'The';
    notes.push(
      `${when} selected preset ${quote(model.preset)} overrides the ${listOf(overridden)} set here. To use what you set, select no preset.`,
    );
  }

  const selectsPreset = changes.selected_model_preset !== undefined || changes.workspace_model_preset !== undefined;
  if (waiting && selectsPreset)
    notes.push(`The preset ${quote(waiting.entry.id)} is not used yet. ${whyWithheld(waiting)}`);
  const mayLosePreset =
    selectsPreset || [changes.enabled, changes.global_enabled, changes.workspace_enabled].includes(false);
  if (mayLosePreset)
    notes.push(...diagnostics.flatMap(({ code, message }) => (code === 'preset_rejected' ? message : [])));
  return notes;
}

async function activationAfter(context: EditContext, { steps }: Plan): Promise<Activation> {
  return activate(await resolveAfter(requireResolution(context), steps, context.overrides), context.decisions);
}

export async function activationWith(context: EditContext, { revision, changes }: SettingsChange): Promise<Activation> {
  if (!context.resolution) throw new DotdeckError('refused', 'The configuration does not load. Fix it first.');
  return activationAfter(context, planSettings(settingsScopeOf(context), revision, changes));
}

export async function planWithPresetNotes(context: EditContext, { revision, changes }: SettingsChange): Promise<Plan> {
  const plan = planSettings(settingsScopeOf(context), revision, changes);
  if (!context.resolution) return plan;
  try {
    return { ...plan, notes: [...plan.notes, ...presetNotes(changes, await activationAfter(context, plan))] };
  } catch (error) {
    // The plan's effects say that the configuration would not load.
    if (error instanceof ConfigError) return plan;
    throw error;
  }
}
