// A tool's sub-agents are read here from each form that it may keep them in: Markdown, TOML and a map in JSON.
import path from 'node:path';
import { readJson } from '../../formats/json.ts';
import { toPlainText } from '../../formats/line-endings.ts';
import { fold } from '../../formats/names.ts';
import { readToml } from '../../formats/toml.ts';
import { isMap } from '../../formats/values.ts';
import { KeyReader, valueAt } from '../formats/keys.ts';
import type { AgentFormat, CodingTool } from '../tool.ts';
import {
  type FileReader,
  findFiles,
  hasComments,
  type ReadResult,
  readEach,
  readMarkdown,
  readSettings,
  type TextReader,
} from './files.ts';

/** Every tool has a place for these two texts. */
export interface AgentText {
  description: string;
  prompt: string;
}

export interface ToolAgent {
  file: string;
  /** An agent in a JSON file stands at these keys. Any other has its file to itself. */
  at?: string[];
  name: string;
  text: AgentText;
  /** The agent's limits are among these keys. */
  otherKeys: Record<string, unknown>;
  /** Each phrase names a comment that may have been meant as text. */
  cutComments: string[];
  hasComments: boolean;
}

/** The failures are those of the folders and of the files alike. */
export interface ToolAgents extends ReadResult<ToolAgent> {
  /** Every item of the `agent` maps is here. One with no prompt only adjusts an agent that is defined elsewhere. */
  inline: ToolAgent[];
}

export interface AgentSettings {
  /** The result holds the keys that each settings file lays over the agent with this name. */
  overridesOf(name: string): object[];
  /** Each message names a settings file that may limit an agent and cannot be read. */
  problems: string[];
}

/** Codex keeps an agent's prompt under this key. */
export const TOML_PROMPT_KEY = 'developer_instructions';

/** The keys with these names, in whatever letter case, are parted from the others. */
function splitKeys(values: object, { requiredKeys = {} }: AgentFormat, ...names: string[]) {
  const isTaken = (key: string) => names.some((name) => fold(name) === fold(key));
  const pairs = Object.entries(values);
  const taken = pairs.flatMap(([key, value]) => (isTaken(key) ? [[fold(key), value]] : []));
  const others = pairs.filter(([key, value]) => !isTaken(key) && value !== null && value !== requiredKeys[key]);
  const keys = new KeyReader(Object.fromEntries(taken));
  return { textOf: (name: string) => keys.text(fold(name))?.trim() ?? '', otherKeys: Object.fromEntries(others) };
}

function agentInFile(format: AgentFormat, file: string, content: string): ToolAgent {
  const markdown = format.suffix === '.toml' ? undefined : readMarkdown(content);
  const values = markdown?.keys ?? (readToml(toPlainText(content)) as object);
  const { textOf, otherKeys } = splitKeys(
    values,
    format,
    'name',
    'description',
    ...(markdown ? [] : [TOML_PROMPT_KEY]),
  );
  const text = { description: textOf('description'), prompt: markdown?.body ?? textOf(TOML_PROMPT_KEY) };
  const name = textOf('name');
  return {
    file,
    name: (!format.isNamedByFile && name) || path.basename(file).replace(/(?:\.agent)?\.\w+$/, ''),
    text,
    otherKeys,
    cutComments: markdown?.cutComments ?? [],
    hasComments: hasComments(content, [values, markdown?.body]),
  };
}

function agentsInMap(format: AgentFormat, file: string, content: string): ToolAgent[] {
  const map = valueAt(readJson(content), ['agent']);
  return Object.entries(isMap(map) ? map : {}).map(([name, value]) => {
    const { textOf, otherKeys } = splitKeys(isMap(value) ? value : {}, format, 'description', 'prompt');
    const text = { description: textOf('description'), prompt: textOf('prompt') };
    return { file, at: ['agent', name], name, text, otherKeys, cutComments: [], hasComments: false };
  });
}

/** The result is undefined for a tool that keeps no sub-agents in files. */
export function readAgents(tool: CodingTool, files: FileReader): ToolAgents | undefined {
  const { agents: format } = tool;
  const { agents: folders = [], inlineAgents = [] } = tool.paths;
  if (!format || folders.length === 0) return undefined;
  const listing = readEach(folders, (at) => findFiles(files, at, format.suffix === '.toml' ? /\.toml$/ : /\.md$/));
  const read = readEach([...listing.found, ...inlineAgents], (file) => {
    const content = files.readText(file) ?? '';
    return inlineAgents.includes(file) ? agentsInMap(format, file, content) : [agentInFile(format, file, content)];
  });
  const found = read.found.filter(({ at, text }) => text.prompt || !at);
  return {
    found,
    failures: new Map([...listing.failures, ...read.failures]),
    problems: [...listing.problems, ...read.problems],
    inline: read.found.filter(({ at }) => at),
  };
}

export function readAgentSettings(tool: CodingTool, files: TextReader): AgentSettings {
  const overridesIn = tool.agents?.overridesIn;
  if (!overridesIn) return { overridesOf: () => [], problems: [] };
  const { found, problems } = readSettings(tool, files);
  return { overridesOf: (name) => found.map((data) => overridesIn(data, name)).filter(isMap), problems };
}
