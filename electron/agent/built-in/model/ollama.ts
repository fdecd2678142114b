// This client speaks Ollama's own API, since its `/v1` ignores `num_ctx`, and drops the start of a long request without
// a word. Ollama publishes no package for the AI SDK, and other people's send no `truncate` and lose the errors in a
// stream.

import { randomUUID } from 'node:crypto';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import type {
  LanguageModelV4,
  LanguageModelV4CallOptions,
  LanguageModelV4Message,
  LanguageModelV4StreamPart,
} from '@ai-sdk/provider';
import * as z from 'zod';
import { tryParseJson } from '../../../../shared/json.ts';
import { readParameters } from '../../../config/model-parameters.ts';
import type { ClientSettings, Endpoint, ModelDescription } from './endpoint.ts';
import { bearer, besideV1, fetchJson } from './http.ts';

/** A longer context takes more memory than many machines have, so only the user may ask for one. */
const MAX_DEFAULT_CONTEXT = 32_768;

const showSchema = z.object({
  error: z.never().optional(),
  model_info: z.record(z.string(), z.unknown()).nullish(),
  capabilities: z.array(z.string()).nullish(),
  /** The Modelfile's parameters come one a line. */
  parameters: z.string().nullish(),
  remote_host: z.string().nullish(),
});

export async function describeOllamaModel(endpoint: Endpoint, signal: AbortSignal): Promise<ModelDescription> {
  const { model, parameters } = endpoint.model;
  const request = { address: besideV1(endpoint.baseUrl, '/api/show'), body: { model }, schema: showSchema };
  const shown = await fetchJson(endpoint, request, signal);
  const [, length] = Object.entries(shown.model_info ?? {}).find(([key]) => /^[^.]+\.context_length$/.test(key)) ?? [];
  const maximum = typeof length === 'number' && length > 0 ? length : undefined;
  const inModelfile = Number(/^num_ctx\s+(\d+)/m.exec(shown.parameters ?? '')?.[1] ?? 0);
  // A cloud model always has its whole context.
  const usual = (shown.remote_host && maximum) || Math.max(MAX_DEFAULT_CONTEXT, inModelfile);
  const wanted = readParameters(parameters).known.contextWindow ?? usual;
  return {
    contextWindow: Math.min(wanted, maximum ?? wanted),
    takesTools: shown.capabilities?.includes('tools') ?? true,
    takesImages: shown.capabilities?.includes('vision') ?? true,
  };
}

function toMessages({ role, content }: LanguageModelV4Message): object[] {
  if (role === 'system') return [{ role, content }];
  const parts = [...content];
  const joined = (type: 'text' | 'reasoning') =>
    parts.flatMap((part) => (part.type === type ? part.text : [])).join('');
  if (role === 'user') {
    const images = parts.flatMap((part) => (part.type === 'file' && part.data.type === 'data' ? [part.data.data] : []));
    return [{ role, content: joined('text'), ...(images.length > 0 && { images }) }];
  }
  if (role === 'assistant') {
    const calls = parts.flatMap((part) =>
      part.type === 'tool-call'
        ? { id: part.toolCallId, function: { name: part.toolName, arguments: part.input } }
        : [],
    );
    const thinking = joined('reasoning') || undefined;
    return [{ role, content: joined('text'), thinking, ...(calls.length > 0 && { tool_calls: calls }) }];
  }
  return parts.flatMap((part) =>
    part.type === 'tool-result' && 'value' in part.output
      ? { role, tool_call_id: part.toolCallId, tool_name: part.toolName, content: part.output.value }
      : [],
  );
}

const THINK = {
  none: false,
  minimal: 'low',
  low: 'low',
  medium: 'medium',
  high: 'high',
  xhigh: 'high',
  max: 'high',
} as const;
const toSnakeCase = (name: string) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

function toRequest(model: string, contextWindow: number, call: LanguageModelV4CallOptions): object {
  const { keepAlive, think, format, ...own } = call.providerOptions?.ollama ?? {};
  const { temperature, topP, topK, presencePenalty, frequencyPenalty, seed } = call;
  const options = {
    temperature,
    topP,
    topK,
    presencePenalty,
    frequencyPenalty,
    seed,
    stop: call.stopSequences,
    numPredict: call.maxOutputTokens,
    ...own,
    numCtx: contextWindow,
  };
  return {
    model,
    messages: call.prompt.flatMap(toMessages),
    tools: call.tools?.flatMap((tool) =>
      tool.type === 'function'
        ? {
            type: 'function',
            function: { name: tool.name, description: tool.description, parameters: tool.inputSchema },
          }
        : [],
    ),
    stream: true,
    // Ollama would otherwise drop old messages to fit a request in, and old tokens to fit an answer in.
    truncate: false,
    shift: false,
    think: think ?? (call.reasoning && call.reasoning !== 'provider-default' ? THINK[call.reasoning] : undefined),
    keep_alive: keepAlive,
    format,
    options: Object.fromEntries(Object.entries(options).map(([name, value]) => [toSnakeCase(name), value])),
  };
}

const lineSchema = z.object({
  error: z.unknown().optional(),
  message: z
    .object({
      content: z.string().nullish(),
      thinking: z.string().nullish(),
      tool_calls: z
        .array(z.object({ id: z.string().nullish(), function: z.object({ name: z.string(), arguments: z.unknown() }) }))
        .nullish(),
    })
    .nullish(),
  done: z.boolean().nullish(),
  done_reason: z.string().nullish(),
  prompt_eval_count: z.number().optional(),
  eval_count: z.number().optional(),
});

const parseLine = (line: string) => lineSchema.safeParse(tryParseJson(line || '{}')).data;

/** The parts end with no `finish` when the body stops early, or is not Ollama's. */
async function* toParts(body: ReadableStream<Uint8Array>): AsyncGenerator<LanguageModelV4StreamPart> {
  const open = new Set<'reasoning' | 'text'>();
  for await (const text of createInterface({ input: Readable.from(body), crlfDelay: Number.POSITIVE_INFINITY })) {
    const line = parseLine(text);
    if (!line) return;
    if (line.error) yield { type: 'error', error: line.error };
    const { thinking, content, tool_calls: calls } = line.message ?? {};
    for (const [id, delta] of [
      ['reasoning', thinking],
      ['text', content],
    ] as const) {
      if (!delta) continue;
      if (!open.has(id)) yield { type: `${id}-start`, id };
      open.add(id);
      yield { type: `${id}-delta`, id, delta };
    }
    for (const { id, function: call } of calls ?? [])
      yield {
        type: 'tool-call',
        toolCallId: id ?? randomUUID(),
        toolName: call.name,
        input: JSON.stringify(call.arguments ?? {}),
      };
    if (!line.done) continue;
    for (const id of open) yield { type: `${id}-end`, id };
    const raw = line.done_reason ?? 'stop';
    yield {
      type: 'finish',
      finishReason: { raw, unified: raw === 'stop' || raw === 'length' ? raw : 'other' },
      usage: {
        inputTokens: { total: line.prompt_eval_count, noCache: undefined, cacheRead: undefined, cacheWrite: undefined },
        outputTokens: { total: line.eval_count, text: undefined, reasoning: undefined },
      },
    };
  }
}

export function ollamaModel(
  settings: ClientSettings,
  model: string,
  contextWindow = MAX_DEFAULT_CONTEXT,
): LanguageModelV4 {
  return {
    specificationVersion: 'v4',
    provider: 'ollama',
    modelId: model,
    supportedUrls: {},
    doGenerate: () => Promise.reject(new Error('Dotdeck only streams.')),
    async doStream(call) {
      const { body } = await settings.fetch(besideV1(settings.baseURL, '/api/chat'), {
        method: 'POST',
        headers: { ...bearer(settings.apiKey), 'content-type': 'application/json' },
        body: JSON.stringify(toRequest(model, contextWindow, call)),
        signal: call.abortSignal,
      });
      return { stream: ReadableStream.from(body ? toParts(body) : []) };
    },
  };
}
