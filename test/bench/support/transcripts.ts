// This file writes transcripts with the records, the order of keys and the sizes of Claude Code 2.1's and Codex 0.177's.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { type Random, seeded } from '../../agents/random.ts';
import { PROJECT_ROOT, type World } from '../../support/world.ts';

export const SKILLS = Array.from({ length: 20 }, (_, index) => `skill-${index}`);

const DAY_MS = 86_400_000;

interface Session {
  id: string;
  cwd: string;
  time(): string;
  /** The text is source code and Markdown, as most of a transcript's is. */
  text(length: number): string;
}

/** A call uses a skill, a server's tool, or neither. */
interface Call {
  skill?: string;
  server?: string;
  result: string;
}

interface Writer {
  file(session: Session): string;
  start(session: Session): unknown[];
  call(session: Session, call: Call): unknown[];
}

const tokens = (names: string[]) => Object.fromEntries(names.map((name) => [`${name}_tokens`, 12_345]));

function claudeRow({ id, cwd, time }: Session, row: object) {
  const about = { userType: 'external', entrypoint: 'cli', cwd, sessionId: id, version: '2.1.358', gitBranch: 'main' };
  return { parentUuid: randomUUID(), isSidechain: false, ...row, uuid: randomUUID(), timestamp: time(), ...about };
}

function claudeAnswer(session: Session, part: object) {
  const usage = {
    ...tokens(['input', 'cache_creation_input', 'cache_read_input', 'output']),
    output_tokens_details: tokens(['thinking']),
    server_tool_use: { web_search_requests: 0, web_fetch_requests: 0 },
    service_tier: 'standard',
    cache_creation: tokens(['ephemeral_1h_input', 'ephemeral_5m_input']),
  };
  const message = { id: randomUUID(), model: 'claude', role: 'assistant', usage, content: [part] };
  return claudeRow(session, { message, requestRef: randomUUID(), requestedModel: 'claude', type: 'assistant' });
}

const claudeCode: Writer = {
  file: ({ id, cwd }) => `.claude/projects/${cwd.replace(/\W/g, '-')}/${id}.jsonl`,
  start(session) {
    const { id: sessionId, text } = session;
    const attached = (attachment: object) => claudeRow(session, { attachment, type: 'attachment' });
    const tools = ['Agent', 'Bash', 'Edit', 'Read', 'Skill', 'mcp__docs__search'].map((name) => ({
      name,
      description: text(6500),
      input_schema: { required: name === 'Agent' ? ['subagent_type'] : [] },
    }));
    return [
      claudeRow(session, { type: 'user', message: { role: 'user', content: `Please see to this: ${text(300)}` } }),
      attached({ type: 'skill_listing', content: text(14_000), names: SKILLS }),
      ...[1000, 1000, 1500, 4000, 7000].map((length) => attached({ type: 'instructions', content: text(length) })),
      { type: 'api-request-shape', sessionId, shape: { tools } },
      { type: 'api-request-blob', sessionId, message: { role: 'system', content: text(12_000) } },
      attached({ type: 'prompt_snapshot', systemPrompt: [text(18_000)], tools }),
    ];
  },
  call(session, { skill, server, result }) {
    const { id: sessionId, text, time } = session;
    const id = `toolu_${randomUUID()}`;
    const name = skill ? 'Skill' : server ? `mcp__${server}__search` : 'Bash';
    const input = skill ? { skill } : { command: text(300) };
    const parts = [
      { type: 'text', text: text(300) },
      { type: 'tool_use', id, name, input },
    ];
    const message = { role: 'user', content: [{ tool_use_id: id, type: 'tool_result', content: result }] };
    const blob = (of: object) => ({ type: 'api-request-blob', sessionId, hash: randomUUID().repeat(2), message: of });
    return [
      { type: 'api-request', sessionId, timestamp: time(), params: text(1100) },
      ...parts.map((part) => claudeAnswer(session, part)),
      { type: 'call-started', sessionId, timestamp: time(), toolUseId: id, name, input },
      claudeRow(session, { promptId: randomUUID(), type: 'user', message, toolUseResult: { stdout: result } }),
      blob({ role: 'assistant', content: parts }),
      blob(message),
    ];
  },
};

function codexRow({ id, time }: Session, type: string, payload: object) {
  const metadata = { history_sequence: 1, sampled_through_sequence: 0, client_authored: false };
  return { timestamp: time(), ordinal: 1, type, payload: { ...payload, turn_id: id }, metadata };
}

const codex: Writer = {
  file: ({ id, time }) => `.codex/sessions/${time().slice(0, 10).replaceAll('-', '/')}/rollout-${id}.jsonl`,
  start(session) {
    const { id, cwd, text } = session;
    const item = (payload: object) => codexRow(session, 'response_item', payload);
    const said = (role: string, words: string) =>
      item({ type: 'message', id: randomUUID(), role, content: [{ type: 'input_text', text: words }] });
    return [
      codexRow(session, 'session_meta', { id, cwd, base_instructions: { text: text(18_000) } }),
      item({ type: 'additional_tools', role: 'developer', tools: [`tools.mcp__docs__search ${text(20_000)}`] }),
      said('developer', SKILLS.map((name) => `- ${text(200)} (${cwd}/.agents/skills/${name}/SKILL.md)`).join('\n')),
      codexRow(session, 'world_state', { state: text(6500) }),
      said('user', text(4000)),
    ];
  },
  call(session, { skill, server, result }) {
    const { id: thread_id, cwd, text } = session;
    const call_id = `call_${randomUUID()}`;
    const cmd = skill ? `cat ${cwd}/.agents/skills/${skill}/SKILL.md` : 'npm test';
    const called = server ? { name: 'search', namespace: `mcp__${server}` } : { name: 'exec_command' };
    const item = server
      ? { type: 'McpToolCall', id: call_id, server, tool: 'search', result }
      : { type: 'CommandExecution', id: call_id, command: ['/bin/bash', '-lc', cmd], cwd, aggregated_output: result };
    const usage = tokens(['input', 'cached_input', 'cache_write_input', 'output', 'reasoning_output', 'total']);
    const rows: [string, object][] = [
      ['response_item', { type: 'reasoning', encrypted_content: Buffer.from(text(900)).toString('base64') }],
      ['response_item', { type: 'function_call', ...called, arguments: JSON.stringify({ cmd }), call_id }],
      ['token_usage_record', { thread_id, usage, turn_token_usage: usage, thread_token_usage: usage }],
      ['event_msg', { type: 'item_completed', thread_id, item }],
      ['response_item', { type: 'function_call_output', id: randomUUID(), call_id, output: result }],
      ['event_msg', { type: 'token_count', info: { total_token_usage: usage, last_token_usage: usage } }],
    ];
    return rows.map(([type, payload]) => codexRow(session, type, payload));
  },
};

const WRITERS = { 'claude-code': claudeCode, codex };
export type WrittenTool = keyof typeof WRITERS;

/** Each tenfold step between the two ends is as likely as any other. */
const spread = (random: Random, least: number, most: number) =>
  Math.round(least * (most / least) ** (random.int(0, 1000) / 1000));

/** Sessions of the last 25 days have 1 to 1,000 calls. One call in 50 loads a skill, and one in 20 goes to a server. */
export function writeTranscripts(world: World, tool: WrittenTool, bytes: number) {
  const random = seeded(1);
  const sources = fs.globSync(['electron/**/*.ts', 'docs/*.md'], { cwd: PROJECT_ROOT }).sort();
  const pool = sources.map((name) => fs.readFileSync(path.join(PROJECT_ROOT, name), 'utf8')).join('');
  let place = 0;
  const text = (length: number) => {
    place = (place + length) % (pool.length - 100_000);
    return pool.slice(place, place + length);
  };
  const written = { files: [] as string[], bytes: 0, skillUses: 0 };
  while (written.bytes < bytes) {
    let now = Date.now() - random.int(DAY_MS, 25 * DAY_MS);
    const time = () => {
      now += 2000;
      return new Date(now).toISOString();
    };
    const session = { id: randomUUID(), cwd: world.ws, time, text };
    const records = WRITERS[tool].start(session);
    for (let left = spread(random, 1, 1000); left > 0; left -= 1) {
      const draw = random.int(1, 100);
      const [skill, server] = [draw <= 2 ? random.pick(SKILLS) : undefined, draw > 95 ? 'docs' : undefined];
      if (skill) written.skillUses += 1;
      records.push(...WRITERS[tool].call(session, { skill, server, result: text(spread(random, 100, 40_000)) }));
    }
    const content = Buffer.from(records.map((record) => `${JSON.stringify(record)}\n`).join(''));
    const file = `home/${WRITERS[tool].file(session)}`;
    world.write({ [file]: content });
    written.files.push(world.path(file));
    written.bytes += content.length;
  }
  return written;
}
