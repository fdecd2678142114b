// Many scripts open `transcript_path`, so a handler gets the conversation as a file, in Claude Code's shape.
import fs from 'node:fs/promises';
import path from 'node:path';
import type { Item } from '../../../shared/chat.ts';
import { confirmAlive, ownIdentity } from '../../processes/identity.ts';
import type { Transcript } from '../sessions/transcript.ts';
import { type Place, toStoredCall } from './tool-terms.ts';

const folderIn = (home: string) => path.join(home, 'hook-transcripts');

function messagesOf(item: Item, place: Place): { role: 'user' | 'assistant'; content: unknown }[] {
  if (item.type === 'user' && !item.isHeld) return [{ role: 'user', content: item.text }];
  if (item.type === 'answer' && item.text && item.state !== 'replaced')
    return [{ role: 'assistant', content: [{ type: 'text', text: item.text }] }];
  if (item.type !== 'tool') return [];
  const { callId, output, state } = item;
  const call = {
    role: 'assistant',
    content: [{ type: 'tool_use', id: callId, ...toStoredCall(item, place) }],
  } as const;
  if (state === 'waiting' || state === 'asking' || state === 'running') return [call];
  const result = { type: 'tool_result', tool_use_id: callId, content: output, is_error: state !== 'done' };
  return [call, { role: 'user', content: [result] }];
}

function linesOf({ items, sessionId }: Transcript, place: Place): string[] {
  return items.flatMap((item) => {
    const about = { sessionId, timestamp: new Date(item.at).toISOString(), isSidechain: item.parentId !== null };
    return messagesOf(item, place).map((message) => `${JSON.stringify({ type: message.role, ...about, message })}\n`);
  });
}

/** The file lasts only as long as `use`, since deleting a session must leave none of its text. */
export async function withTranscriptFile<T>(
  home: string,
  transcript: Transcript,
  place: Place,
  use: (file: string) => Promise<T>,
): Promise<T> {
  const { pid, started } = ownIdentity();
  const file = path.join(folderIn(home), `${pid}_${encodeURIComponent(started)}_${crypto.randomUUID()}.jsonl`);
  await fs.mkdir(folderIn(home), { recursive: true, mode: 0o700 });
  try {
    await fs.writeFile(file, linesOf(transcript, place).join(''), { mode: 0o600 });
    return await use(file);
  } finally {
    // Windows may still hold the file, which then goes at the next start.
    await fs.rm(file, { force: true }).catch(() => {});
  }
}

/** A process that was killed has left its files. Each one's name begins with its owner. */
export async function removeLeftTranscripts(home: string): Promise<void> {
  for (const name of await fs.readdir(folderIn(home)).catch(() => [])) {
    const [, pid, started] = /^(\d+)_(.*)_[^_]+$/.exec(name) ?? [];
    if (started !== undefined && !(await confirmAlive({ pid: Number(pid), started: decodeURIComponent(started) })))
      await fs.rm(path.join(folderIn(home), name), { force: true });
  }
}
