// Allow lists, deny lists and grants may name a tool in any of the spellings here.
import { FREE_TOOLS, GUARDED_TOOLS } from './vocabulary.ts';

export const BUILT_IN_TOOLS: readonly string[] = [...FREE_TOOLS, ...GUARDED_TOOLS];

/**
 * A table maps each of one coding tool's names to the tools that it stands for. Of two names for one tool, an export
 * takes the first.
 */
export type ToolNames = Readonly<Record<string, readonly string[]>>;

export const CLAUDE_NAMES: ToolNames = {
  Read: ['read_file'],
  Glob: ['list_files'],
  Grep: ['search_files'],
  Write: ['write_file'],
  Edit: ['edit_file'],
  Bash: ['shell'],
  Skill: ['skill'],
  Task: ['delegate'],
  WebFetch: ['web_fetch'],
  WebSearch: ['web_search'],
  TodoWrite: ['todo'],
  NotebookEdit: ['edit_notebook'],
  Agent: ['delegate'],
  LS: ['list_files'],
  MultiEdit: ['edit_file'],
  PowerShell: ['shell'],
};

export const GEMINI_NAMES: ToolNames = {
  read_file: ['read_file'],
  glob: ['list_files'],
  list_directory: ['list_files'],
  grep_search: ['search_files'],
  write_file: ['write_file'],
  replace: ['edit_file'],
  run_shell_command: ['shell'],
  activate_skill: ['skill'],
  web_fetch: ['web_fetch'],
  google_web_search: ['web_search'],
  write_todos: ['todo'],
  read_many_files: ['read_file'],
  search_file_content: ['search_files'],
};

export const VSCODE_NAMES: ToolNames = {
  read: ['read_file'],
  search: ['list_files', 'search_files'],
  edit: ['write_file', 'edit_file'],
  execute: ['shell'],
  agent: ['delegate'],
  web: ['web_fetch', 'web_search'],
  todo: ['todo'],
  'search/fileSearch': ['list_files'],
  'search/textSearch': ['search_files'],
  'edit/createFile': ['write_file'],
  'edit/editFiles': ['edit_file'],
  'web/fetch': ['web_fetch'],
  'read/readFile': ['read_file'],
  'search/listDirectory': ['list_files'],
  'search/codebase': ['search_files'],
  'execute/runInTerminal': ['shell'],
  codebase: ['search_files'],
  editFiles: ['edit_file'],
  runCommands: ['shell'],
  runInTerminal: ['shell'],
};

export const OPENCODE_NAMES: ToolNames = {
  read: ['read_file'],
  glob: ['list_files'],
  list: ['list_files'],
  grep: ['search_files'],
  edit: ['write_file', 'edit_file'],
  bash: ['shell'],
  skill: ['skill'],
  task: ['delegate'],
  webfetch: ['web_fetch'],
  websearch: ['web_search'],
  todowrite: ['todo'],
};

/** The keys are names in lower case. A later table wins, so `edit` alone means what it does in Claude Code. */
const MEANINGS = new Map<string, readonly string[]>([
  ...[OPENCODE_NAMES, VSCODE_NAMES, GEMINI_NAMES, CLAUDE_NAMES].flatMap((names) =>
    Object.entries(names).map(([name, tools]) => [name.toLowerCase(), tools] as const),
  ),
  ...BUILT_IN_TOOLS.map((tool) => [tool, [tool]] as const),
  ...['web_search', 'edit_notebook'].map((tool) => [tool, [tool]] as const),
  ['patch', ['write_file', 'edit_file']],
  // The protocol's own app has these names.
  ['execute_command', ['shell']],
  ['delegate_to_agent', ['delegate']],
]);

/**
 * The known tools are the built-in ones, and those that only other tools have, whose limits an export must carry too.
 */
export const KNOWN_TOOLS: readonly string[] = [...new Set([...BUILT_IN_TOOLS, ...[...MEANINGS.values()].flat()])];

/** The result holds each tool that has a name which, in lower case, passes the test. */
export function toolsNamed(test: (name: string) => boolean): string[] {
  return [...new Set([...MEANINGS].flatMap(([name, tools]) => (test(name) ? tools : [])))];
}

/** The result is the one built-in tool that a name means, in any tool's spelling and any letter case. */
export function builtInNamed(name: string): string | undefined {
  const [tool = '', ...others] = MEANINGS.get(name.trim().toLowerCase()) ?? [];
  return others.length === 0 && BUILT_IN_TOOLS.includes(tool) ? tool : undefined;
}

/** A narrowed name such as `shell(git diff *)` is split into the name and what stands in the brackets. */
export function splitNarrowed(written: string): { name: string; commands: string | undefined } {
  const [, name = written, commands] = /^([^(]+)\((.*)\)$/s.exec(written.trim()) ?? [];
  return { name, commands };
}

export const namesServer = (name: string, id: string) => name.toLowerCase().normalize('NFC').startsWith(`${id}.`);
