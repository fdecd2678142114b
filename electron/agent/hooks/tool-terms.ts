// Hooks know a call by Claude Code's names for the tool, its arguments and its result, so that scripts written for
// Claude Code work unchanged.
import type { ItemOf } from '../../../shared/chat.ts';
import { CLAUDE_NAMES } from '../../../shared/tool-names.ts';
import { isMap } from '../../formats/values.ts';
import { expandPath } from '../../fs/paths.ts';
import { effective } from '../../protocol/entry.ts';
import type { Activation } from '../../trust/activation.ts';
import type { ToolUse } from '../../trust/grants.ts';

export type Input = Record<string, unknown>;
export type Place = { activation: Activation; folder: string };
export type CalledTool = Pick<ToolUse, 'tool' | 'server'> & { inputSchema: Input };

/** Claude Code has these names for a tool's arguments. The others are the same. */
const CLAUDE_KEYS: Record<string, Record<string, string>> = {
  shell: { timeout_seconds: 'timeout' },
  read_file: { path: 'file_path' },
  write_file: { path: 'file_path' },
  edit_file: { path: 'file_path', old_text: 'old_string', new_text: 'new_string' },
  skill: { name: 'skill', arguments: 'args' },
  delegate: { agent: 'subagent_type', task: 'prompt' },
};

const keysOf = ({ tool, server }: CalledTool) => Object.entries((server === undefined && CLAUDE_KEYS[tool]) || {});
const renamed = (input: Input, names: Map<string, string>): Input =>
  Object.fromEntries(Object.entries(input).map(([key, value]) => [names.get(key) ?? key, value]));

/** The hook is told the first name, and a matcher's list may have any. */
export function namesOf({ tool, server }: CalledTool, { activation }: Place): string[] {
  if (server === undefined) {
    const names = Object.keys(CLAUDE_NAMES).filter((name) => CLAUDE_NAMES[name]?.includes(tool));
    // Task is the earlier name of Agent. The other second names are tools with other arguments.
    return [...(tool === 'delegate' ? names.reverse() : names.slice(0, 1)), tool];
  }
  const spelling = effective(activation.entries, 'mcp-server').find(({ id }) => id === server)?.spelling ?? server;
  return [`mcp__${spelling}__${tool.slice(server.length + 1)}`.replace(/[^\w-]/g, '_'), tool];
}

export function toHookInput(called: CalledTool, input: Input, { activation, folder }: Place): Input {
  if (called.server !== undefined) return input;
  // A built-in tool takes only the arguments in its schema, so a hook is shown no others, which could mislead it.
  const taken = Object.keys(called.inputSchema.properties ?? {});
  const own = Object.entries(input).filter(([key, value]) => value !== null && taken.includes(key));
  const result = renamed(Object.fromEntries(own), new Map(keysOf(called)));
  for (const key of ['file_path', 'path'])
    if (typeof result[key] === 'string')
      result[key] = expandPath(result[key], folder, activation.resolution.config.userHome);
  if (called.tool === 'shell' && typeof result.timeout === 'number') result.timeout *= 1000;
  return result;
}

/** A stored call has no schema beside it, and only a server's tool has a dot in its name. */
export function toStoredCall({ tool, wireName, input }: ItemOf<'tool'>, place: Place) {
  if (tool.includes('.')) return { name: `mcp__${wireName}`, input };
  const called = { tool, inputSchema: { properties: input } };
  return { name: namesOf(called, place)[0], input: toHookInput(called, input, place) };
}

export function fromHookInput(called: CalledTool, input: Input): Input {
  const result = renamed(input, new Map(keysOf(called).map(([own, claude]) => [claude, own])));
  if (called.tool === 'shell' && typeof result.timeout_seconds === 'number') result.timeout_seconds /= 1000;
  return result;
}

export function toHookResponse({ tool, server }: CalledTool, { file_path: filePath }: Input, text: string): unknown {
  const content = [{ type: 'text', text }];
  if (server !== undefined) return content;
  if (tool === 'shell') return { stdout: splitEnding(text).output, stderr: '', interrupted: false, isImage: false };
  if (tool === 'read_file') return { type: 'text', file: { filePath, content: text } };
  if (tool === 'write_file' || tool === 'edit_file') return { filePath, success: true };
  return { content: tool === 'delegate' ? content : text };
}

/** The shell tool's last line says how the command ended. */
function splitEnding(text: string): { output: string; ending: string | undefined } {
  const at = text.lastIndexOf('\n');
  const ending = /^\[(.*)\.\]$/.exec(text.slice(at + 1))?.[1];
  const output = ending === undefined ? text : text.slice(0, Math.max(0, at));
  return { output: output === '[No output.]' ? '' : output, ending };
}

/** Claude Code begins a command's error with its exit code. */
export function toHookError({ tool }: CalledTool, text: string): string {
  const { output, ending } = splitEnding(text);
  return tool === 'shell' && ending ? `${ending}\n${output}`.trimEnd() : text;
}

/** The result is the text of a response that a hook has rewritten, and is undefined if it holds none. */
export function fromHookResponse(response: unknown): string | undefined {
  if (typeof response === 'string') return response;
  const { stdout, stderr, file, content, text }: Input = isMap(response) ? { ...response } : {};
  const parts = Array.isArray(response) ? response : [stdout, stderr || undefined, file, content, text];
  const texts = parts.flatMap((part) => (part === undefined ? [] : (fromHookResponse(part) ?? [])));
  return texts.length > 0 ? texts.join('\n') : undefined;
}
