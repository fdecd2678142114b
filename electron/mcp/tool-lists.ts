import { setTimeout as delay } from 'node:timers/promises';
import type { Client } from '@modelcontextprotocol/sdk/client/index.js';
import type { RequestOptions } from '@modelcontextprotocol/sdk/shared/protocol.js';
import { ResultSchema } from '@modelcontextprotocol/sdk/types.js';
import type { ServerDetail, ServerWarning } from '../../shared/servers.ts';
import { isMap } from '../formats/values.ts';
import { MAX_MESSAGE_BYTES, serverFailure } from './errors.ts';

type Lists = Pick<ServerDetail, 'tools' | 'resources' | 'prompts'>;
export type ListName = keyof Lists;
type ItemOf<Name extends ListName> = Lists[Name][number];

export interface Listing<Name extends ListName> {
  items: ItemOf<Name>[];
  warnings: ServerWarning[];
}

/** With no item, it is left out. The problem is a clause, such as "it has no name". */
type Reading<Name extends ListName> = { item?: ItemOf<Name>; problem?: string; isValid?: boolean };

const MAX_PAGES = 1000;
const MAX_ITEMS = 10_000;
const REST_MS = 50;

const textOf = (value: unknown) => (typeof value === 'string' ? value : '');

function readTool({ name, description, inputSchema = {}, execution }: Record<string, unknown>): Reading<'tools'> {
  if (!textOf(name)) return { problem: 'it has no name' };
  if (isMap(execution) && execution.taskSupport === 'required')
    return { problem: 'it runs only as an MCP task, which Dotdeck lacks', isValid: true };
  if (!isMap(inputSchema) || ![inputSchema.type ?? 'object'].flat().includes('object'))
    return { problem: 'its "inputSchema" does not describe an object' };
  const { properties, required, ...rest } = inputSchema;
  if (!isMap(properties ?? {}) || !Array.isArray(required ?? []))
    return { problem: 'its "inputSchema" has a malformed "properties" or "required"' };
  // Providers refuse a null in either place.
  const schema = { ...rest, type: 'object', ...(properties ? { properties } : {}), ...(required ? { required } : {}) };
  return {
    item: { name: textOf(name), description: textOf(description), inputSchema: schema },
    problem: inputSchema.type ? undefined : 'has no "type" in its "inputSchema", so "object" is assumed',
  };
}

const READERS: { [Name in ListName]: (entry: Record<string, unknown>) => Reading<Name> } = {
  tools: readTool,
  resources: ({ uri, name, description }) =>
    textOf(uri)
      ? { item: { uri: textOf(uri), name: textOf(name) || textOf(uri), description: textOf(description) } }
      : { problem: 'it has no URI' },
  prompts({ name, description, arguments: inputs }) {
    if (!textOf(name)) return { problem: 'it has no name' };
    const names = [inputs].flat().flatMap((input) => (isMap(input) && textOf(input.name)) || []);
    return { item: { name: textOf(name), description: textOf(description), arguments: names } };
  },
};

/** Reads each entry alone, so that an odd one costs only itself. */
function readEntries<Name extends ListName>(list: Name, entries: unknown[]): Listing<Name> {
  const listing: Listing<Name> = { items: [], warnings: [] };
  const tools = new Set<string>();
  for (const [index, written] of entries.entries()) {
    const entry = isMap(written) ? written : {};
    const name = textOf(entry.name);
    const { item, problem, isValid }: Reading<Name> = tools.has(name)
      ? { problem: 'an earlier tool has that name' }
      : READERS[list](entry);
    if (item) listing.items.push(item);
    if (item && list === 'tools') tools.add(name);
    if (!problem) continue;
    const subject = `Its ${list.slice(0, -1)} ${name ? JSON.stringify(name) : `number ${index + 1}`}`;
    listing.warnings.push({
      message: item ? `${subject} ${problem}.` : `${subject} is left out, because ${problem}.`,
      ...(list === 'tools' && { tool: name, isBrokenTool: !item && !isValid }),
    });
  }
  return listing;
}

/** Pages to the end. */
export async function readList<Name extends ListName>(
  client: Client,
  name: Name,
  options: RequestOptions,
): Promise<Listing<Name>> {
  const entries: unknown[] = [];
  if (!client.getServerCapabilities()?.[name]) return readEntries(name, entries);
  let cursor: unknown;
  let size = 0;
  for (let pages = 0; pages < MAX_PAGES; pages += 1) {
    const page = await client.request({ method: `${name}/list`, params: { cursor } }, ResultSchema, options);
    const listed = page[name] ?? [];
    if (!Array.isArray(listed)) throw serverFailure(`Its "${name}" is not a list.`);
    size += JSON.stringify(listed).length;
    if (entries.length + listed.length > MAX_ITEMS || size > MAX_MESSAGE_BYTES) break;
    entries.push(...listed);
    cursor = page.nextCursor;
    if (!cursor) return readEntries(name, entries);
  }
  throw serverFailure(`Its list of ${name} is too long, or never ends.`);
}

/** However often it is asked for, `work` runs once at a time, and once more for all who asked meanwhile. */
export function coalesced(work: () => Promise<void>): () => Promise<void> {
  let rested: Promise<unknown> = Promise.resolve();
  let next: Promise<void> | undefined;
  return () => {
    if (next) return next;
    next = rested.then(() => {
      next = undefined;
      return work();
    });
    rested = next.catch(() => {}).then(() => delay(REST_MS));
    return next;
  };
}
