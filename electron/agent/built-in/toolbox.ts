// This file puts together an agent's tools and the system prompt that goes with them.
import { type as systemName } from 'node:os';
import type { ModelContext, RequestPreview, TracedText } from '../../../shared/chat.ts';
import { DotdeckError } from '../../../shared/errors.ts';
import type { ServerPool } from '../../mcp/pool.ts';
import { effective } from '../../protocol/entry.ts';
import { maskModel } from '../../protocol/kinds/model-preset.ts';
import type { Activation } from '../../trust/activation.ts';
import { rulesWith } from '../rules.ts';
import type { AgentServices, Run } from '../run.ts';
import { type AgentSetup, setupFor } from '../setup.ts';
import type { ReadyModel } from './model/capabilities.ts';
import { effortOf } from './model/choice.ts';
import { type Delegate, delegateCatalogue, delegateTool } from './tools/delegate.ts';
import { maskGuardedValues } from './tools/files/guarded-files.ts';
import { fileTools } from './tools/files/index.ts';
import { knowledgeTools } from './tools/knowledge.ts';
import { type ServerAccess, serverTools } from './tools/mcp.ts';
import { fitTools } from './tools/provider-limits.ts';
import { shellTool } from './tools/shell.ts';
import { ruleCatalogue, skillCatalogue, skillTool } from './tools/skill.ts';
import type { Tool } from './tools/tool.ts';
import { byWireName } from './tools/wire-names.ts';

export interface Toolbox {
  /** The key is the name that the model calls a tool by. */
  tools: Map<string, Tool>;
  context: ModelContext;
  /** Each message says why a server's tools are missing. */
  missing: { server: string; message: string }[];
  /** The toolbox is stale once a server's tools have changed. Opening it again gives the new ones. */
  isStale(): boolean;
}

type ToolboxInput = Pick<Run, 'services' | 'activation' | 'folder' | 'notes' | 'signal' | 'checkSkill'> &
  Partial<Pick<Run, 'transcript'>> &
  ServerAccess;

function situationNote({ folder, notes }: ToolboxInput): string {
  const today = new Date().toLocaleDateString('en-CA');
  return [`Working folder: ${folder}`, `Date: ${today}`, `System: ${systemName()}`, ...notes].join('\n');
}

/** The result holds the tools that a setup allows, and all that the model is told beside the messages. */
async function assemble(
  run: ToolboxInput,
  setup: AgentSetup,
  seenFiles: Map<string, string>,
  delegate: Delegate,
  readyModel?: ReadyModel,
) {
  const { environment, store, knowledge } = run.services;
  const { resolution } = run.activation;
  const { folder, checkSkill } = run;
  const context = {
    folder,
    sessionId: run.transcript?.sessionId,
    effort: effortOf(readyModel?.endpoint.model ?? null),
  };
  const toolContext = { ...context, resolution, skills: setup.skills, environment, store, seenFiles, checkSkill };
  const listed = setup.skills.filter(({ fields }) => !fields.disableModelInvocation);
  const rules = rulesWith(run.activation, 'model_decision');
  const takesTools = readyModel?.capabilities.maxTools !== 0;
  const remote = await serverTools(
    run,
    (id) => takesTools && setup.restrictions.every((each) => each.mayUseServer(id)),
  );
  const restricted = [
    ...fileTools(toolContext),
    shellTool(toolContext),
    ...(listed.length + rules.length > 0 ? [skillTool(toolContext, rules)] : []),
    ...knowledgeTools(knowledge, resolution),
    ...remote.tools,
  ].filter(({ name, server }) => setup.restrictions.every((each) => each.offers({ tool: name, server })));
  // The delegation setting alone decides whether `delegate` is offered.
  const offered = byWireName([
    ...restricted,
    ...(setup.delegates.length > 0 ? [delegateTool(setup.delegates, delegate)] : []),
  ]);
  const { tools, leftOut } = readyModel ? fitTools(offered, readyModel) : { tools: offered, leftOut: [] };

  const skills = tools.has('skill') ? listed : [];
  const delegates = tools.has('delegate') ? setup.delegates : [];
  const own = (label: string, text: string): TracedText => ({ label, source: null, text });
  const servers = [...new Set([...tools.values()].flatMap(({ server }) => server ?? []))];
  const parts = [
    ...setup.prompt,
    own('Situation', situationNote(run)),
    ...(skills.length > 0 ? [own('Skill catalogue', skillCatalogue(skills))] : []),
    ...(rules.length > 0 && tools.has('skill') ? [own('Rule catalogue', ruleCatalogue(rules))] : []),
    ...(delegates.length > 0 ? [own('Delegates', delegateCatalogue(delegates))] : []),
    ...servers.flatMap((id) => remote.instructions.get(id) ?? []),
  ];
  const modelContext: Omit<ModelContext, 'model'> = {
    parts,
    tools: [...tools].map(([name, { description, inputSchema, source = null }]) => ({
      name,
      description,
      inputSchema,
      source,
    })),
    skills: skills.map(({ id, source }) => ({ id, source })),
    delegates: delegates.map(({ id, source }) => ({ id, source })),
    servers,
  };
  return { tools, modelContext, missing: [...remote.missing, ...leftOut], isStale: remote.isStale, toolContext };
}

/** Opening a toolbox starts the servers that the setup allows. */
export async function openToolbox(
  run: Run,
  setup: AgentSetup,
  readyModel: ReadyModel,
  seenFiles: Map<string, string>,
  delegate: Delegate,
): Promise<Toolbox> {
  const { tools, modelContext, missing, isStale, toolContext } = await assemble(
    run,
    setup,
    seenFiles,
    delegate,
    readyModel,
  );
  await maskGuardedValues(toolContext, run.signal);
  const context = run.services.environment.redactor.value({
    model: maskModel(readyModel.endpoint.model),
    ...modelContext,
  });
  return { tools, context, missing, isStale };
}

/** The preview comes from the same code as a run. A server counts with the tools that it last listed. */
export async function previewRequest(
  services: AgentServices,
  activation: Activation,
  pool: ServerPool,
): Promise<RequestPreview> {
  const refuse = () => Promise.reject(new DotdeckError('refused', 'A preview starts nothing.'));
  const known = new Set(pool.list().flatMap(({ id, identity }) => (identity === null ? [] : id)));
  const listTools = async (id: string) => (known.has(id) ? { ...pool.detail(id), isStale: () => false } : refuse());
  const servers = { listTools, call: refuse };
  const folder = activation.resolution.config.workspace ?? services.home;
  const input = { services, activation, servers, folder, notes: [], signal: new AbortController().signal };
  const setup = setupFor(activation, null);
  const { tools, modelContext, missing } = await assemble(input, setup, new Map(), refuse);

  const byServer = Map.groupBy(modelContext.tools, ({ name }) => tools.get(name)?.server);
  const inEffect = new Set(effective(activation.entries, 'mcp-server').map(({ id }) => id));
  return services.environment.redactor.value({
    parts: [
      ...modelContext.parts
        .slice(setup.prompt.length)
        .map(({ label, text }) => ({ kind: 'notes' as const, label, text })),
      ...[...byServer].map(([server, group]) => ({
        kind: 'tools' as const,
        label: server === undefined ? 'Built-in tools' : `Tools of ${server}`,
        text: JSON.stringify(group.map(({ name, description, inputSchema }) => ({ name, description, inputSchema }))),
      })),
    ],
    unknownServers: [...new Set(missing.map(({ server }) => server))].filter(
      (id) => inEffect.has(id) && !known.has(id),
    ),
  });
}
