// Cursor keeps its servers, hooks and other settings in JSON files, in the open folder and in the home.
import path from 'node:path';
import type { Context } from '../editors/context.ts';
import { addSettings, hooksVerdict, isClaudeSettings } from '../editors/hooks.ts';
import { addServers } from '../editors/servers.ts';

export const SERVER_FILE = '.cursor/mcp.json';
export const HOOK_FILES = ['.cursor/hooks.json', '.claude/settings.local.json', '.claude/settings.json'];
const SETTINGS_FILES = {
  '.cursor/permissions.json': 'Cursor takes from this file what the agent may do unasked.',
  '.cursor/sandbox.json': "Cursor takes the limits of the agent's commands from this file.",
  '.cursor/worktrees.json': 'Cursor sets up each new worktree as this file says.',
};
export const PROJECT_FILES = [
  'AGENTS.md',
  'CLAUDE.md',
  '.cursorrules',
  '.claude/settings.local.json',
  '.cursor/worktrees.json',
];

export function loadServersAndSettings(context: Context): void {
  const { cwd, home } = context.start;
  for (const folder of [cwd, home]) {
    const reason =
      'Cursor starts this server unless it waits for your approval or is switched off, which Dotdeck cannot see.';
    addServers(context, { path: path.join(folder, SERVER_FILE), root: 'mcpServers', reason, isOwn: true });
    const isHere = (name: string) => folder === cwd || !PROJECT_FILES.includes(name);
    for (const file of HOOK_FILES.filter(isHere).map((name) => path.join(folder, name))) {
      const runs = isClaudeSettings(file)
        ? "Cursor runs Claude Code's hooks too, unless Third-Party Imports is off in its settings."
        : 'Cursor runs these hooks.';
      addSettings(context, {}, file, (data) => hooksVerdict(context, file, data, runs));
    }
    for (const [name, reads] of Object.entries(SETTINGS_FILES))
      if (isHere(name)) addSettings(context, {}, path.join(folder, name), () => ({ state: 'loaded', reason: reads }));
  }
  context.shadowRepeats('mcp-server');
}
