import { DotdeckError } from '../../../shared/errors.ts';
import { createLimit } from '../limit.ts';
import type { Run } from '../run.ts';
import { type AgentSetup, agentPlan } from '../setup.ts';
import { isComplete, type LastReply, whyIncomplete } from '../turn.ts';
import { endpointOf } from './model/endpoint.ts';
import { Speaker } from './model-client.ts';
import { runCalls } from './tool-calls.ts';
import { openToolbox } from './toolbox.ts';
import type { HandOver } from './tools/delegate.ts';

const MAX_STEPS = 100;

/** A delegate that has no model to talk to makes the run need attention, since its parent cannot mend that. */
function delegatePlan(run: Run, agent: Parameters<HandOver>[0], parent: AgentSetup): AgentSetup {
  try {
    const plan = agentPlan(run.activation, agent, parent);
    endpointOf(plan.model, run.activation, run.services.environment);
    return plan;
  } catch (error) {
    if (error instanceof DotdeckError) run.reasons.push({ code: 'delegate_unusable', message: error.message });
    throw error;
  }
}

function handOverFrom(run: Run, parent: AgentSetup): HandOver {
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

/** Lets an agent answer and call tools until its model stops. Throws if it fails or is stopped. */
export async function runAgent(
  run: Run,
  plan: AgentSetup,
  parentId: number | null,
  seenFiles: Map<string, string>,
): Promise<LastReply> {
  const { transcript } = run;
  const endpoint = endpointOf(plan.model, run.activation, run.services.environment);
  if (endpoint.model.preset) run.presetIds.add(endpoint.model.preset);
  const handOver = handOverFrom(run, plan);
  const speaker = await Speaker.start({
    run,
    plan,
    parentId,
    endpoint,
    openToolbox: (receiver) => openToolbox(run, plan, receiver, seenFiles, handOver),
  });

  for (let step = 0; step < MAX_STEPS; step += 1) {
    const reply = await speaker.answer();
    const { tools, window, modelName } = speaker;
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
    await runCalls(run, plan, tools, calls, window);
  }
  throw new DotdeckError(
    'step_limit',
    `The agent has taken ${MAX_STEPS} steps without finishing, and was stopped. Retry lets it go on.`,
  );
}
