// The command and the window put the doctor's report into these words.
import { count, listOf } from './count.ts';
import type { DoctorReport, DoctorTool, MissingPlace } from './doctor.ts';
import { TOOL_NAMES } from './loading.ts';

const ENTRY_NOUNS = { 'mcp-server': 'MCP server', hook: 'hook', settings: 'settings in' };

export const namesOfTools = (tools: readonly DoctorTool[]) => tools.map((tool) => TOOL_NAMES[tool]);

export function describeEntry({ entry }: Pick<MissingPlace, 'entry'>): string {
  return entry ? `${ENTRY_NOUNS[entry.kind]} ${entry.id}` : 'link';
}

export function describeExamined({ examined: { tools, servers, hooks } }: DoctorReport): string {
  const entries = `${count(servers, 'MCP server')}, ${count(hooks, 'hook')} and the links among the agent files`;
  return `Examined ${entries} of ${listOf(namesOfTools(tools))}. Nothing was started.`;
}
