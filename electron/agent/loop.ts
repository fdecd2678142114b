import type { Item, ModelContext } from '../../shared/chat.ts';
import { namesServer } from '../../shared/tool-names.ts';
import { DotdeckError } from '../errors.ts';
import { composePrompt } from '../protocol/merge.ts';
import { unreadPresetFile } from '../protocol/model.ts';
import { runCalls } from './calls.ts';
import { compact, isNearlyFull } from './compaction.ts';
import { toMessages, visibleItems } from './history.ts';
import { createLimit } from './limit.ts';
import { callModel, type ModelReply } from './model/call.ts';
import { withheldPreset } from './model/choice.ts';
import { type Endpoint, endpointOf } from './model/endpoint.ts';
import { agentPlan, type Plan } from './plan.ts';
import type { Run } from './run.ts';
import { openToolbox, type Toolbox } from './toolbox.ts';
import type { HandOver } from './tools/delegate.ts';
import { isComplete, type LastReply, whyIncomplete } from './turn.ts';

const MAX_STEPS = 100;
const MAX_COMPACTIONS_A_STEP = 3;

/** One agent at work in one thread of the transcript. */
interface Speaker {
  run: Run;
  parentId: number | null;
  endpoint: Endpoint;
  /** `provider/model`. */
  modelName: string;
  context: Toolbox['context'];
  contextId: string;
}

/** One model call, written into the transcript as it streams. */
async function answer({ run, parentId, endpoint, modelName, context, contextId }: Speaker): Promise<ModelReply> {
  const { transcript, signal } = run;
  const { redactor } = run.services.environment;
  const echoOf = (item: Item) => (transcript.echoOf(item)?.model === modelName ? transcript.echoOf(item) : undefined);
  // Redacted again, since a secret may have become known after a message was stored.
  const messages = redactor.value(toMessages(visibleItems(transcript.thread(parentId)), echoOf));
  const item = transcript.add({
    type: 'answer',
    parentId,
    text: '',
    state: 'streaming',
    model: modelName,
    contextId,
    usage: null,
  });
  const stream = redactor.stream();
  const onText = (text: string) => transcript.append(item, stream.push(text));
  let reply: ModelReply | undefined;
  try {
    reply = await callModel({
      endpoint,
      instructions: composePrompt(context.parts),
      messages,
      tools: context.tools,
      signal,
      onText,
    });
    // A provider refuses signed reasoning whose text a mask has changed.
    const reasoning = reply.reasoning?.filter(({ text, data }) => !(data && redactor.holdsSecret(text)));
    transcript.setEcho(item, { model: modelName, data: reply.data, reasoning });
    return reply;
  } finally {
    transcript.append(item, stream.flush());
    if (reply) transcript.update(item, { state: isComplete(reply.finishReason) ? 'done' : 'cut', usage: reply.usage });
    else transcript.update(item, { state: item.text ? 'cut' : 'replaced' });
  }
}

async function answerWithinContext(speaker: Speaker): Promise<ModelReply> {
  const { run, parentId, endpoint, context } = speaker;
  const fixedLength = composePrompt(context.parts).length + JSON.stringify(context.tools).length;
  if (isNearlyFull(visibleItems(run.transcript.thread(parentId)), fixedLength, endpoint))
    await compact(run, parentId, endpoint);
  for (let compactions = 0; ; compactions += 1) {
    try {
      return await answer(speaker);
    } catch (error) {
      const isFull = error instanceof DotdeckError && error.code === 'context_full';
      if (!isFull || compactions === MAX_COMPACTIONS_A_STEP || !(await compact(run, parentId, endpoint))) throw error;
    }
  }
}

/** A delegate that has no model to talk to makes the run need attention, since its parent cannot mend that. */
function delegatePlan(run: Run, agent: Parameters<HandOver>[0], parent: Plan): Plan {
  try {
    const plan = agentPlan(run.activation, agent, parent);
    endpointOf(plan.model, run.activation, run.services.environment);
    return plan;
  } catch (error) {
    if (error instanceof DotdeckError) run.reasons.push({ code: 'delegate_unusable', message: error.message });
    throw error;
  }
}

function handOverFrom(run: Run, parent: Plan): HandOver {
  const limit = createLimit(run.activation.resolution.config.maxParallelDelegations);
  return (agent, task, parentId) =>
    limit(async () => {
      run.signal.throwIfAborted();
      const plan = delegatePlan(run, agent, parent);
      run.transcript.add({ type: 'user', parentId, text: task, invoked: null });
      const reply = await runAgent(run, plan, parentId, new Map());
      const reason = whyIncomplete(reply);
      if (!reason) return reply.text;
      const said = reply.text.trim() ? `\n\nWhat it had said:\n${reply.text}` : '';
      return { isError: true, text: `The agent "${agent.id}" did not finish. ${reason.message}${said}` };
    });
}

/**
 * Tells the user what the agent goes without, unless that was so at the lead's last request too. A server that was
 * granted is instead a reason for attention, each time. Gives the context to store, for the next comparison.
 */
function reportMissing(run: Run, plan: Plan, parentId: number | null, { context, missing }: Toolbox): ModelContext {
  const { transcript, activation } = run;
  const last = transcript.thread(null).findLast((item) => item.type === 'answer');
  const before = last && transcript.context(last.contextId);
  const servers = context.servers ?? [];
  const grants = run.permissions.grants();
  const notices = plan.modelNotice ? [plan.modelNotice] : [];
  for (const { server, message } of missing) {
    const isMeantToWork = !servers.includes(server) && grants.some((grant) => namesServer(grant, server));
    if (isMeantToWork) run.reasons.push({ code: 'server_unavailable', message });
    else notices.push(message);
  }
  // A delegate has fewer servers than its parent by design.
  for (const id of parentId === null ? (before?.servers ?? []) : [])
    if (!servers.includes(id) && !missing.some(({ server }) => server === id))
      notices.push(`The MCP server "${id}" is no longer approved or in effect, so its tools are gone.`);
  const { preset } = context.model;
  if (withheldPreset(activation, preset))
    notices.push(`The workspace's preset "${preset}" is not approved, so your own preset of that name answers.`);
  // A file that does not parse may hold the preset that was meant to answer.
  else if (preset && unreadPresetFile(activation.diagnostics.filter(({ source }) => source.layer === 'workspace')))
    notices.push(`The workspace's models.json cannot be read, so your own preset "${preset}" answers.`);

  const redacted = run.services.environment.redactor.value(notices);
  for (const text of redacted)
    if (!before?.notices?.includes(text)) transcript.add({ type: 'notice', parentId, level: 'info', text });
  return { ...context, notices: redacted };
}

/** Lets an agent answer and call tools until its model stops. Throws if it fails or is stopped. */
export async function runAgent(
  run: Run,
  plan: Plan,
  parentId: number | null,
  seenFiles: Map<string, string>,
): Promise<LastReply> {
  const { transcript } = run;
  const endpoint = endpointOf(plan.model, run.activation, run.services.environment);
  const { provider, model, preset } = endpoint.model;
  if (preset) run.presetIds.add(preset);
  const toolbox = await openToolbox(run, plan, endpoint.model, seenFiles, handOverFrom(run, plan));
  const { tools, context } = toolbox;
  const contextId = transcript.addContext(reportMissing(run, plan, parentId, toolbox));
  const modelName = `${provider}/${model}`;
  const speaker = { run, parentId, endpoint, modelName, context, contextId };

  for (let step = 0; step < MAX_STEPS; step += 1) {
    const reply = await answerWithinContext(speaker);
    if (transcript.isDetached)
      throw new DotdeckError('database_replaced', 'The database was replaced, so this run could not be recorded.');
    // The arguments of an answer that ended early may be only half there.
    if (!isComplete(reply.finishReason) || reply.calls.length === 0)
      return { text: run.services.environment.redactor.text(reply.text), finishReason: reply.finishReason };

    const calls = reply.calls.map(({ callId, wireName, input, data }) => {
      const tool = tools.get(wireName)?.name ?? wireName;
      const blank = { subject: '', question: null, diff: null, output: '', source: null };
      const item = transcript.add({
        type: 'tool',
        parentId,
        tool,
        callId,
        wireName,
        input: input ?? {},
        state: 'waiting',
        ...blank,
      });
      transcript.setEcho(item, { model: modelName, data });
      return { item, input };
    });
    await runCalls(run, plan, tools, calls);
  }
  throw new DotdeckError(
    'step_limit',
    `The agent has taken ${MAX_STEPS} steps without finishing, and was stopped. Retry lets it go on.`,
  );
}
