import { labelOf } from '../../shared/agent-names.ts';
import type { Diagnostic } from '../../shared/diagnostics.ts';
import type { Model } from '../../shared/manifest.ts';
import { diagnostic, quote } from '../base/diagnostics.ts';
import { isSameService } from '../config/agent-settings.ts';
import type { Config, ModelSettings } from '../config/config.ts';
import { normalizeId } from '../formats/names.ts';
import { effective, type ParsedEntryOf, type ResolvedEntry } from './entry.ts';

type Preset = ParsedEntryOf<'model-preset'>;

const CLAUDE_MODELS = ['haiku', 'sonnet', 'opus'];

export function toModel({ provider, model, parameters, baseUrl, credential, origins }: ModelSettings): Model | null {
  return provider && model ? { provider, model, parameters, baseUrl, credential, preset: null, origins } : null;
}

/**
 * The preset's values replace the model's. A key never goes to a provider, or a workspace's address, that it was not
 * set for.
 */
export function overlayPreset(base: ModelSettings, { id, fields, source }: Preset): Model | null {
  const sameProvider = isSameService(base, fields);
  const keepsCredential = sameProvider && !(source.layer === 'workspace' && fields.baseUrl !== null);
  const merged = {
    provider: fields.provider,
    model: fields.model,
    baseUrl: fields.baseUrl ?? (sameProvider ? base.baseUrl : null),
    credential: fields.credential ?? (keepsCredential ? base.credential : null),
  };
  const origins = { ...base.origins };
  for (const key of ['provider', 'model', 'baseUrl', 'credential'] as const) {
    if (fields[key] !== null) origins[key] = source;
    else if (merged[key] === null) delete origins[key];
  }
  for (const name of Object.keys(fields.parameters)) origins[`parameters.${name}`] = source;
  const model = toModel({ ...merged, parameters: { ...base.parameters, ...fields.parameters }, origins });
  return model && { ...model, preset: id };
}

/** A profile that locks the provider leaves only that provider's presets to select. */
export function usablePresets(entries: readonly ResolvedEntry[], { lockedProvider }: Config): Preset[] {
  return effective(entries, 'model-preset').filter(
    ({ fields }) => !lockedProvider || fields.provider === lockedProvider,
  );
}

/** The words name the `.agents` folder that is switched off, if any. Nothing is known of what it holds. */
function describeWhatIsOff({ protocol, workspace }: Config): string | undefined {
  if (!protocol.enabled) return 'the protocol is off';
  const isWorkspaceOff = workspace !== null && !protocol.workspaceEnabled;
  if (!protocol.globalEnabled) return isWorkspaceOff ? 'both layers are off' : 'the global layer is off';
  return isWorkspaceOff ? 'the workspace layer is off' : undefined;
}

/** A `models.json` that could not be read hides its presets. */
export function unreadPresetFile(diagnostics: readonly Diagnostic[]): string | undefined {
  const hiding = ['parse_error', 'io_error', 'limit_exceeded', 'path_escape', 'not_regular_file'];
  return diagnostics.find(({ code, source }) => hiding.includes(code) && /[/\\]models\.json$/i.test(source.path))
    ?.source.path;
}

/** The result ends a sentence whose subject is a preset that is not among `usablePresets`. */
export function whyPresetIsUnusable(
  entries: readonly ResolvedEntry[],
  config: Config,
  id: string,
  unread?: string,
): string {
  const named = entries.filter(
    (entry) => entry.kind === 'model-preset' && entry.id === normalizeId(id) && entry.status !== 'shadowed',
  );
  const status = (named.find((entry) => entry.status !== 'invalid') ?? named[0])?.status;
  if (status === 'effective') return `is not for ${config.lockedProvider}, the provider that the profile locks`;
  if (status) return `is ${status}`;
  if (unread) return `is not among those that are read, and ${unread} cannot be read`;
  const off = describeWhatIsOff(config);
  return off ? `is not among those that are read, and ${off}` : 'does not exist';
}

export function selectModel(
  entries: readonly ResolvedEntry[],
  config: Config,
  diagnostics: Diagnostic[],
): Model | null {
  const base = config.lead.model;
  const selected = config.protocol.selectedPreset;
  if (!selected) return toModel(base);
  const usable = usablePresets(entries, config);
  const preset = usable.find(({ id }) => id === normalizeId(selected.id));
  if (preset) return overlayPreset(base, preset);

  const unread = unreadPresetFile(diagnostics);
  const cause = whyPresetIsUnusable(entries, config, selected.id, unread);
  const withNone = unread
    ? 'Fix models.json, or select no preset.'
    : describeWhatIsOff(config)
      ? 'Turn that on under [dotagents], or select no preset.'
      : 'No preset is usable; add one to models.json.';
  const advice = usable.length > 0 ? `Select one of: ${usable.map(({ id }) => id).join(', ')}.` : withNone;
  const message = `The selected preset ${quote(selected.id)} ${cause}, so nothing runs on it. ${advice}`;
  diagnostics.push(diagnostic('error', 'preset_rejected', message, selected.source));
  return toModel(base);
}

export function checkAgentPresets(
  entries: readonly ResolvedEntry[],
  config: Config,
  found: readonly Diagnostic[],
): Diagnostic[] {
  const unread = unreadPresetFile(found);
  const presets = entries.filter(({ kind }) => kind === 'model-preset');
  const usable = new Set(usablePresets(presets, config).map(({ id }) => id));
  const inEffect = new Set(effective(presets, 'model-preset').map(({ id }) => id));
  const defined = Map.groupBy(presets, ({ id }) => id);
  return effective(entries, 'agent').flatMap((agent) => {
    const {
      fields: { modelPreset },
      referenceAt,
      source,
    } = agent;
    if (modelPreset === null || usable.has(modelPreset)) return [];
    const cause = whyPresetIsUnusable(defined.get(modelPreset) ?? [], config, modelPreset, unread);
    const outcome =
      (unread || defined.has(modelPreset)) && !inEffect.has(modelPreset)
        ? 'so the agent cannot run. Fix or enable that preset'
        : "so the agent gets its parent's model. Name a usable preset of models.json";
    const message = `Agent ${quote(labelOf(agent))} asks for the preset ${quote(modelPreset)}, which ${cause}, ${outcome}, or write "inherit".`;
    const found = diagnostic('warning', 'unresolved_reference', message, referenceAt ?? source);
    // Such an agent was written for Claude Code, and Dotdeck hands it no work while delegation is off.
    const isMinor = CLAUDE_MODELS.includes(modelPreset) && !config.delegation && !unread && !defined.has(modelPreset);
    return isMinor ? { ...found, isMinor } : found;
  });
}
