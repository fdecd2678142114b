// Each provider lists its models at its own address and in its own shape.
import * as z from 'zod';
import type { Endpoint } from './endpoint.ts';
import { besideV1, type JsonRequest } from './http.ts';

export type ModelList = (endpoint: Endpoint) => JsonRequest<string[]>;

/** A list does not say what a model is for, but these words in its name do. */
const NOT_FOR_CHAT = /embed|whisper|tts|transcribe|dall-e|gpt-image|moderation|rerank/i;

const ids = z.array(z.object({ id: z.string() })).transform((models) => models.map(({ id }) => id));
// Together gives a bare array.
const openAiShape = z.union([z.object({ data: ids }).transform(({ data }) => data), ids]);
const forChat = (names: string[]) => names.filter((name) => !NOT_FOR_CHAT.test(name));

export const OPENAI_LIST: ModelList = ({ baseUrl }) => ({
  address: `${baseUrl}/models`,
  schema: openAiShape.transform(forChat),
});

export const ANTHROPIC_LIST: ModelList = ({ baseUrl, apiKey }) => ({
  address: `${baseUrl}/models?limit=1000`,
  headers: { 'x-api-key': apiKey, 'anthropic-version': '2023-06-01' },
  schema: openAiShape,
});

export const GOOGLE_LIST: ModelList = ({ baseUrl, apiKey }) => ({
  address: `${baseUrl}/models?pageSize=1000`,
  headers: { 'x-goog-api-key': apiKey },
  schema: z
    .object({
      models: z.array(z.object({ name: z.string(), supportedGenerationMethods: z.array(z.string()).nullish() })),
    })
    .transform(({ models }) =>
      forChat(
        models
          .filter((model) => model.supportedGenerationMethods?.includes('generateContent') ?? true)
          .map(({ name }) => name.replace(/^models\//, '')),
      ),
    ),
});

export const OLLAMA_LIST: ModelList = ({ baseUrl }) => ({
  address: besideV1(baseUrl, '/api/tags'),
  schema: z
    .object({ models: z.array(z.object({ name: z.string() })).nullable() })
    .transform(({ models }) => forChat(models?.map(({ name }) => name) ?? [])),
});
