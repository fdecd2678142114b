// This file says what OpenCode sends for each entry.
import path from 'node:path';
import type { LoadedEntry } from '../load/loader.ts';
import { serverToolName } from '../load/opencode/servers.ts';
import { skillElement } from './gemini.ts';
import {
  asPrompt,
  bodyOf,
  hasResources,
  inJson,
  listed,
  proseOfSize,
  type Sender,
  sentAlways,
  sentByState,
  sentOf,
  type Texts,
} from './sender.ts';
import type { SentInput, ServerListing } from './sent.ts';

const textOf = ({ sending }: LoadedEntry, saved: string) => sending?.text ?? bodyOf(saved);

function instructions(entry: LoadedEntry, saved: string): Texts {
  if (entry.sending?.isPrompt) return asPrompt(entry, saved);
  const text = `Instructions from: ${entry.path}\n${saved}\n`;
  return sentByState(entry, text, `<system-reminder>\n${text}</system-reminder>`);
}

function skill(entry: LoadedEntry, saved: string): Texts {
  const { id, path: file, description } = entry;
  const text = `<skill_content name="${id}">\n# Skill: ${id}\n\n${bodyOf(saved)}\n\n${path.dirname(file)}${proseOfSize(48)}`;
  return listed(entry, description === undefined ? '' : skillElement(entry), text);
}

function agent(entry: LoadedEntry, saved: string): Texts {
  const prompt = textOf(entry, saved);
  if (entry.sending?.isPrompt && prompt) return asPrompt(entry, prompt);
  return listed(entry, inJson(`- ${entry.id}: ${entry.description ?? proseOfSize(12)}\n`), prompt);
}

function server({ id, sending }: LoadedEntry, { instructions: text, tools: all }: ServerListing): Texts {
  const tools = all
    .filter(({ name }) => sending?.offers?.(name) ?? true)
    .map(({ name, description, inputSchema }) => {
      const parameters = { properties: {}, ...inputSchema, additionalProperties: false };
      const definition = { type: 'function', function: { name: serverToolName(id, name), description, parameters } };
      return { id: name, always: JSON.stringify(definition), onDemand: '' };
    });
  // The instructions are left out with the last of the tools.
  const isSent = text !== '' && (tools.length > 0 || all.length === 0);
  return {
    ...sentAlways(isSent ? `  <server name="${id}">\n${text.replace(/^/gm, '    ')}\n  </server>\n` : ''),
    tools,
  };
}

export const opencodeSender = (input: SentInput): Sender => ({
  kinds: {
    instructions,
    skill,
    command: (entry, saved) => ({ always: '', onDemand: textOf(entry, saved) }),
    agent,
    plugin: () => ({
      always: null,
      onDemand: null,
      note: 'This is code, and only running it would show what it adds.',
    }),
  },
  server,
  builtIn: (sent) => ({
    'Heading of server instructions':
      sentOf(sent, 'mcp-server').length > 0 && '<mcp_instructions>\n</mcp_instructions>\n',
    'Tools for resources': hasResources(sent, input) && proseOfSize(279),
  }),
});
