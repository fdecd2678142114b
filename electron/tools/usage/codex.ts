// This file tells uses from Codex's records. A direct call and the event of its end have one ID. A call in a script has
// none, and its event is missing from some sessions, so both are read as halves of one use.
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { codexHomeOf } from '../codex.ts';
import { valueAt } from '../formats/keys.ts';
import { textAt, textsOf } from '../load/values.ts';
import {
  type FoundUse,
  identified,
  isSkillFile,
  itemsAt,
  readOf,
  SKILL_FILE,
  textsAt,
  timeOf,
  useOf,
} from './records.ts';
import { skillFilesReadBy, within } from './shell-reads.ts';
import type { RecordFacts, TranscriptFormat } from './transcript.ts';

const SHELL_TOOLS = ['exec_command', 'shell_command', 'shell'];
const CALLED_SKILL = /^\s*<skill>\s*<name>([^<]*)<\/name>(?:\s*<path>([^<]*)<\/path>)?/;
const SCRIPT_CALL = /\btools(?:\.|\[["'])(\w+)(?:["']\])?\s*\(/g;

/** Most bytes are in these records. Each pattern starts inside the payload. */
const SILENT = [
  /"type":"(?:\w+_output|reasoning|token_count|additional_tools)"/,
  /(?<="(?:token_usage_record|world_state|compacted)","payload":\{)/,
  // The whole command is in sight, and names no skill's file.
  /"type":"item_completed"[^{]*\{"type":"CommandExecution"[^[]*"command":\[(?!.*SKILL\.md).*?\],"cwd":/,
];

const asHalf = (half: FoundUse['half'], uses: FoundUse[]) => uses.map((use) => ({ ...use, half }));

function jsonIn(text = ''): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** A command is one text, or a program's arguments, of which a shell's last is the text. */
function readsOf(command: unknown, folder: string | undefined): FoundUse[] {
  const words = textsOf(command);
  const text = /^-(?:\w*c|Command)$/.test(words.at(-2) ?? '') ? (words.at(-1) ?? '') : words.join(' ');
  return skillFilesReadBy(text, folder).flatMap(readOf);
}

function usesOfCall(name: string, given: (key: string) => unknown): FoundUse[] {
  const text = (key: string) => textsOf(given(key))[0];
  if (name.startsWith('mcp__')) return useOf('mcp-server', name.slice('mcp__'.length));
  if (name === 'read_mcp_resource') return useOf('mcp-server', text('server'));
  if (name === 'spawn_agent') return asHalf('written', useOf('agent', text('agent_type')));
  return SHELL_TOOLS.includes(name) ? readsOf(given('cmd') ?? given('command'), text('workdir')) : [];
}

function usesOfDirectCall(call: unknown): FoundUse[] {
  const [name = '', namespace = '', written] = ['name', 'namespace', 'arguments'].map((key) => textAt(call, [key]));
  const whole = namespace.startsWith('mcp__') ? `${namespace.replace(/__$/, '')}__${name}` : name;
  const input = jsonIn(written);
  return usesOfCall(whole, (key) => valueAt(input, [key]));
}

/** The script is never run, so only an argument that is written out is seen. */
function usesOfScript(script: string): FoundUse[] {
  const calls = [...script.matchAll(SCRIPT_CALL)];
  return calls.flatMap((call, index) => {
    const rest = script.slice(call.index, calls[index + 1]?.index);
    return usesOfCall(call[1] ?? '', (key) => {
      const literal = new RegExp(`\\b${key}["']?\\s*:\\s*(["'\`])((?:\\\\.|(?!\\1)[^\\\\]){0,10000})\\1`).exec(rest);
      return literal?.[2]?.replace(/\\(.)/g, (_, escaped) => (escaped === 'n' ? '\n' : escaped));
    });
  });
}

function folderOf(item: unknown): string | undefined {
  const written = textAt(item, ['cwd']);
  try {
    return written?.startsWith('file:') ? fileURLToPath(written) : written;
  } catch {
    // The command ran on another machine.
    return undefined;
  }
}

function usesOfEvent(item: unknown): FoundUse[] {
  const call = valueAt(item, ['invocation']) ?? item;
  const [server, tool] = ['server', 'tool'].map((key) => textAt(call, [key]));
  if (server) return [{ kind: 'mcp-server', name: server, tool }];
  const folder = folderOf(item);
  const reads = readsOf(valueAt(item, ['command']), folder);
  if (reads.length > 0) return reads;
  return itemsAt(item, ['parsed_cmd']).flatMap((part) => {
    if (textAt(part, ['type']) !== 'read') return [];
    const file = textAt(part, ['path']);
    return file ? readOf(within(folder ?? '', file)) : readsOf(textAt(part, ['cmd']), folder);
  });
}

function factsOfItem(item: unknown, at: number | undefined): RecordFacts | undefined {
  const [type, role, id, callId] = ['type', 'role', 'id', 'call_id'].map((key) => textAt(item, [key]));
  const answer = (uses: FoundUse[]) => ({ answeredAt: at, uses: identified(uses, callId, at) });
  if (type === 'function_call') return answer(usesOfDirectCall(item));
  if (type === 'custom_tool_call') {
    const script = textAt(item, ['name']) === 'exec' ? textAt(item, ['input']) : undefined;
    return answer(asHalf('written', usesOfScript(script ?? '')));
  }
  if (role === 'assistant') return answer([]);
  if (role !== 'user') return undefined;
  const uses = textsAt(item, ['content']).flatMap((text) => {
    const [, name, file] = CALLED_SKILL.exec(text) ?? [];
    return useOf('skill', file && isSkillFile(file) ? file : name);
  });
  return { uses: identified(uses, id, at) };
}

function factsOfStart(meta: unknown, at: number | undefined): RecordFacts {
  const spawn = valueAt(meta, ['source', 'subagent', 'thread_spawn']);
  const id = textAt(meta, ['id']);
  return {
    sessionId: textAt(meta, ['session_id']) ?? textAt(spawn, ['parent_thread_id']) ?? id,
    cwd: textAt(meta, ['cwd']),
    uses: identified(asHalf('ran', useOf('agent', textAt(spawn, ['agent_role']))), id, at),
  };
}

export const codexTranscripts: TranscriptFormat = {
  folders(home, env) {
    const own = codexHomeOf((name) => path.join(home, name), env);
    return ['sessions', 'archived_sessions'].map((name) => path.join(own, name));
  },
  isTranscript: (name) => /(?:^|\/)rollout-[^/]*\.jsonl$/.test(name),
  marks: {
    use: [SKILL_FILE, '<skill>', 'mcp_', '"McpToolCall"', '"spawn_agent"', '"session_meta"'],
    session: ['"assistant"', '_call"'],
    skip: new RegExp(`^\\{[^{]*\\{(?:${SILENT.map(({ source }) => source).join('|')})`),
  },
  read(record) {
    const [type, payload, at] = [textAt(record, ['type']), valueAt(record, ['payload']), timeOf(record)];
    if (type === 'session_meta') return factsOfStart(payload, at);
    if (type === 'response_item') return factsOfItem(payload, at);
    const event = textAt(payload, ['type']) ?? '';
    if (type !== 'event_msg' || /_(?:begin|started)$/.test(event)) return undefined;
    const item = valueAt(payload, ['item']) ?? payload;
    const uses = asHalf('ran', usesOfEvent(item));
    const id = textAt(item, ['id']) ?? textAt(item, ['call_id']);
    return uses.length > 0 ? { answeredAt: at, uses: identified(uses, id, at) } : undefined;
  },
};
