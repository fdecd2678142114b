import { isDeepStrictEqual } from 'node:util';
import { READ_RESOURCE, type ServerDetail } from '../../shared/servers.ts';
import { type ServerLimits, serverOffers } from '../../shared/tool-limits.ts';
import type { Redactor } from '../secrets/redactor.ts';
import type { Connection } from './connection.ts';
import type { Listing, ListName } from './tool-lists.ts';
import { capText } from './tool-results.ts';

const MAX_INSTRUCTION_CHARACTERS = 10_000;
const MAX_WARNINGS = 20;
const MAX_WARNING_CHARACTERS = 500;

const empty = () => ({ items: [], warnings: [] });

/** What a server has, as of its latest connection and within its own limits on tools. */
export class Catalogue {
  /** Goes up whenever its tools change, or it says that they have. */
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

  setHandshake({ instructions, hasResources }: Connection, limits: ServerLimits): void {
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
      .map((warning) => ({ ...warning, message: capText(warning.message, MAX_WARNING_CHARACTERS) }));
    if (all.length > MAX_WARNINGS) warnings.push({ message: `Its lists have ${all.length} such entries in all.` });
    return {
      instructions: capText(redactor.text(this.#instructions), MAX_INSTRUCTION_CHARACTERS),
      tools: tools.items,
      resources: resources.items,
      prompts: prompts.items,
      readsResources: this.readsResources,
      warnings,
    };
  }
}
