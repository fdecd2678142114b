import {
  type JSONSchema7,
  type JSONValue,
  jsonSchema,
  type ModelMessage,
  NoOutputGeneratedError,
  streamText,
  tool,
} from 'ai';
import type { ModelContext, Usage } from '../../../../shared/chat.ts';
import { DotdeckError, messageOf } from '../../../../shared/errors.ts';
import { PROVIDERS } from '../../../../shared/providers.ts';
import type { KnownParameters } from '../../../config/model-parameters.ts';
import { isMap } from '../../../formats/values.ts';
import { type FinishReason, isComplete } from '../../runner.ts';
import type { Endpoint } from './endpoint.ts';
import { toFailure } from './failures.ts';
import { knownParameters, prepareCall } from './language-model.ts';
import { traitsOf } from './providers.ts';
import { ThinkTagFilter } from './think-tag.ts';

type ProviderData = Record<string, Record<string, JSONValue | undefined>>;

export interface ModelRequest {
  endpoint: Endpoint;
  /** The length is in tokens, and null when it is not known. */
  contextWindow: number | null;
  instructions: string;
  messages: ModelMessage[];
  tools: ModelContext['tools'];
  /** These settings replace the user's parameters. */
  settings?: Pick<KnownParameters, 'maxOutputTokens' | 'stopSequences'>;
  signal: AbortSignal;
  onText?(text: string): void;
}

export interface RequestedCall {
  callId: string;
  wireName: string;
  /** The input is null when the arguments were not a JSON object. */
  input: Record<string, unknown> | null;
  data?: ProviderData;
}

export interface ModelReply {
  text: string;
  /** The provider wants this data, like the reasoning, sent back with the answer. */
  data?: ProviderData;
  reasoning?: { text: string; data?: ProviderData }[];
  calls: RequestedCall[];
  finishReason: FinishReason;
  usage: Usage;
  /** The provider's package did not send these of the user's parameters, which have the AI SDK's names. */
  unsent: string[];
}

/**
 * One answer's text, reasoning and arguments share this limit, which is twice what a model writes in 128,000 tokens.
 */
const MAX_CHARACTERS = 1_000_000;

/** Hosts of open models, such as Together and TGI, say "stop" in these ways. The SDK passes them on as "other". */
const OTHER_STOPS = /^(eos(_token)?|end_turn|stop(_sequence)?)$/i;
/** Anthropic and Mistral say in these ways that the context filled up. The SDK passes them on as "length". */
const CONTEXT_STOPS = /^(model_context_window_exceeded|model_length)$/;

function finishReasonOf(reason: FinishReason, raw: string, usage: Usage, contextWindow: number | null): FinishReason {
  // Servers stop a few tokens short of the window.
  const isAtWindow = contextWindow !== null && usage.inputTokens + usage.outputTokens >= contextWindow * 0.99;
  if (CONTEXT_STOPS.test(raw) || (reason === 'length' && isAtWindow)) return 'context-full';
  return reason === 'other' && OTHER_STOPS.test(raw) ? 'stop' : reason;
}

/** An answer that does not come, or does not end, is aborted. A keep-alive is no sign of progress. */
function watchProgress(endpoint: Endpoint) {
  const seconds = knownParameters(endpoint).idleTimeout ?? traitsOf(endpoint).idleSeconds;
  const controller = new AbortController();
  const stop = (message: string) => controller.abort(new DotdeckError('model_failed', message));
  const silence = `${PROVIDERS[endpoint.providerId].label} wrote nothing for ${seconds} s, so the request was ended. Try again, or raise the model's idle_timeout parameter.`;
  const timer = setTimeout(stop, seconds * 1000, silence);
  let characters = 0;
  return {
    signal: controller.signal,
    advance(text: string) {
      if (text) timer.refresh();
      characters += text.length;
      if (characters > MAX_CHARACTERS)
        stop(`The answer passed ${MAX_CHARACTERS.toLocaleString('en')} characters without ending, and was stopped.`);
    },
    fail: (error: unknown) => controller.abort(toFailure(error, endpoint)),
    end: () => clearTimeout(timer),
  };
}

/** Such an error says only that a stream gave no reason for its end. The body tells more. */
const isUnexplainedEnd = (error: unknown) =>
  NoOutputGeneratedError.isInstance(error) || /without a finish reason/.test(messageOf(error));

async function stream(request: ModelRequest, progress: ReturnType<typeof watchProgress>): Promise<ModelReply> {
  const { endpoint, contextWindow, instructions, messages, tools, signal, onText } = request;
  const { options, exchange } = await prepareCall(endpoint, contextWindow);
  const dependsOnField = traitsOf(endpoint).reasoning === 'same-field';
  const result = streamText({
    ...options,
    ...request.settings,
    instructions,
    messages,
    tools: Object.fromEntries(
      tools.map(({ name, description, inputSchema }) => [
        name,
        tool({ description, inputSchema: jsonSchema(inputSchema as JSONSchema7) }),
      ]),
    ),
    abortSignal: AbortSignal.any([signal, progress.signal]),
    maxRetries: 0,
    // The default logs the whole request. Errors arrive in the stream too.
    onError: () => {},
  });

  const filter = new ThinkTagFilter();
  let text = '';
  const say = (more: string) => {
    text += more;
    if (more) onText?.(more);
  };
  for await (const part of result.stream) {
    if (part.type === 'error' && !isUnexplainedEnd(part.error)) progress.fail(part.error);
    if (part.type === 'text-delta' || part.type === 'reasoning-delta') progress.advance(part.text);
    if (part.type === 'tool-input-delta') progress.advance(part.delta);
    // Reasoning that the provider keeps to itself shows only by its blocks.
    if (part.type === 'reasoning-start' || part.type === 'tool-call') progress.advance(' ');
    if (part.type === 'text-delta' && !progress.signal.aborted) say(filter.push(part.text));
  }
  if (exchange.errorField) progress.fail(exchange.errorField);
  progress.signal.throwIfAborted();
  // An empty body fails here, and is explained below.
  const [step] = await Promise.resolve(result.steps).catch(() => []);
  // A stream that just stops gives no reason of the provider's own.
  const isUnexplained = !step?.rawFinishReason && !(step && isComplete(step.finishReason));
  if (!step || (isUnexplained && !exchange.isDone)) throw exchange.whyUnfinished(Boolean(step?.content.length));

  const { inputTokens = 0, outputTokens = 0 } = step.usage;
  const usage = { inputTokens, outputTokens };
  const finishReason = isUnexplained
    ? 'stop'
    : finishReasonOf(step.finishReason, step.rawFinishReason ?? '', usage, contextWindow);
  say(filter.flush(isComplete(finishReason)));
  const keepsReasoning = !dependsOnField || /"reasoning_content":\s*"/.test(exchange.head);
  return {
    text,
    finishReason,
    usage,
    unsent: (step.warnings ?? [])
      .flatMap((warning) =>
        warning.type === 'unsupported' ? warning.feature : 'setting' in warning ? warning.setting : [],
      )
      .filter((name) => Object.hasOwn(knownParameters(endpoint), name)),
    data: step.content.findLast((part) => part.type === 'text')?.providerMetadata,
    reasoning: step.content.flatMap((part) =>
      part.type === 'reasoning' && keepsReasoning ? [{ text: part.text, data: part.providerMetadata }] : [],
    ),
    calls: step.toolCalls.map(({ toolCallId, toolName, input, providerMetadata }) => ({
      callId: toolCallId,
      wireName: toolName,
      input: isMap(input) ? input : null,
      data: providerMetadata,
    })),
  };
}

/** A call is one request, and runs no tool. A failure is a `DotdeckError` that says what went wrong. */
export async function callModel(request: ModelRequest): Promise<ModelReply> {
  const progress = watchProgress(request.endpoint);
  try {
    const reply = await stream(request, progress);
    request.signal.throwIfAborted();
    return reply;
  } catch (error) {
    request.signal.throwIfAborted();
    progress.fail(error);
    throw progress.signal.reason;
  } finally {
    progress.end();
  }
}
