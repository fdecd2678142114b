// These are the names of agent files and of the tools' folders. The file loads no parser, since every `check` asks it.
import path from 'node:path';
import type { LoadedKind, LoadingToolId } from '../../../shared/loading.ts';

type Owner = LoadingToolId | null;

/** These files stand directly in a folder of a repository, or in a tool's folder. */
export const LOOSE_FILES = new Map<string, [LoadedKind, Owner]>([
  ['AGENTS.md', ['instructions', null]],
  ['AGENT.md', ['instructions', null]],
  ['AGENTS.local.md', ['instructions', null]],
  ['AGENTS.override.md', ['instructions', 'codex']],
  ['CLAUDE.md', ['instructions', 'claude-code']],
  ['CLAUDE.local.md', ['instructions', 'claude-code']],
  ['GEMINI.md', ['instructions', 'gemini']],
  ['GEMINI.local.md', ['instructions', 'gemini']],
  ['copilot-instructions.md', ['instructions', 'vscode']],
  ['.cursorrules', ['instructions', 'cursor']],
  ...['.windsurfrules', '.clinerules', 'CODEX.md', 'WARP.md', 'QWEN.md', 'BUGBOT.md'].map(
    (name): [string, [LoadedKind, Owner]] => [name, ['instructions', null]],
  ),
  ['.mcp.json', ['settings', 'claude-code']],
  ['opencode.json', ['settings', 'opencode']],
  ['opencode.jsonc', ['settings', 'opencode']],
]);
export const FOLDED_FILES = new Map([...LOOSE_FILES].map(([name, value]) => [name.toLowerCase(), value]));

/** Dotdeck has no rules for the makers of the last few folders, whose files are listed all the same. */
export const TOOL_FOLDERS = new Map<string, Owner>([
  ['.agents', null],
  ['.claude', 'claude-code'],
  ['.codex', 'codex'],
  ['.gemini', 'gemini'],
  ['.opencode', 'opencode'],
  ['.cursor', 'cursor'],
  ['.github', 'vscode'],
  ['.vscode', 'vscode'],
  ['.copilot', 'vscode'],
  ...['.agent', '.windsurf', '.kiro', '.roo', '.continue', '.qwen', '.junie'].map((name) => [name, null] as const),
]);

/** A tool's folder keeps each kind in a folder of one of these names. */
export const COLLECTIONS = new Map<string, LoadedKind>([
  ...['rules', 'instructions', 'steering'].map((name) => [name, 'rule'] as const),
  ...['skills', 'skill'].map((name) => [name, 'skill'] as const),
  ...['commands', 'command', 'prompts', 'workflows'].map((name) => [name, 'command'] as const),
  ...['agents', 'agent', 'chatmodes'].map((name) => [name, 'agent'] as const),
  ['output-styles', 'instructions'],
  ['hooks', 'settings'],
  ['environments', 'settings'],
]);

/** A folder that holds such a name is searched. */
export function isAgentName(name: string): boolean {
  // OpenCode falls back to CONTEXT.md, which is an agent file only where it does. Its tui.json can name plugins.
  return LOOSE_FILES.has(name) || TOOL_FOLDERS.has(name) || ['CONTEXT.md', 'tui.json', 'tui.jsonc'].includes(name);
}

/** A file of this name is written for agents. OpenCode's `CONTEXT.md` is as often a glossary. */
export function isInstructionsName(file: string): boolean {
  return LOOSE_FILES.get(path.basename(file))?.[0] === 'instructions';
}

/** The folder has such a name as `.claude`. */
export function isToolFolderName(name: string): boolean {
  return TOOL_FOLDERS.has(name);
}

/** A folder that cannot be listed is taken to hold the kind that its name, or its nearest parent's, suggests. */
export function kindOfFolder(folder: string): LoadedKind {
  const names = folder.split(path.sep);
  const inside = names.slice(names.findLastIndex((name) => TOOL_FOLDERS.has(name)) + 1);
  return inside.flatMap((name) => COLLECTIONS.get(name) ?? [])[0] ?? 'settings';
}

/** `.github` and `.vscode` are mostly for other things than agents. */
export function isForAgents(toolFolder: string, name: string): boolean {
  if (toolFolder === '.vscode') return name === 'mcp.json';
  return toolFolder !== '.github' || !/^(workflows|config\.|settings\.)/.test(name);
}

const holdsOtherThings = (toolFolder: string) => toolFolder === '.github' || toolFolder === '.vscode';

/** These files hide others from an agent, or set up the machine on which it works. */
const UNREAD_FILES =
  /(^|\/)\.((cursor|cursorindexing|gemini|codeium)ignore|aiexclude|github\/workflows\/copilot-setup-steps\.ya?ml)$/;

/** The name has forward slashes. Such a file mostly lies in a tool's folder that holds nothing else. */
export const isForAgentsAlone = (name: string) =>
  /(^|\/)\./.test(name) &&
  (UNREAD_FILES.test(name) || name.split('/').some((part) => TOOL_FOLDERS.has(part) && !holdsOtherThings(part)));

export const SHARED_FOLDER = '.agents';

/** Instructions directly in this folder are meant for every session, and would arrive only with a read beside them. */
export function isSharedFolder(folder: string): boolean {
  return path.basename(folder) === SHARED_FOLDER;
}

/** Whatever was written for one tool alone has one of these names, or lies in a folder that has. */
export const OWNED_NAMES = [
  ...[...LOOSE_FILES].flatMap(([name, [, owner]]) => (owner ? name : [])),
  ...[...TOOL_FOLDERS].flatMap(([name, owner]) => {
    if (!holdsOtherThings(name)) return owner ? name : [];
    const children = [...COLLECTIONS.keys(), 'mcp.json', 'hooks.json'];
    return children.flatMap((child) => (isForAgents(name, child) ? `${name}/${child}` : []));
  }),
];

/** A folder that holds one of these names is a plugin, whose files follow other rules than a project's. */
export const PLUGIN_NAMES = [
  '.claude-plugin',
  '.codex-plugin',
  '.cursor-plugin',
  'plugin.json',
  'gemini-extension.json',
];

/** A folder that holds one of these names has a set-up of its own, which a tool reads only when it starts there. */
export const SET_UP_NAMES = [
  SHARED_FOLDER,
  ...OWNED_NAMES.filter((name) => LOOSE_FILES.get(name)?.[0] !== 'instructions'),
];

/** Many tools share these names, or Dotdeck has no rules for the one that has them. */
export const UNOWNED_NAMES = [
  ...[...LOOSE_FILES].flatMap(([name, [, owner]]) => (owner ? [] : name)),
  ...[...TOOL_FOLDERS].flatMap(([name, owner]) => (owner ? [] : name)),
];

/** These globs match the texts that `agent-files.ts` knows wherever they lie, and the manifests that lead to more. */
export const STRAY_NAMES = ['SKILL.md', '*.mdc', '*.{instructions,prompt,agent,chatmode}.md', '.*-plugin/plugin.json'];

/** Nobody starts a tool in such a folder, whose files may be broken on purpose, or be another project's. */
export function isSampleFolderName(name: string): boolean {
  return /^(_*(test[-_]?)?fixtures?_*|test[-_]?data|_*snapshots_*|templates?|vendor|third[-_]party)$/i.test(name);
}
