// These parts write the tools' records, and ask for a world's uses as the window and the command do.
import { Host } from '../../electron/host.ts';
import { inspectTools } from '../../electron/inspection/inspect-tools.ts';
import { inspectOptionsOf } from '../../electron/inspection/options.ts';
import { usesOf } from '../../electron/workspaces/context-use.ts';
import type { ToolUse } from '../../shared/context.ts';
import type { ViewedToolId } from '../../shared/loading.ts';
import { type Files, markdown, type World } from '../support/world.ts';

interface Asked {
  cwd?: string;
  env?: Record<string, string>;
  since?: number;
}

export async function useIn(world: World, tool: ViewedToolId, { cwd = 'ws', env: own, since }: Asked = {}) {
  const env = { ...world.env, ...own };
  const host = new Host({ cwd: world.path(cwd), via: 'library', env });
  try {
    const activation = await host.open().refresh();
    const inspection = await inspectTools({
      ...inspectOptionsOf(activation.resolution.config, env),
      assumeTrusted: true,
    });
    const { signal } = new AbortController();
    const input = { inspection, activation, services: host.services, since: since ?? null, signal };
    return (await usesOf({ ...input, tools: [tool] }))[0];
  } finally {
    await host.close();
  }
}

/** The keys read like `skill deploy`, and like `mcp-server db/query` for a server's tool. */
export function countsOf({ entries }: ToolUse): Record<string, number | null> {
  return Object.fromEntries(
    entries.flatMap(({ kind, id, uses, tools = [] }) => [
      [`${kind} ${id}`, uses],
      ...tools.map((tool) => [`${kind} ${id}/${tool.id}`, tool.uses]),
    ]),
  );
}

export const DAY_MS = 24 * 60 * 60 * 1000;
const NOW = Date.now();
export const daysAgo = (days: number) => NOW - days * DAY_MS;
const stamp = (days: number) => new Date(daysAgo(days)).toISOString();

export const lines = (...records: unknown[]) => records.map((record) => `${JSON.stringify(record)}\n`).join('');

let serial = 0;

/** These make Claude Code's records. A session gives each its folder and time. */
export const claude = {
  calls: (name: string, input = {}, id = `toolu_${++serial}`) => ({
    type: 'assistant',
    message: { role: 'assistant', content: [{ type: 'tool_use', id, name, input }] },
  }),
  loads: (skill: string) => claude.calls('Skill', { skill }),
  hears: (content: unknown) => ({ type: 'user', uuid: `u${++serial}`, message: { role: 'user', content } }),
  session(cwd: string, records: object[] = [], days = 1): Files {
    const sessionId = `s${++serial}`;
    const answer = { type: 'assistant', message: { role: 'assistant', content: [{ type: 'text', text: 'Done.' }] } };
    const whole = [...records, answer].map((record) => ({ ...record, cwd, sessionId, timestamp: stamp(days) }));
    return { [`home/.claude/projects/p/${sessionId}.jsonl`]: lines(...whole) };
  },
};

/** These make Codex's records. */
export const codex = {
  item: (payload: object) => ({ type: 'response_item', payload }),
  calls: (name: string, input: object, call_id = `call_${++serial}`) =>
    codex.item({ type: 'function_call', name, arguments: JSON.stringify(input), call_id }),
  runs: (input: string) => codex.item({ type: 'custom_tool_call', name: 'exec', input, call_id: `call_${++serial}` }),
  hears: (text: string, role = 'user') =>
    codex.item({ type: 'message', role, content: [{ type: 'input_text', text }] }),
  ends: (item: object) => ({ type: 'event_msg', payload: { type: 'item_completed', item } }),
  session(cwd: string, records: object[] = [], days = 1, folder = 'home/.codex/sessions/2026/01/01'): Files {
    const all = [{ type: 'session_meta', payload: { cwd } }, ...records, codex.hears('Done.', 'assistant')];
    return {
      [`${folder}/rollout-${++serial}.jsonl`]: lines(...all.map((each) => ({ timestamp: stamp(days), ...each }))),
    };
  },
};

export const skillsIn = (folder: string, ...names: string[]): Files =>
  Object.fromEntries(
    names.map((name) => [`${folder}/${name}/SKILL.md`, markdown(`name: ${name}\ndescription: Helps.`, 'Go.')]),
  );

export const serversNamed = (...names: string[]) => ({
  json: { mcpServers: Object.fromEntries(names.map((name) => [name, { command: 'serve', args: [name] }])) },
});
