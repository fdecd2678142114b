import { setTimeout as delay } from 'node:timers/promises';
import type { Client } from '@modelcontextprotocol/sdk/client/index.js';
import type { RequestOptions } from '@modelcontextprotocol/sdk/shared/protocol.js';
import { ListToolsResultSchema } from '@modelcontextprotocol/sdk/types.js';
import type { ServerDetail } from '../../shared/servers.ts';
import { MAX_MESSAGE_BYTES, serverFailure } from './failures.ts';

export type Lists = Pick<ServerDetail, 'tools' | 'resources' | 'prompts'>;
export type ListName = keyof Lists;
type Page<Name extends ListName> = { items: Lists[Name][number][]; nextCursor?: string };
type PageReader<Name extends ListName> = (
  client: Client,
  params: { cursor?: string },
  options: RequestOptions,
) => Promise<Page<Name>>;

const MAX_PAGES = 1000;
const MAX_ITEMS = 10_000;
const REST_MS = 50;

const PAGE_READERS: { [Name in ListName]: PageReader<Name> } = {
  async tools(client, params, options) {
    // `listTools` compiles each output schema, and one that it cannot compile would cost the whole list.
    const page = await client.request({ method: 'tools/list', params }, ListToolsResultSchema, options);
    const items = page.tools.map(({ name, description = '', inputSchema }) => ({ name, description, inputSchema }));
    return { ...page, items };
  },
  async resources(client, params, options) {
    const page = await client.listResources(params, options);
    return { ...page, items: page.resources.map(({ uri, name, description = '' }) => ({ uri, name, description })) };
  },
  async prompts(client, params, options) {
    const page = await client.listPrompts(params, options);
    const items = page.prompts.map(({ name, description = '', arguments: inputs = [] }) => ({
      name,
      description,
      arguments: inputs.map((input) => input.name),
    }));
    return { ...page, items };
  },
};

/** Pages to the end. */
export async function readList<Name extends ListName>(client: Client, name: Name, options: RequestOptions) {
  const items: Page<Name>['items'] = [];
  if (!client.getServerCapabilities()?.[name]) return items;
  let cursor: string | undefined;
  let size = 0;
  for (let pages = 0; pages < MAX_PAGES; pages += 1) {
    const page = await PAGE_READERS[name](client, { cursor }, options);
    size += JSON.stringify(page.items).length;
    if (items.length + page.items.length > MAX_ITEMS || size > MAX_MESSAGE_BYTES) break;
    items.push(...page.items);
    cursor = page.nextCursor;
    if (!cursor) return items;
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
