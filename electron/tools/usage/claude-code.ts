// This file tells uses from Claude Code's records. Other types of record repeat the calls, and are passed over.
import path from 'node:path';
import { ownFile } from '../claude-code.ts';
import { valueAt } from '../formats/keys.ts';
import { textAt } from '../load/values.ts';
import {
  type FoundUse,
  identified,
  itemsAt,
  readOf,
  SKILL_FILE,
  textsAt,
  timeOf,
  typedNameIn,
  useOf,
} from './records.ts';
import type { TranscriptFormat } from './transcript.ts';

const SERVER_PREFIX = 'mcp__';

/** Claude Code puts the tags first, so those in a pasted text or a summary do not match. */
const COMMAND = /^\s*(?:<command-message>[^<]*<\/command-message>\s*)?<command-name>\/?([^<]{1,200})<\/command-name>/;

/** Most bytes are in these records: copies of requests, attachments and tools' results. */
const SILENT = [
  /"type":"(?:api-request|call-started)/,
  /[^{]*\{(?:(?<="attachment":\{)|"role":"user","content":\[\{"(?:tool_use_id|type":"tool_result)")/,
];

/** A server's prompts are commands, and are named as its tools are. */
function skillOrPrompt(name: string | undefined): FoundUse[] {
  return name?.startsWith(SERVER_PREFIX) ? useOf('mcp-server', name.slice(SERVER_PREFIX.length)) : useOf('skill', name);
}

function usesOfCall(call: unknown): FoundUse[] {
  const name = textAt(call, ['name']) ?? '';
  const given = (key: string) => textAt(call, ['input', key])?.trim();
  if (name === 'Skill') return skillOrPrompt((given('skill') ?? given('command'))?.replace(/^\//, ''));
  if (name === 'SlashCommand') return skillOrPrompt(typedNameIn(given('command')));
  if (name === 'Agent' || name === 'Task') return useOf('agent', given('subagent_type'));
  if (name === 'Read') return readOf(given('file_path'));
  if (name === 'ReadMcpResourceTool') return useOf('mcp-server', given('server'));
  return name.startsWith(SERVER_PREFIX) ? skillOrPrompt(name) : [];
}

/** A skill that a sub-agent preloads has the same tags. One that runs in a fork has none, and stands as it was typed. */
function usesOfMessage(record: unknown): FoundUse[] {
  const tagged = textsAt(record, ['message', 'content']).flatMap((text) => skillOrPrompt(COMMAND.exec(text)?.[1]));
  const isTyped = !valueAt(record, ['isMeta']) && !valueAt(record, ['isSidechain']);
  return [...tagged, ...skillOrPrompt(isTyped ? typedNameIn(textAt(record, ['message', 'content'])) : undefined)];
}

export const claudeCodeTranscripts: TranscriptFormat = {
  folders: (home, env) => [ownFile(home, env, 'projects')],
  isTranscript: (name) => name.endsWith('.jsonl'),
  placeOf: (file) => ({ sessionId: /.*[\\/]([^\\/]+)[\\/]subagents[\\/]/.exec(file)?.[1] ?? path.parse(file).name }),
  marks: {
    use: [
      ...['"Skill"', '"SlashCommand"', '"subagent_type"', '"mcp__', '"ReadMcpResourceTool"', `${SKILL_FILE}"`],
      ...['<command-name>', '"user","content":"/', '"agentSetting"'],
    ],
    session: ['"assistant"'],
    skip: new RegExp(`^\\{(?:${SILENT.map(({ source }) => source).join('|')})`),
  },
  read(record) {
    const [type, sessionId, cwd] = ['type', 'sessionId', 'cwd'].map((key) => textAt(record, [key]));
    const at = timeOf(record);
    if (type === 'user')
      return { sessionId, cwd, uses: identified(usesOfMessage(record), textAt(record, ['uuid']), at) };
    if (type === 'agent-setting') {
      const name = textAt(record, ['agentSetting']);
      return { sessionId, uses: identified(useOf('agent', name), `${sessionId}:${name}`, at) };
    }
    if (type !== 'assistant') return undefined;
    // Claude Code writes an answer of its own for an error, such as that the user is not signed in.
    if (textAt(record, ['message', 'model']) === '<synthetic>') return { sessionId, cwd };
    const calls = itemsAt(record, ['message', 'content']).filter((part) => textAt(part, ['type']) === 'tool_use');
    const uses = calls.flatMap((call) => identified(usesOfCall(call), textAt(call, ['id']), at));
    return { sessionId, cwd, answeredAt: at, uses };
  },
};
