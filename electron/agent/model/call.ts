import { type FinishReason, type JSONSchema7, jsonSchema, type ModelMessage, streamText, tool } from 'ai';
import type { ModelContext, Usage } from '../../../shared/chat.ts';
import { DotdeckError } from '../../errors.ts';
import { isMap } from '../../protocol/formats/field.ts';
import type { Echo, ProviderData } from '../sessions/transcript.ts';
import { isComplete } from '../turn.ts';
import type { Endpoint } from './endpoint.ts';
import { CUT_SHORT, toFailure } from './failures.ts';
import { callOptions } from './language-model.ts';

export interface ModelRequest {
  endpoint: Endpoint;
  instructions: string;
  messages: ModelMessage[];
  tools: ModelContext['tools'];
  signal: AbortSignal;
  onText?(text: string): void;
}

export interface RequestedCall {
  callId: string;
  wireName: string;
  /** Null when the arguments were not a JSON object. */
  input: Record<string, unknown> | null;
  data?: ProviderData;
}

export interface ModelReply extends Omit<Echo, 'model'> {
  text: string;
  calls: RequestedCall[];
  finishReason: FinishReason;
  usage: Usage;
}

/** How hosts of open models, such as Together and TGI, say "stop". The SDK passes these on as "other". */
const OTHER_STOPS = /^(eos(_token)?|end_turn|stop(_sequence)?)$/i;

/** One request, with the SDK's retries. It runs no tool. Throws a `DotdeckError` that says what went wrong. */
export async function callModel({
  endpoint,
  instructions,
  messages,
  tools,
  signal,
  onText,
}: ModelRequest): Promise<ModelReply> {
  try {
    const result = streamText({
      ...callOptions(endpoint),
      instructions,
      messages,
      tools: Object.fromEntries(
        tools.map(({ name, description, inputSchema }) => [
          name,
          tool({ description, inputSchema: jsonSchema(inputSchema as JSONSchema7) }),
        ]),
      ),
      abortSignal: signal,
      // The default logs the whole request. Errors arrive in the stream too.
      onError: () => {},
    });
    for await (const part of result.stream) {
      if (part.type === 'error') throw part.error;
      if (part.type === 'text-delta') onText?.(part.text);
    }
    const [step] = await result.steps;
    // A stream that just stops gives no reason of the provider's own.
    if (!step || (step.rawFinishReason === undefined && !isComplete(step.finishReason)))
      throw new DotdeckError('model_failed', CUT_SHORT);

    const { inputTokens = 0, outputTokens = 0 } = step.usage;
    return {
      text: step.text,
      finishReason:
        step.finishReason === 'other' && OTHER_STOPS.test(step.rawFinishReason ?? '') ? 'stop' : step.finishReason,
      usage: { inputTokens, outputTokens },
      data: step.content.findLast((part) => part.type === 'text')?.providerMetadata,
      reasoning: step.content.flatMap((part) =>
        part.type === 'reasoning' ? [{ text: part.text, data: part.providerMetadata }] : [],
      ),
      calls: step.toolCalls.map(({ toolCallId, toolName, input, providerMetadata }) => ({
        callId: toolCallId,
        wireName: toolName,
        input: isMap(input) ? input : null,
        data: providerMetadata,
      })),
    };
  } catch (error) {
    signal.throwIfAborted();
    throw toFailure(error, endpoint);
  }
}
