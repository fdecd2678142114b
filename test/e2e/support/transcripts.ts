import type { Files } from '../../support/world.ts';

const DAY_MS = 86_400_000;

/** Claude Code has a session on each of these days ago, in which the model makes these calls. */
export function claudeSessions(cwd: string, daysAgo: number[], calls: { name: string; input?: object }[]): Files {
  return Object.fromEntries(
    daysAgo.map((days) => {
      const sessionId = `session-${days}`;
      const content = calls.map((call, index) => ({ type: 'tool_use', id: `${sessionId}-${index}`, ...call }));
      const timestamp = new Date(Date.now() - days * DAY_MS).toISOString();
      const record = { type: 'assistant', sessionId, cwd, timestamp, message: { role: 'assistant', content } };
      return [`home/.claude/projects/ws/${sessionId}.jsonl`, `${JSON.stringify(record)}\n`];
    }),
  );
}
