// This file says what Claude Code sends for each entry.
import path from 'node:path';
import { serverOffers } from '../../../shared/tool-limits.ts';
import { isInside } from '../../fs/confinement.ts';
import { claudeCode } from '../claude-code.ts';
import { valueAt } from '../formats/keys.ts';
import { Context } from '../load/claude-code/context.ts';
import { asMarkdown, isOff, isOn, textOf } from '../load/claude-code/front-matter.ts';
import { asInstructions } from '../load/claude-code/imports.ts';
import { managedFolder } from '../load/claude-code/places.ts';
import { normalised } from '../load/claude-code/servers.ts';
import { charactersOfContext, modelOf, positive } from '../load/claude-code/skill-budget.ts';
import type { LoadedEntry } from '../load/loader.ts';
import { textsOf } from '../load/values.ts';
import {
  hasResources,
  type ListedTool,
  listed,
  proseOfSize,
  type Sender,
  sentByState,
  sentOf,
  type Texts,
} from './sender.ts';
import type { SentEntry, SentInput, ServerListing } from './sent.ts';

/** A server's instructions and its tools' descriptions are cut at these lengths. */
const MAX_LENGTH = { atStart: 4096, onSearch: 16_384 };
const DEFAULT_PERCENT = 10;
const RESOURCE_TOOLS = 'ListMcpResourcesTool\nReadMcpResourceDirTool\nReadMcpResourceTool\n';

const isMemory = ({ kind, path: file, importedBy }: LoadedEntry) =>
  kind === 'instructions' && !importedBy && path.basename(file) === 'MEMORY.md';

function originOf({ path: file, importedBy = file }: LoadedEntry, { places }: Context): string {
  if (isInside(importedBy, places.user)) return "user's private global instructions for all projects";
  return path.basename(importedBy) === 'CLAUDE.local.md'
    ? "user's private project instructions, not checked in"
    : 'project instructions, checked into the codebase';
}

/** The notes are sent as a quotation, and a warning follows those that are cut. */
function memoryTexts({ path: file, cut, reason }: LoadedEntry, saved: string): Texts {
  const kept = Buffer.from(saved).subarray(0, cut?.keptBytes).toString().trim();
  const always = `Contents of ${file}${proseOfSize(cut ? 125 : 50)}\n\n${kept.replace(/^/gm, '> ')}\n`;
  return { always, onDemand: '', ...(cut && { note: reason }) };
}

function toolsOfAgent(keys: Record<string, unknown>): string {
  const namesAt = (key: string) => textsOf(keys[key]).flatMap((list) => list.match(/(?:\([^)]*\)|[^,\s])+/g) ?? []);
  const [allowed, denied] = [namesAt('tools'), namesAt('disallowedTools')];
  if (allowed.length > 0) return allowed.filter((name) => !denied.includes(name)).join(', ');
  return denied.length > 0 ? `All tools except ${denied.join(', ')}` : 'All tools';
}

/** Tool search is on by default, with any base URL. With `auto`, the schemas are sent too while they are shorter than `from`. */
function searchOf(context: Context): { isOn: boolean; from: number } {
  const value = textOf(context.variable('ENABLE_TOOL_SEARCH').value) ?? '';
  const [isAuto, percent = DEFAULT_PERCENT] = /^auto(?::(\d+))?$/.exec(value) ?? [];
  const isBarred =
    isOff(value) ||
    Number(percent) >= 100 ||
    isOn(context.variable('CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS').value) ||
    /claude-3(-5)?-haiku/.test(modelOf(context)) ||
    context.denial(['ToolSearch']);
  return { isOn: !isBarred, from: isAuto ? (charactersOfContext(context) * Number(percent)) / 100 : 0 };
}

function serversOf(context: Context, input: SentInput) {
  const settings = context.settings.map(({ data }) => data);
  const setLength = positive(context.variable('CLAUDE_CODE_MAX_MCP_DESCRIPTION_LENGTH').value);
  const cut = (text: string, usual: number, most = setLength ?? usual) =>
    text.length > most ? `${text.slice(0, most)}… [truncated]` : text;
  const nameOf = ({ id }: LoadedEntry, { name }: ListedTool) => `mcp__${normalised(id)}__${normalised(name)}`;
  const define = (entry: LoadedEntry, tool: ListedTool, most = MAX_LENGTH.atStart) =>
    JSON.stringify({
      name: nameOf(entry, tool),
      description: cut(tool.description, most),
      input_schema: tool.inputSchema,
    });
  function offered(entry: LoadedEntry, listing?: ServerListing): ListedTool[] {
    const limits = claudeCode.servers.switches?.(settings, normalised(entry.id), null) ?? {};
    return listing?.tools.filter(({ name }) => serverOffers(limits, normalised(name))) ?? [];
  }
  const mayWait = ({ definition }: LoadedEntry) => valueAt(definition, ['alwaysLoad']) !== true;

  const search = searchOf(context);
  const waiting = input.entries.filter(
    (each) => each.kind === 'mcp-server' && each.state === 'loaded' && mayWait(each),
  );
  const sizeOf = (entry: LoadedEntry) =>
    offered(entry, input.listingOf(entry)).reduce((sum, tool) => sum + define(entry, tool).length, 0);
  const defers =
    search.isOn && (search.from === 0 || waiting.reduce((sum, each) => sum + sizeOf(each), 0) >= search.from);

  function server(entry: LoadedEntry, listing: ServerListing): Texts {
    const [isNamed, isDeferred] = [search.isOn && mayWait(entry), defers && mayWait(entry)];
    const tools = offered(entry, listing).map((tool) => ({
      id: tool.name,
      always: (isNamed ? `${nameOf(entry, tool)}\n` : '') + (isDeferred ? '' : define(entry, tool)),
      onDemand: isDeferred ? define(entry, tool, MAX_LENGTH.onSearch) : '',
    }));
    const always = listing.instructions && `## ${entry.id}\n${cut(listing.instructions, MAX_LENGTH.atStart)}\n\n`;
    const note = isDeferred
      ? "Claude Code sends only its tools' names, and a tool's schema once the model asks for it."
      : isNamed && "Dotdeck takes the servers' tools to be below the share at which ENABLE_TOOL_SEARCH defers them.";
    return { always, onDemand: '', tools, ...(note && { note }) };
  }
  return { server, resourceTools: (search.isOn ? RESOURCE_TOOLS : '') + (defers ? '' : proseOfSize(467)) };
}

export function claudeCodeSender(input: SentInput): Sender {
  const { files, start } = input;
  const context = new Context(files, start, managedFolder(start.platform));
  const markdownOf = ({ path: file }: LoadedEntry) => files.parse(file, asMarkdown).value ?? { keys: {}, body: '' };
  const { server, resourceTools } = serversOf(context, input);

  function instructions(entry: LoadedEntry, saved: string): Texts {
    if (isMemory(entry)) return memoryTexts(entry, saved);
    // The loader leaves spaces where a comment stood.
    const text = files.parse(entry.path, asInstructions).value?.text.replace(/^ +$\n?/gm, '');
    return sentByState(
      entry,
      `Contents of ${entry.path} (${originOf(entry, context)}):\n\n${text}\n\n`,
      `<system-reminder>\nContents of ${entry.path}:\n\n${text}\n</system-reminder>\n`,
    );
  }
  const isInstructed = (sent: readonly SentEntry[]) =>
    sentOf(sent, 'instructions', 'rule').some(({ entry }) => !isMemory(entry));

  return {
    kinds: {
      instructions,
      rule: instructions,
      skill: (entry) =>
        listed(entry, '', `Base directory for this skill: ${path.dirname(entry.path)}\n\n${markdownOf(entry).body}`),
      command: (entry) => listed(entry, '', markdownOf(entry).body),
      agent(entry) {
        const { keys, body } = markdownOf(entry);
        return listed(entry, `- ${entry.id}: ${entry.description ?? ''} (Tools: ${toolsOfAgent(keys)})\n`, body);
      },
    },
    server,
    builtIn: (sent) => ({
      'Heading of instructions': isInstructed(sent) && proseOfSize(46),
      'Heading of server instructions': sentOf(sent, 'mcp-server').length > 0 && proseOfSize(23),
      'Tools for resources': hasResources(sent, input) && resourceTools,
    }),
  };
}
