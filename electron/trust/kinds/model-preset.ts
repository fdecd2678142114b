import { isProviderId, PROVIDERS } from '../../../shared/providers.ts';
import { effective, type ResolvedEntryOf } from '../../protocol/entry.ts';
import { fingerprintOf, presetInputs } from '../../protocol/fingerprint.ts';
import { expandableTexts } from '../../protocol/kinds/index.ts';
import { maskModel } from '../../protocol/kinds/model-preset.ts';
import { overlayPreset } from '../../protocol/model-selection.ts';
import type { Resolution } from '../../protocol/resolve.ts';
import { modelTexts } from '../../protocol/variable-uses.ts';
import { maskText } from '../../secrets/masking.ts';
import { type ApprovableOf, type ApprovalRules, displacedBy, fact, noteOnReplaced } from './approval-rules.ts';

/**
 * A workspace's preset needs approval only if it would send prompts or a key somewhere that the user did not choose.
 */
function redirectsPrompts(preset: ResolvedEntryOf<'model-preset'>, resolution: Resolution): boolean {
  const lower = displacedBy(preset, resolution);
  const otherwise =
    lower?.kind === 'model-preset' && lower.state === 'usable' ? lower.fields : resolution.config.lead.model;
  const { provider, baseUrl, credential } = preset.fields;
  return baseUrl !== null || credential !== null || provider !== otherwise.provider;
}

export const presetRules: ApprovalRules<ApprovableOf<'model-preset'>> = {
  findApprovable: (resolution) =>
    effective(resolution.entries, 'model-preset')
      .filter((entry) => entry.source.layer === 'workspace' && redirectsPrompts(entry, resolution))
      .map((entry) => ({
        entry,
        scope: resolution.config.workspace ?? '',
        policy: 'prompt',
        fingerprint: fingerprintOf(presetInputs(entry.fields)),
      })),

  facts({ entry }, _resolution, masked) {
    const { provider, baseUrl, credential } = masked ? maskModel(entry.fields) : entry.fields;
    return [...fact('Provider', provider), ...fact('Base URL', baseUrl), ...fact('Credential', credential)];
  },

  consequences({ entry }, resolution, environment) {
    const model = overlayPreset(resolution.config.lead.model, entry);
    const usual = model && isProviderId(model.provider) ? PROVIDERS[model.provider].baseUrl : null;
    // The workspace's own address is not masked, or what looks like a password could hide its host.
    const address = entry.fields.baseUrl ?? maskText(model?.baseUrl ?? usual ?? 'no address yet');
    return {
      effect: `When this preset is used, your prompts and the files that the agent reads go to ${address}.`,
      // An address that the workspace chose gets only the key that the workspace names.
      texts: model && entry.fields.baseUrl === null ? modelTexts(model, environment) : expandableTexts(entry),
      notes: noteOnReplaced(entry, resolution),
    };
  },
};
