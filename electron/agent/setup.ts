import { labelOf } from '../../shared/agent-names.ts';
import type { TracedText } from '../../shared/chat.ts';
import { DotdeckError } from '../../shared/errors.ts';
import { KINDS } from '../../shared/kinds.ts';
import type { PromptPart } from '../../shared/manifest.ts';
import type { Config, DelegateSettings } from '../config/config.ts';
import { normalizeId } from '../formats/names.ts';
import { effective, type ResolvedEntryOf } from '../protocol/entry.ts';
import { resolve } from '../protocol/resolve.ts';
import type { Activation } from '../trust/activation.ts';
import { type Restriction, restrictionsOf, restrictionsOfList } from './allow-list.ts';
import { findAgent, nameAmong } from './find-agent.ts';

/** A setup says who an agent is for the length of one run, whichever runner answers. */
export interface AgentSetup {
  /** The agent is null for the lead. */
  agent: ResolvedEntryOf<'agent'> | null;
  prompt: TracedText[];
  /** The user's pick replaces the agent's own model. It is null for no pick, and empty for the model of config.toml. */
  presetId: string | null;
  /** A session goes on with the model of this name, even where its preset now names another. */
  sessionModelName?: string;
  restrictions: Restriction[];
  skills: ResolvedEntryOf<'skill'>[];
  /** The agent can hand work to these. */
  delegates: ResolvedEntryOf<'agent'>[];
}

function trace({ kind, source, text }: PromptPart): TracedText {
  return { label: kind === 'system' ? 'Configured prompt' : KINDS[kind].heading, source, text };
}

export function explicitSettings(
  { id, source }: ResolvedEntryOf<'agent'>,
  config: Config,
): DelegateSettings | undefined {
  return source.layer === 'explicit'
    ? config.delegates.find(({ spelling }) => normalizeId(spelling) === id)
    : undefined;
}

/** The skills under an explicit delegate's own `skills.paths` are read only when the delegate is used. */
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
  const delegateIds = new Set(delegates);
  return {
    agent: null,
    prompt: promptParts.map(trace),
    presetId: null,
    restrictions: restrictionsOfList(resolution.config.lead.tools),
    skills: effective(entries, 'skill'),
    delegates: effective(entries, 'agent').filter(({ id }) => delegateIds.has(id)),
  };
}

/** An agent under `parent` has its own prompt, at most the parent's tools, and nobody to delegate to. */
export function delegateSetup(activation: Activation, agent: ResolvedEntryOf<'agent'>, parent: AgentSetup): AgentSetup {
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
    agent,
    prompt: [...own, ...shared].filter(({ text }) => text),
    presetId: null,
    restrictions: [...parent.restrictions, ...restrictionsOf(fields)],
    skills: [...inherited, ...added],
    delegates: [],
  };
}

/** A null ID stands for the lead. Any other is the ID or name of an agent that is talked to directly. */
export function setupFor(activation: Activation, agentId: string | null, presetId: string | null = null): AgentSetup {
  const lead = leadSetup(activation);
  if (agentId === null) return { ...lead, presetId };
  const agents = effective(activation.entries, 'agent');
  const agent = findAgent(agents, agentId);
  if (agent) return { ...delegateSetup(activation, agent, lead), presetId };
  const others = agents.length > 0 ? ` These are: ${agents.map((each) => nameAmong(agents, each)).join(', ')}.` : '';
  throw new DotdeckError('not_found', `No agent "${agentId}" is in effect here.${others}`);
}
