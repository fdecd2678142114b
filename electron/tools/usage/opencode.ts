// This file tells uses from OpenCode's database. A fork copies its session's rows under new IDs, but with the old times.
import path from 'node:path';
import type { Variables } from '../../fs/paths.ts';
import type { RowFacts, Tables } from './database.ts';
import { type FoundUse, readOf, SKILL_FILE, useOf } from './records.ts';

/** A server's tool is named `server_tool`, and these of OpenCode's own would pass for one. */
const OWN_TOOLS = /^(?:apply_patch|plan_enter|plan_exit|(?:list|read)_mcp_resource\w*)$/;

/** A skill that the user types has this line below its text. A command leaves only its text. */
const SKILL_FOLDER = 'Base directory for this skill: ';

const SESSIONS = 'SELECT id, parent_id AS parent, directory FROM session WHERE rowid BETWEEN @from AND @to';

const MESSAGES = `
  SELECT id, session_id AS session, time_created AS at, data ->> 'role' AS role, data ->> 'agent' AS agent,
    data ->> 'finish' IS NOT NULL OR data ->> '$.tokens.output' > 0 AS isAnswer
  FROM message WHERE rowid BETWEEN @from AND @to AND time_created >= @since AND json_valid(data)`;

const PARTS = `
  SELECT message_id AS message, data ->> 'tool' AS tool, data ->> 'callID' AS call,
    CASE data ->> 'tool'
      WHEN 'skill' THEN data ->> '$.state.input.name'
      WHEN 'task' THEN data ->> '$.state.input.subagent_type'
      WHEN 'read' THEN data ->> '$.state.input.filePath'
      WHEN 'read_mcp_resource' THEN data ->> '$.state.input.server'
    END AS subject,
    substr(data ->> 'text', nullif(instr(data ->> 'text', '${SKILL_FOLDER}'), 0) + ${SKILL_FOLDER.length}, 1024) AS folder
  FROM part WHERE rowid BETWEEN @from AND @to AND time_created >= @since AND json_valid(data)
    AND (tool IS NOT NULL OR folder IS NOT NULL)`;

type Session = { id: string; parent: string | null; directory: string };
type Message = { id: string; session: string; at: number; role: string; agent: unknown; isAnswer: number | null };
type Part = { message: string; tool: unknown; call: string | null; subject: unknown; folder: string | null };

const asText = (value: unknown) => (typeof value === 'string' ? value : undefined);

export function openCodeDatabaseOf(home: string, env: Variables): string {
  const data = path.resolve(env.XDG_DATA_HOME || path.join(home, '.local/share'), 'opencode');
  return path.resolve(data, env.OPENCODE_DB || 'opencode.db');
}

function usesOfPart(part: Part, { role }: Message): FoundUse[] {
  const [tool = '', subject] = [asText(part.tool), asText(part.subject)];
  if (part.folder && role === 'user') return readOf(path.join(part.folder.replace(/\r?\n.*/s, ''), SKILL_FILE));
  if (tool === 'skill') return useOf('skill', subject);
  if (tool === 'task') return useOf('agent', subject);
  if (tool === 'read') return readOf(subject);
  if (tool === 'read_mcp_resource') return useOf('mcp-server', subject);
  return tool.includes('_') && !OWN_TOOLS.test(tool) ? useOf('mcp-server', tool) : [];
}

export function* readOpenCodeTables(tables: Tables): Iterable<RowFacts> {
  const sessions = new Map([...tables.rowsOf<Session>('session', SESSIONS)].map((row) => [row.id, row]));
  /** A sub-agent has a session of its own, below the one that started it. */
  function placeOf(id: string) {
    const line = new Set([id]);
    for (const each of line) line.add(sessions.get(each)?.parent ?? each);
    const session = [...line].at(-1) ?? id;
    return { session, cwd: sessions.get(session)?.directory ?? null };
  }

  const messages = new Map<string, Message>();
  const talkedTo = new Set<string>();
  for (const message of tables.rowsOf<Message>('message', MESSAGES)) {
    const { id, session, at, role, isAnswer } = message;
    const [place, name] = [placeOf(session), asText(message.agent)];
    messages.set(id, message);
    if (role === 'assistant' && isAnswer) yield { ...place, answeredAt: at };
    if (role !== 'user' || !name || place.session !== session || talkedTo.has(`${session} ${name}`)) continue;
    talkedTo.add(`${session} ${name}`);
    yield { ...place, use: { kind: 'agent', name, id: `${at}`, at } };
  }

  for (const part of tables.rowsOf<Part>('part', PARTS)) {
    const message = messages.get(part.message);
    if (!message) continue;
    for (const use of usesOfPart(part, message))
      yield { ...placeOf(message.session), use: { ...use, id: `${message.at} ${part.call}`, at: message.at } };
  }
}
