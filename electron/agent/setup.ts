import { labelOf } from '../../shared/agent-names.ts';
import type { TracedText } from '../../shared/chat.ts';
import { DotdeckError } from '../../shared/errors.ts';
import { KINDS } from '../../shared/kinds.ts';
import type { Model, PromptPart } from '../../shared/manifest.ts';
import type { Config, DelegateSettings } from '../config/config.ts';
import { normalizeId } from '../formats/names.ts';
import { effective, type ResolvedEntryOf } from '../protocol/entry.ts';
import { resolve } from '../protocol/resolve.ts';
import type { Activation } from '../trust/activation.ts';
import { type Restriction, restrictionsOf, toolList } from './allow-list.ts';
import { agentModel, chooseModel, configuredModel, delegateModel } from './built-in/model/choice.ts';
import { findAgent, nameAmong } from './find-agent.ts';

/** Who an agent is for the length of one run. */
export interface AgentSetup {
  /** Null for the lead. */
  agentId: string | null;
  prompt: TracedText[];
  model: Model | null;
  /** Tells the user why the model is not the one that was asked for. */
  modelNotice?: string;
  restrictions: Restriction[];
  skills: ResolvedEntryOf<'skill'>[];
  /** The agents that it can hand work to. */
  delegates: ResolvedEntryOf<'agent'>[];
}

function trace({ kind, source, text }: PromptPart): TracedText {
  return { label: kind === 'system' ? 'Explicit system prompt' : KINDS[kind].heading, source, text };
}

function explicitSettings({ id, source }: ResolvedEntryOf<'agent'>, config: Config): DelegateSettings | undefined {
  return source.layer === 'explicit'
    ? config.delegates.find(({ spelling }) => normalizeId(spelling) === id)
    : undefined;
}

/** The skills under an explicit delegate's own `skills.paths`, read when it is first used. */
function ownSkills({ agent }: DelegateSettings, config: Config): ResolvedEntryOf<'skill'>[] {
  if (agent.skillPaths.length === 0) return [];
  const { entries } = resolve({
    ...config,
    lead: agent,
    workspace: null,
    protocol: { ...config.protocol, enabled: false },
  });
  return entries.flatMap((entry) =>
    entry.kind === 'skill' && entry.source.layer === 'explicit' && entry.state === 'usable' ? [entry] : [],
  );
}

function leadSetup(activation: Activation): AgentSetup {
  const { entries, promptParts, delegates, resolution } = activation;
  const model = configuredModel(activation);
  const selected = resolution.config.protocol.selectedPreset?.id;
  const modelNotice =
    selected && model?.preset === null
      ? `The selected preset "${selected}" is not used until you approve it, so ${model.provider}/${model.model} answers.`
      : undefined;
  const delegateIds = new Set(delegates);
  return {
    agentId: null,
    prompt: promptParts.map(trace),
    model,
    modelNotice,
    restrictions: toolList(resolution.config.lead.tools),
    skills: effective(entries, 'skill'),
    delegates: effective(entries, 'agent').filter(({ id }) => delegateIds.has(id)),
  };
}

function modelOf(
  activation: Activation,
  agent: ResolvedEntryOf<'agent'>,
  parent: AgentSetup,
): Pick<AgentSetup, 'model' | 'modelNotice'> {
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
  if (!fields.modelPreset) return { model: parent.model, modelNotice: parent.modelNotice };
  const model = agentModel(activation, labelOf(agent), fields.modelPreset);
  const modelNotice = `The agent "${labelOf(agent)}" asks for the model "${fields.modelPreset}", which is no usable preset, so it gets its parent's.`;
  return model ? { model } : { model: parent.model, modelNotice };
}

/** An agent under `parent`: its own prompt and model, at most the parent's tools, and nobody to delegate to. */
export function delegateSetup(
  activation: Activation,
  agent: ResolvedEntryOf<'agent'>,
  parent: AgentSetup,
  picked?: Model | null,
): AgentSetup {
  const { config } = activation.resolution;
  const { fields, source, id } = agent;
  const explicit = explicitSettings(agent, config);
  const own: TracedText[] = explicit
    ? explicit.agent.system.map((part) => ({ label: `Delegate ${id}`, source: part.source, text: part.text }))
    : [{ label: `Agent ${labelOf(agent)}`, source, text: fields.prompt }];
  const isShared = ({ kind }: PromptPart) =>
    kind !== 'system' && (kind !== 'repo-instructions' || explicit?.agent.repoInstructions);
  const shared = explicit && config.isQuorum ? activation.promptParts.filter(isShared).map(trace) : [];

  const inherited = parent.skills.filter((skill) => fields.skills?.includes(skill.id) ?? true);
  const added = explicit
    ? ownSkills(explicit, config).filter((skill) => !inherited.some((other) => other.id === skill.id))
    : [];
  return {
    agentId: id,
    prompt: [...own, ...shared].filter(({ text }) => text),
    ...(picked === undefined ? modelOf(activation, agent, parent) : { model: picked }),
    restrictions: [...parent.restrictions, ...restrictionsOf(fields)],
    skills: [...inherited, ...added],
    delegates: [],
  };
}

/** An agent's prompt, which it has even while its model cannot be used. */
export function promptFor(activation: Activation, agentId: string | null): TracedText[] {
  return setupFor(activation, agentId, '').prompt;
}

/** The lead for null, else the agent with this ID or name, talked to directly. A preset that the user picked replaces its model. */
export function setupFor(activation: Activation, agentId: string | null, presetId: string | null = null): AgentSetup {
  const lead = leadSetup(activation);
  const picked = presetId === null ? undefined : chooseModel(activation, presetId);
  if (agentId === null) return picked === undefined ? lead : { ...lead, model: picked, modelNotice: undefined };
  const agents = effective(activation.entries, 'agent');
  const agent = findAgent(agents, agentId);
  if (agent) return delegateSetup(activation, agent, lead, picked);
  const others = agents.length > 0 ? ` These are: ${agents.map((each) => nameAmong(agents, each)).join(', ')}.` : '';
  throw new DotdeckError('not_found', `No agent "${agentId}" is in effect here.${others}`);
}
