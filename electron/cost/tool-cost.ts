// This file turns the texts that a tool sends into its figures.
import type { Cost, EntryCost, ToolCost } from '../../shared/context.ts';
import type { ViewedToolId } from '../../shared/loading.ts';
import { forEachInSlices } from '../base/slices.ts';
import type { Sent, SentInput, SentText } from '../tools/cost/sent.ts';
import type { LoadedEntry } from '../tools/load/loader.ts';
import { countTokens } from './counter.ts';

/** These are an entry's texts. Those of a server's tools add to its own. */
export interface EntryTexts extends Omit<EntryCost, keyof Cost | 'tools'>, SentText {
  tools?: (SentText & { id: string })[];
}

/** Once one tool's on-demand texts are longer than this together, each long one is counted from a sample. */
const MAX_EXACT_CHARACTERS = 4_000_000;
const SAMPLE = { run: 128, minRuns: 4, maxStep: 16 };

const sumOf = (counts: readonly (number | null)[]) => counts.reduce<number>((sum, each) => sum + (each ?? 0), 0);
const withTools = (entry: EntryTexts): SentText[] => [entry, ...(entry.tools ?? [])];

export const builtInTexts = (id: string, always: string): EntryTexts => ({
  kind: 'built-in',
  id,
  path: null,
  layer: 'global',
  always,
  onDemand: '',
});

export function textsOfSent(
  { entries, builtIn }: Sent,
  layerOf: (entry: LoadedEntry) => EntryCost['layer'],
  listingOf: SentInput['listingOf'],
): EntryTexts[] {
  return [
    ...entries.map(({ entry, ...texts }) => {
      const { kind, id, path, plugin } = entry;
      const listed = (texts.tools && listingOf(entry)?.tools) ?? [];
      const offTools = listed.flatMap(({ name }) => (texts.tools?.some((tool) => tool.id === name) ? [] : name));
      const extras = { ...(plugin && { plugin }), ...(offTools.length > 0 && { offTools }) };
      return { kind, id, path, layer: layerOf(entry), ...extras, ...texts };
    }),
    ...builtIn.map(({ id, text }) => builtInTexts(id, text)),
  ];
}

/** The runs are taken from the end, so that tools which put different headings on one text share its sample. */
function sampleOf(text: string, step: number): string {
  const stride = SAMPLE.run * Math.min(step, Math.floor(text.length / (SAMPLE.run * SAMPLE.minRuns)));
  if (stride <= SAMPLE.run) return text;
  // Slicing a text that was joined from parts makes it keep a whole copy. This one is dropped at once.
  const copy = `${text} `;
  const runs: string[] = [];
  for (let end = text.length; end >= stride; end -= stride) runs.push(copy.slice(end - SAMPLE.run, end));
  return runs.join('');
}

async function countOnDemand(texts: readonly string[], signal?: AbortSignal): Promise<number[]> {
  const excess = sumOf(texts.map(({ length }) => length)) / MAX_EXACT_CHARACTERS;
  if (excess <= 1) return countTokens(texts, signal);
  // A power of two seldom changes with an edit, so the samples' counts are used again.
  const step = Math.min(SAMPLE.maxStep, 2 ** Math.ceil(Math.log2(excess)));
  const samples: string[] = [];
  await forEachInSlices(texts, (text) => samples.push(sampleOf(text, step)));
  const counts = await countTokens(samples, signal);
  return texts.map(({ length }, index) => Math.round(((counts[index] ?? 0) * length) / (samples[index]?.length || 1)));
}

const countAlways = (texts: readonly SentText[], signal?: AbortSignal) =>
  countTokens(
    texts.map(({ always }) => always ?? ''),
    signal,
  );

/** The total is that of `costOf`, and counts no on-demand text. */
export async function totalOf(entries: readonly EntryTexts[], signal?: AbortSignal): Promise<number> {
  return sumOf(await countAlways(entries.filter(({ always }) => always !== null).flatMap(withTools), signal));
}

export async function costOf(tool: ViewedToolId, all: readonly EntryTexts[], signal?: AbortSignal): Promise<ToolCost> {
  const texts = all.flatMap(withTools);
  const always = await countAlways(texts, signal);
  const onDemand = await countOnDemand(
    texts.map((each) => each.onDemand ?? ''),
    signal,
  );
  // The counts are taken in the order in which `withTools` gave their texts.
  let at = -1;
  const next = (text: SentText): Cost => {
    at += 1;
    return {
      tokens: text.always === null ? null : (always[at] ?? 0),
      onDemandTokens: text.onDemand === null ? null : (onDemand[at] ?? 0),
    };
  };
  const entries = all.map(({ always, onDemand, tools: toolTexts, ...entry }): EntryCost => {
    const own = next({ always, onDemand });
    const tools = toolTexts?.map((each) => ({ id: each.id, ...next(each) }));
    const total = (key: keyof Cost) =>
      own[key] === null ? null : sumOf([own, ...(tools ?? [])].map((each) => each[key]));
    return { ...entry, tokens: total('tokens'), onDemandTokens: total('onDemandTokens'), ...(tools && { tools }) };
  });
  return { tool, tokens: sumOf(entries.map(({ tokens }) => tokens)), entries };
}
