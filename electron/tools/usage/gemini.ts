// This file tells uses from Gemini CLI's records. It writes a message again, whole, each time that one of its calls moves on.
import path from 'node:path';
import { geminiHomeOf } from '../gemini.ts';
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

/** A sub-agent's file is in a folder that is named for the session. */
const PLACE = /^(.*)[\\/]chats[\\/](?:([^\\/]+)[\\/])?[^\\/]+$/;

function usesOfCall(call: unknown): FoundUse[] {
  const name = textAt(call, ['name']) ?? '';
  const given = (key: string) => textAt(call, ['args', key]);
  if (name === 'activate_skill') return useOf('skill', given('name'));
  if (name === 'invoke_agent') return useOf('agent', given('agent_name'));
  if (name === 'read_file') return readOf(given('file_path'));
  if (!name.startsWith('mcp_')) return [];
  // A long name is cut in the middle, but the one that the user saw is whole.
  const [, tool, server] = /^(\S+) \((.+) MCP Server\)$/.exec(textAt(call, ['displayName']) ?? '') ?? [];
  return server ? [{ kind: 'mcp-server', name: server, tool }] : useOf('mcp-server', name.slice('mcp_'.length));
}

export const geminiTranscripts: TranscriptFormat = {
  folders: (home, env) => [path.resolve(geminiHomeOf(home, env), '.gemini/tmp')],
  isTranscript: (name) => /^[^/]+\/chats\/.+\.jsonl$/.test(name),
  placeOf(file) {
    const [, project, sessionId] = PLACE.exec(file) ?? [];
    return { sessionId, cwdFile: project && path.join(project, '.project_root') };
  },
  marks: {
    use: ['"activate_skill"', '"invoke_agent"', '"mcp_', `${SKILL_FILE}"`, '"displayContent"', '"projectHash"'],
    session: ['"gemini"'],
  },
  read(record) {
    const [type, id, at] = [textAt(record, ['type']), textAt(record, ['id']), timeOf(record)];
    if (type === 'user')
      return { uses: identified(useOf('command', typedNameIn(textsAt(record, ['displayContent'])[0])), id, at) };
    if (type === 'gemini') {
      const calls = itemsAt(record, ['toolCalls']);
      return { answeredAt: at, uses: calls.flatMap((call) => identified(usesOfCall(call), textAt(call, ['id']), at)) };
    }
    const sessionId = textAt(record, ['sessionId']);
    return sessionId && textAt(record, ['kind']) !== 'subagent' ? { sessionId } : undefined;
  },
};
