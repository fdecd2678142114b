import * as z from 'zod';
import { readParameters } from '../../../config/model-parameters.ts';
import type { Endpoint, ModelDescription } from './endpoint.ts';
import { besideV1, fetchJson } from './http.ts';

const schema = z.object({
  models: z.array(
    z.object({
      key: z.string(),
      type: z.string().nullish(),
      variants: z.array(z.string()).nullish(),
      loaded_instances: z
        .array(z.object({ id: z.string(), config: z.object({ context_length: z.number() }) }))
        .nullish(),
      capabilities: z.object({ vision: z.boolean().nullish() }).nullish(),
    }),
  ),
});

/** A request cannot change the length that a model was loaded with. */
export async function describeLmStudioModel(endpoint: Endpoint, signal: AbortSignal): Promise<ModelDescription> {
  const { models } = await fetchJson(
    endpoint,
    { address: besideV1(endpoint.baseUrl, '/api/v1/models'), schema },
    signal,
  );
  const name = endpoint.model.model;
  const isNamed = ({ id }: { id: string }) => id === name;
  const model =
    models.find(({ loaded_instances }) => loaded_instances?.some(isNamed)) ??
    models.find(({ key, variants }) => key === name || key.endsWith(`/${name}`) || variants?.includes(name));
  // For a name that it does not list, LM Studio answers with a model that is loaded.
  const instances = (model ? [model] : models.filter(({ type }) => type !== 'embedding')).flatMap(
    ({ loaded_instances }) => loaded_instances ?? [],
  );
  const named = instances.filter(isNamed);
  const lengths = (named.length > 0 ? named : instances).map(({ config }) => config.context_length);
  const set = readParameters(endpoint.model.parameters).known.contextWindow;
  return {
    contextWindow: lengths.length > 0 ? Math.min(...lengths, set ?? Number.POSITIVE_INFINITY) : null,
    // LM Studio has a format of its own for models that were not trained to call tools.
    takesTools: true,
    takesImages: model?.capabilities?.vision ?? true,
  };
}
