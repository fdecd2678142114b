import { DotdeckError } from '../../../shared/errors.ts';
import type { Input } from '../../../shared/ipc.ts';
import type { SettingValues } from '../../../shared/settings.ts';
import { listOfferedModels, testConfiguredModel } from '../../agent/built-in/settings.ts';
import { ConfigError } from '../../config/config.ts';
import { listProfiles } from '../../config/load.ts';
import type { Plan } from '../../editing/plan/plan.ts';
import type { Baseline } from '../../editing/preview/preview.ts';
import type { SettingsScope } from '../../editing/settings.ts';
import { activate } from '../../trust/activation.ts';
import type { Context, HandlersOf } from './context.ts';
import { baselineOf, freshState, offerWithEffects } from './plans.ts';

const loadEditor = () => import('../../editing/settings.ts');

export function settingsScopeOf({ host, workspaces, userHome }: Context, workspaceId: string): SettingsScope {
  // Refuses a workspace that is not open.
  const { activation } = workspaces.get(workspaceId).state;
  const profiles = {
    files: listProfiles(host.services.home),
    activeId: activation?.resolution.config.profileId ?? null,
  };
  return { file: host.configFile, workspace: workspaces.pathOf(workspaceId), userHome, profiles };
}

async function withPresetNotes(
  { host }: Context,
  plan: Plan,
  changes: Partial<SettingValues>,
  { resolution, overrides }: Baseline,
): Promise<Plan> {
  if (!resolution) return plan;
  const { resolveAfter } = await import('../../editing/preview/resolve-after.ts');
  const { presetNotes } = await import('../../editing/preset-notes.ts');
  try {
    const after = activate(await resolveAfter(resolution, plan.steps, overrides), host.services.decisions);
    return { ...plan, notes: [...plan.notes, ...presetNotes(changes, after)] };
  } catch (error) {
    // The plan's effects say that the configuration would not load.
    if (error instanceof ConfigError) return plan;
    throw error;
  }
}

/** The workspace as it would be with these changes saved, so that a key goes only where a save would send it. */
async function activationAfter(context: Context, { workspaceId, revision, changes }: Input<'settings.plan'>) {
  const { resolution, overrides } = baselineOf(context, workspaceId, await freshState(context, workspaceId));
  if (!resolution) throw new DotdeckError('refused', 'The configuration does not load. Mend it first.');
  const { steps } = (await loadEditor()).planSettings(settingsScopeOf(context, workspaceId), revision, changes);
  const { resolveAfter } = await import('../../editing/preview/resolve-after.ts');
  await context.host.services.environment.ready;
  return activate(await resolveAfter(resolution, steps, overrides), context.host.services.decisions);
}

export function settingsHandlers(context: Context): HandlersOf<'settings'> {
  const { environment } = context.host.services;
  return {
    'settings.listModels': async (edit) => listOfferedModels(await activationAfter(context, edit), environment),
    'settings.testConnection': async (edit) => testConfiguredModel(await activationAfter(context, edit), environment),
    'settings.read': async ({ workspaceId }) =>
      (await loadEditor()).readSettings(settingsScopeOf(context, workspaceId)),
    async 'settings.plan'({ workspaceId, revision, changes }) {
      const state = await freshState(context, workspaceId);
      const plan = (await loadEditor()).planSettings(settingsScopeOf(context, workspaceId), revision, changes);
      const explained = await withPresetNotes(context, plan, changes, baselineOf(context, workspaceId, state));
      return offerWithEffects(context, explained, workspaceId, state);
    },
  };
}
