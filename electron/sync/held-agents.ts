// A tool's sub-agents, in each form that it may keep them in.
import path from 'node:path';
import { stringify } from 'smol-toml';
import { editFrontMatter, type FrontMatterChanges } from '../formats/front-matter-edit.ts';
import { fold } from '../formats/names.ts';
import { isMap } from '../formats/values.ts';
import type { AgentFormat } from './adapter.ts';
import type { SyncContext } from './context.ts';
import { Keys } from './keys.ts';
import { editText, inFile } from './kinds/kind-syncer.ts';
import { readMarkdown } from './markdown.ts';
import { json, toml, valueAt } from './syntax.ts';

/** What every tool has a place for. */
export interface Agent {
  description: string;
  prompt: string;
}

export interface HeldAgent {
  file: string;
  spelling: string;
  agent: Agent;
  /** Its other keys, its limits among them. */
  rest: Record<string, unknown>;
  /** Text that a comment has cut off. */
  cut: string[];
  hasComments: boolean;
  /** Sets or removes the keys in `limits`, and leaves its others. */
  write(agent: Agent, limits: FrontMatterChanges): void;
  remove(): void;
}

const countHashes = (text: string) => text.split('#').length - 1;

/** Takes the keys with these names out, in whatever letter case they are. */
function split(values: object, { fixed = {} }: AgentFormat, ...names: string[]) {
  const isTaken = (key: string) => names.some((name) => fold(name) === fold(key));
  const pairs = Object.entries(values);
  return {
    keys: new Keys(Object.fromEntries(pairs.flatMap(([key, value]) => (isTaken(key) ? [[fold(key), value]] : [])))),
    rest: Object.fromEntries(pairs.filter(([key, value]) => !isTaken(key) && value !== null && value !== fixed[key])),
  };
}

function readAgent(format: AgentFormat, text: string) {
  const markdown = format.suffix === '.toml' ? undefined : readMarkdown(text);
  const values = markdown?.keys ?? (toml.parse(text) as object);
  const { keys, rest } = split(values, format, 'name', 'description', ...(markdown ? [] : ['developer_instructions']));
  const agent: Agent = {
    description: keys.text('description')?.trim() ?? '',
    prompt: markdown?.body ?? keys.text(fold('developer_instructions'))?.trim() ?? '',
  };
  // A `#` that is in no key and no value starts a comment.
  const hasComments = countHashes(text) > countHashes(JSON.stringify([values, markdown?.body]));
  return { agent, name: keys.text('name')?.trim(), rest, cut: markdown?.cut ?? [], hasComments };
}

function writeAgent(format: AgentFormat, text: string, name: string, agent: Agent, limits: FrontMatterChanges): string {
  const { description, prompt } = agent;
  if (format.suffix !== '.toml') {
    // The tool would not enforce a limit under a key that is spelt otherwise.
    const misspelt = Object.keys(readMarkdown(text).keys).filter(
      (key) =>
        !Object.hasOwn(limits, key) && Object.keys(limits).some((limit) => limits[limit] && fold(limit) === fold(key)),
    );
    const cleared = editFrontMatter(text, Object.fromEntries(misspelt.map((key) => [key, null])));
    return editFrontMatter(
      cleared,
      { ...(!format.isNamedByFile && { name }), description, ...format.fixed, ...limits },
      prompt,
    );
  }
  const keys = Object.entries({ name, description, ...limits, developer_instructions: prompt });
  const present = toml.parse(text);
  const absent = keys.filter(([key, value]) => value !== undefined && valueAt(present, [key]) === undefined);
  // Keys of the top level must come before any table.
  const whole = (absent.length > 0 ? `${stringify(Object.fromEntries(absent)).trimEnd()}\n` : '') + text;
  return toml.edit(
    whole,
    keys.map(([key, value]) => ({ at: [key], value })),
  );
}

export function writeAgentFile(
  site: SyncContext,
  format: AgentFormat,
  file: string,
  name: string,
  agent: Agent,
  limits: FrontMatterChanges,
): void {
  editText(site, file, (text) => inFile(file, () => writeAgent(format, text, name, agent, limits)));
}

export function agentInFile(site: SyncContext, format: AgentFormat, file: string): HeldAgent {
  const { name, ...reading } = readAgent(format, site.draft.readText(file) ?? '');
  const spelling = (!format.isNamedByFile && name) || path.basename(file).replace(/(?:\.agent)?\.\w+$/, '');
  return {
    ...reading,
    file,
    spelling,
    write: (agent, limits) => writeAgentFile(site, format, file, spelling, agent, limits),
    remove: () => site.draft.remove(file),
  };
}

/** OpenCode's `agent` map. One with no prompt only adjusts an agent that is defined elsewhere. */
export function agentsInConfig({ draft }: SyncContext, format: AgentFormat, file: string): HeldAgent[] {
  const map = valueAt(json.parse(draft.readText(file) ?? ''), ['agent']);
  return Object.entries(isMap(map) ? map : {}).map(([spelling, value]): HeldAgent => {
    const { keys, rest } = split(isMap(value) ? value : {}, format, 'description', 'prompt');
    const at = ['agent', spelling];
    return {
      file,
      spelling,
      agent: { description: keys.text('description')?.trim() ?? '', prompt: keys.text('prompt')?.trim() ?? '' },
      rest,
      cut: [],
      hasComments: false,
      write: (agent, limits) =>
        draft.editJson(
          file,
          Object.entries({ ...agent, ...limits }).map(([key, value]) => ({ at: [...at, key], value })),
        ),
      remove: () => draft.editJson(file, [{ at }]),
    };
  });
}
