// This file tells uses from Dotdeck's own chats and task runs. All the runs of a workspace's tasks are one session, so
// that a task which runs every minute is no evidence that the user needs nothing else.
import type { RowFacts, Tables } from '../tools/usage/database.ts';
import type { RecordedUse } from '../tools/usage/transcript.ts';

const SESSIONS = 'SELECT id, workspace, agent_id AS agent FROM sessions WHERE rowid BETWEEN @from AND @to';

/** A task's `profileId` may name an agent. */
const RUNS = `
  SELECT runs.id, definition ->> 'profileId' AS agent FROM runs JOIN schedules ON key = schedule_key
  WHERE runs.id BETWEEN @from AND @to AND agent IS NOT NULL`;

const ITEMS = `
  SELECT session_id AS session, run_id AS run, body ->> 'at' AS at, body ->> 'type' AS type, body ->> 'state' AS state,
    body ->> 'tool' AS tool, body ->> 'callId' AS call, body ->> '$.invoked.kind' AS invokedKind,
    iif(body ->> 'source' IS NULL, body ->> '$.invoked.label', body ->> 'subject') AS subject
  FROM items WHERE id BETWEEN @from AND @to AND json_valid(body) AND at >= @since
    AND type IN ('user', 'answer', 'tool')`;

type Session = { id: string; workspace: string; agent: string | null };
type Run = { id: number; agent: string };
type Item = { session: string; run: number | null; at: number; type: string } & Record<
  'state' | 'tool' | 'call' | 'invokedKind' | 'subject',
  string | null
>;

/** A call that named nothing has no source, and so no subject here. */
function useIn({ type, tool, invokedKind, subject }: Item): Pick<RecordedUse, 'kind' | 'name'> | undefined {
  if (subject === null || invokedKind === 'rule') return undefined;
  if (type === 'user') return { kind: invokedKind === 'command' ? 'command' : 'skill', name: subject.slice(1) };
  if (tool === 'skill') return { kind: 'skill', name: subject };
  if (tool === 'delegate') return { kind: 'agent', name: subject };
  return tool?.includes('.') ? { kind: 'mcp-server', name: tool } : undefined;
}

export function* readOwnTables(tables: Tables): Iterable<RowFacts> {
  const sessions = new Map([...tables.rowsOf<Session>('sessions', SESSIONS)].map((row) => [row.id, row]));
  const agentsOfRuns = new Map([...tables.rowsOf<Run>('runs', RUNS)].map(({ id, agent }) => [id, agent]));
  const begun = new Set<string | number>();
  for (const item of tables.rowsOf<Item>('items', ITEMS)) {
    const { session, run, at, type, state, call } = item;
    const place = { session, cwd: sessions.get(session)?.workspace || null };
    // An imported chat repeats the times and IDs of the one that was exported.
    const timed = { id: `${at} ${call}`, at };
    const use = useIn(item);
    if (use) yield { ...place, use: { ...use, ...timed } };
    if (type !== 'answer' || state !== 'done') continue;
    yield { ...place, answeredAt: at };
    const agent = run === null ? sessions.get(session)?.agent : agentsOfRuns.get(run);
    if (agent && !begun.has(run ?? session)) yield { ...place, use: { kind: 'agent', name: agent, ...timed } };
    begun.add(run ?? session);
  }
}
