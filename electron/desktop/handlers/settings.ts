import type { SettingValues } from '../../../shared/settings.ts';
import { ConfigError } from '../../config/config.ts';
import { listProfiles } from '../../config/load.ts';
import type { Plan } from '../../editing/plan/plan.ts';
import type { Baseline } from '../../editing/preview/preview.ts';
import type { SettingsScope } from '../../editing/settings.ts';
import { activate } from '../../trust/activation.ts';
import { optionsOf } from '../workspace-list.ts';
import type { Context, HandlersOf } from './context.ts';
import { baselineOf, freshStanding, offerWithEffects } from './plans.ts';

const loadEditor = () => import('../../editing/settings.ts');

export function settingsScopeOf({ host, feeds, userHome }: Context, workspaceId: string): SettingsScope {
  // Refuses a workspace that is not open.
  const { activation } = feeds.workspace(workspaceId).standing;
  const profiles = {
    files: listProfiles(host.services.home),
    activeId: activation?.resolution.config.profileId ?? null,
  };
  return { file: host.configFile, workspace: optionsOf(workspaceId).workspace ?? null, userHome, profiles };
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

export function settingsHandlers(context: Context): HandlersOf<'settings'> {
  return {
    'settings.read': async ({ workspaceId }) =>
      (await loadEditor()).readSettings(settingsScopeOf(context, workspaceId)),
    async 'settings.plan'({ workspaceId, revision, changes }) {
      const standing = await freshStanding(context, workspaceId);
      const plan = (await loadEditor()).planSettings(settingsScopeOf(context, workspaceId), revision, changes);
      const explained = await withPresetNotes(context, plan, changes, baselineOf(workspaceId, standing));
      return offerWithEffects(explained, workspaceId, standing);
    },
  };
}
