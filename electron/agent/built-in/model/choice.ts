// This file decides which model an agent gets, from the configuration, the presets and the user's pick.

import { labelOf } from '../../../../shared/agent-names.ts';
import type { ChatChoices } from '../../../../shared/chat.ts';
import { DotdeckError } from '../../../../shared/errors.ts';
import type { Model } from '../../../../shared/manifest.ts';
import { isSameService } from '../../../config/agent-settings.ts';
import type { ModelSettings } from '../../../config/config.ts';
import { normalizeId, valueByFoldedKey } from '../../../formats/names.ts';
import type { ResolvedEntryOf } from '../../../protocol/entry.ts';
import {
  overlayPreset,
  toModel,
  unreadPresetFile,
  usablePresets,
  whyPresetIsUnusable,
} from '../../../protocol/model-selection.ts';
import type { Environment } from '../../../secrets/environment.ts';
import { type Activation, whyWithheld } from '../../../trust/activation.ts';
import { type AgentSetup, explicitSettings } from '../../setup.ts';
import { problemWith } from './endpoint.ts';

export interface ModelChoice {
  model: Model | null;
  /** The notice tells the user why the model is not the one that was asked for. */
  notice?: string;
}

/** The result is null when the preset is not there, not approved, or against the profile's provider lock. */
function presetModel({ entries, resolution: { config } }: Activation, id: string): Model | null {
  const preset = usablePresets(entries, config).find((each) => each.id === normalizeId(id));
  return preset ? overlayPreset(config.lead.model, preset) : null;
}

/** The result is the workspace's preset of this ID, if that preset is not approved. */
export function withheldPreset({ approvals }: Activation, id: string | null) {
  return approvals.find(({ entry, state }) => entry.kind === 'model-preset' && entry.id === id && state !== 'approved');
}

/**
 * Null leaves an agent its parent's model, because no preset has the ID that it names, or the profile locks another
 * provider.
 */
function agentModel(activation: Activation, agentId: string, presetId: string): Model | null {
  const model = presetModel(activation, presetId);
  if (model) return model;
  const withheld = withheldPreset(activation, presetId);
  const named = activation.entries.filter(({ kind, id }) => kind === 'model-preset' && id === presetId);
  const unread = unreadPresetFile(activation.diagnostics);
  if (!withheld && (named.length === 0 ? !unread : named.some(({ status }) => status === 'effective'))) return null;
  const own = named.find(({ status }) => status !== 'shadowed');
  const why = withheld ? whyWithheld(withheld) : own ? `It is ${own.status}.` : `${unread} cannot be read.`;
  throw new DotdeckError(
    'model_unusable',
    `The agent "${agentId}" needs the preset "${presetId}", which cannot be used. ${why}`,
  );
}

/**
 * There is no model while the selected preset is broken, missing or changed, since the explicit model may be another
 * provider's. A preset that was never approved has displaced nothing yet, so the explicit model stays.
 */
export function configuredModel(activation: Activation): Model | null {
  const { model, resolution } = activation;
  const selected = resolution.config.protocol.selectedPreset;
  if (!selected || model?.preset) return model;
  const state = withheldPreset(activation, normalizeId(selected.id))?.state;
  return state === 'pending' || state === 'denied' ? model : null;
}

/** An empty ID picks the explicit model, with no preset over it. */
function pickedModel(activation: Activation, presetId: string): Model | null {
  if (presetId === '') return toModel(activation.resolution.config.lead.model);
  const model = presetModel(activation, presetId);
  if (model) return model;
  // Falling back would send the conversation to a provider that the user did not pick for it.
  const withheld = withheldPreset(activation, normalizeId(presetId));
  const { entries, diagnostics, resolution } = activation;
  const why = withheld
    ? `${whyWithheld(withheld)} Review it in Approvals, or pick`
    : `It ${whyPresetIsUnusable(entries, resolution.config, presetId, unreadPresetFile(diagnostics))}. Pick`;
  throw new DotdeckError('model_unusable', `The preset "${presetId}" cannot be used. ${why} another model.`);
}

/** An explicit delegate has its own keys over the explicit model's. It gets no preset, which is the planner's alone. */
function delegateModel(own: ModelSettings, lead: ModelSettings): Model | null {
  const base = isSameService(lead, own) ? lead : undefined;
  return toModel({
    provider: own.provider ?? lead.provider,
    model: own.model ?? base?.model ?? null,
    baseUrl: own.baseUrl ?? base?.baseUrl ?? null,
    credential: own.credential ?? base?.credential ?? null,
    parameters: { ...base?.parameters, ...own.parameters },
    origins: { ...base?.origins, ...own.origins },
  });
}

function leadChoice(activation: Activation): ModelChoice {
  const model = configuredModel(activation);
  const selected = activation.resolution.config.protocol.selectedPreset?.id;
  if (!selected || model?.preset !== null) return { model };
  const notice = `The selected preset "${selected}" is not used until you approve it, so ${model.provider}/${model.model} answers.`;
  return { model, notice };
}

/** An agent gets the model that its settings or its file name, and otherwise its parent's. */
export function delegateChoice(
  activation: Activation,
  agent: ResolvedEntryOf<'agent'>,
  parent: ModelChoice,
): ModelChoice {
  const { config } = activation.resolution;
  const { fields, source, id } = agent;
  const own = explicitSettings(agent, config)?.agent.model;
  if (own) {
    const model = delegateModel(own, config.lead.model);
    if (model || !own.provider) return { model: model ?? parent.model };
    throw new DotdeckError(
      'model_unusable',
      `The delegate "${id}" names a provider but no model. Set its model in ${source.path}.`,
    );
  }
  if (!fields.modelPreset) return parent;
  const model = agentModel(activation, labelOf(agent), fields.modelPreset);
  const notice = `The agent "${labelOf(agent)}" asks for the model "${fields.modelPreset}", which is not a usable preset, so it gets its parent's model.`;
  return model ? { model } : { model: parent.model, notice };
}

function choiceFor(activation: Activation, { agent, presetId }: AgentSetup): ModelChoice {
  if (presetId !== null) return { model: pickedModel(activation, presetId) };
  return agent ? delegateChoice(activation, agent, leadChoice(activation)) : leadChoice(activation);
}

/** The choice is for the agent that the user or a task talks to. It throws for a preset that cannot be used. */
export function modelFor(activation: Activation, setup: AgentSetup): ModelChoice {
  const { model, notice } = choiceFor(activation, setup);
  return { model: model && { ...model, model: setup.sessionModelName ?? model.model }, notice };
}

export function effortOf(model: Model | null): string | undefined {
  const effort = valueByFoldedKey(model?.parameters, 'reasoningeffort');
  return effort === undefined ? undefined : String(effort);
}

export function listModels(activation: Activation, environment: Environment): ChatChoices['models'] {
  const presetIds = usablePresets(activation.entries, activation.resolution.config).map(({ id }) => id);
  return ['', ...presetIds].flatMap((presetId) => {
    const model = pickedModel(activation, presetId);
    return model
      ? [
          {
            presetId,
            provider: model.provider,
            model: model.model,
            problem: problemWith(model, activation, environment),
          },
        ]
      : [];
  });
}
