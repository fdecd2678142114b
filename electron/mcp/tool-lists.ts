// A server's lists of tools, resources and prompts are read, checked and kept here.

import { isDeepStrictEqual } from 'node:util';
import { READ_RESOURCE, type ServerDetail, type ServerWarning } from '../../shared/servers.ts';
import { type ServerLimits, serverOffers } from '../../shared/tool-limits.ts';
import { truncate } from '../base/truncate.ts';
import { isMap } from '../formats/values.ts';
import type { Redactor } from '../secrets/redactor.ts';
import { MAX_MESSAGE_BYTES, serverError } from './errors.ts';

type Lists = Pick<ServerDetail, 'tools' | 'resources' | 'prompts'>;
export type ListName = keyof Lists;
type ItemOf<Name extends ListName> = Lists[Name][number];

export interface Listing<Name extends ListName> {
  items: ItemOf<Name>[];
  warnings: ServerWarning[];
}

/** An entry that gives no item is left out. The problem is a clause, such as "it has no name". */
type ParsedItem<Name extends ListName> = { item?: ItemOf<Name>; problem?: string; isValid?: boolean };

const MAX_PAGES = 1000;
const MAX_ITEMS = 10_000;
const MAX_INSTRUCTION_CHARACTERS = 10_000;
const MAX_WARNINGS = 20;
const MAX_WARNING_CHARACTERS = 500;

const textOf = (value: unknown) => (typeof value === 'string' ? value : '');

function readTool({ name, description, inputSchema = {}, execution }: Record<string, unknown>): ParsedItem<'tools'> {
  if (!textOf(name)) return { problem: 'it has no name' };
  if (isMap(execution) && execution.taskSupport === 'required')
    return { problem: 'it runs only as an MCP task, which Dotdeck does not support', isValid: true };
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

const READERS: { [Name in ListName]: (entry: Record<string, unknown>) => ParsedItem<Name> } = {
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

/** Each entry is read alone, so that an odd one costs only itself. */
function readEntries<Name extends ListName>(list: Name, entries: unknown[]): Listing<Name> {
  const listing: Listing<Name> = { items: [], warnings: [] };
  const tools = new Set<string>();
  for (const [index, written] of entries.entries()) {
    const entry = isMap(written) ? written : {};
    const name = textOf(entry.name);
    const { item, problem, isValid }: ParsedItem<Name> = tools.has(name)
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

/** The list is read to its last page. Without `requestPage`, the server has no such list. */
export async function readList<Name extends ListName>(
  name: Name,
  requestPage: ((cursor: unknown) => Promise<Record<string, unknown>>) | undefined,
): Promise<Listing<Name>> {
  const entries: unknown[] = [];
  if (!requestPage) return readEntries(name, entries);
  let cursor: unknown;
  let size = 0;
  for (let pages = 0; pages < MAX_PAGES; pages += 1) {
    const page = await requestPage(cursor);
    const listed = page[name] ?? [];
    if (!Array.isArray(listed)) throw serverError(`Its "${name}" is not a list.`);
    size += JSON.stringify(listed).length;
    if (entries.length + listed.length > MAX_ITEMS || size > MAX_MESSAGE_BYTES) break;
    entries.push(...listed);
    cursor = page.nextCursor;
    if (!cursor) return readEntries(name, entries);
  }
  throw serverError(`Its list of ${name} is too long, or never ends.`);
}

const empty = () => ({ items: [], warnings: [] });

/** The lists are those of a server's latest connection, less the tools that its settings switch off. */
export class ServerLists {
  /** The version goes up whenever the server's tools change, or it says that they have. */
  toolsVersion = 0;
  #lists: { [Name in ListName]: Listing<Name> } = { tools: empty(), resources: empty(), prompts: empty() };
  #instructions = '';
  #mayReadResources = false;

  get readsResources(): boolean {
    return this.#mayReadResources && !this.#lists.tools.items.some(({ name }) => name === READ_RESOURCE);
  }

  get resources(): ServerDetail['resources'] {
    return this.#lists.resources.items;
  }

  setHandshake(
    { instructions, hasResources }: { instructions: string; hasResources: boolean },
    limits: ServerLimits,
  ): void {
    this.#instructions = instructions;
    this.#mayReadResources = hasResources && serverOffers(limits, READ_RESOURCE);
  }

  setList<Name extends ListName>(name: Name, listing: Listing<Name>, limits: ServerLimits): void {
    const lists = { ...this.#lists, [name]: listing };
    const tools = {
      items: lists.tools.items.filter((tool) => serverOffers(limits, tool.name)),
      warnings: lists.tools.warnings.filter(({ tool = '' }) => serverOffers(limits, tool)),
    };
    if (name === 'tools' && !isDeepStrictEqual(tools, this.#lists.tools)) this.toolsVersion += 1;
    this.#lists = { ...lists, tools };
  }

  show(redactor: Redactor): Omit<ServerDetail, 'stderr'> {
    const { tools, resources, prompts } = redactor.value(this.#lists);
    const all = [...tools.warnings, ...resources.warnings, ...prompts.warnings];
    const warnings = all
      .slice(0, MAX_WARNINGS)
      .map((warning) => ({ ...warning, message: truncate(warning.message, MAX_WARNING_CHARACTERS) }));
    if (all.length > MAX_WARNINGS) warnings.push({ message: `There are ${all.length} warnings in all.` });
    return {
      instructions: truncate(redactor.text(this.#instructions), MAX_INSTRUCTION_CHARACTERS),
      tools: tools.items,
      resources: resources.items,
      prompts: prompts.items,
      readsResources: this.readsResources,
      warnings,
    };
  }
}
