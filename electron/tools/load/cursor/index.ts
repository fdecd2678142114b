// This loader follows Cursor's documentation, since the editor cannot be run against a mock. It starts in the folder
// that the editor opens.
import path from 'node:path';
import { FROM_DOCUMENTATION } from '../../../../shared/loading.ts';
import { isInside } from '../../../fs/confinement.ts';
import { Context } from '../editors/context.ts';
import { addSettings, hooksVerdict, isClaudeSettings } from '../editors/hooks.ts';
import { addServers } from '../editors/servers.ts';
import { notSkillFile, openedElsewhere } from '../editors/why-ignored.ts';
import { relativeName } from '../folders.ts';
import type { AgentFile, Loader, Start } from '../loader.ts';
import { loadInstructions, loadRules } from './instructions.ts';
import { loadPlugins } from './plugins.ts';
import { AGENT_PLACES, loadCommandsAndAgents, loadSkills, NESTED_SKILL_PLACES } from './skills.ts';

const SERVER_FILE = '.cursor/mcp.json';
const HOOK_FILES = ['.cursor/hooks.json', '.claude/settings.local.json', '.claude/settings.json'];
const SETTINGS_FILES = {
  '.cursor/permissions.json': 'Cursor takes from this file what the agent may do unasked.',
  '.cursor/sandbox.json': "Cursor takes the limits of the agent's commands from this file.",
  '.cursor/worktrees.json': 'Cursor sets up each new worktree as this file says.',
};
const PROJECT_FILES = [
  'AGENTS.md',
  'CLAUDE.md',
  '.cursorrules',
  '.claude/settings.local.json',
  '.cursor/worktrees.json',
];

const PLACES = new Set([
  ...[...PROJECT_FILES, ...HOOK_FILES, SERVER_FILE, ...AGENT_PLACES, ...NESTED_SKILL_PLACES],
  ...['.cursor/rules', '.cursor/commands', '.claude/skills', '.codex/skills'],
]);

function loadServersAndSettings(context: Context): void {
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

function whyIgnored(file: AgentFile, start: Start): string | undefined {
  const { kind, place, folder } = file;
  if (/^(agents|claude)\.md$/i.test(place) && !PLACES.has(place))
    return 'Cursor documents only AGENTS.md and CLAUDE.md, spelt so.';
  if (!PLACES.has(place) || (folder === start.home && PROJECT_FILES.includes(place))) return undefined;
  const name = relativeName(file.path, path.join(folder, place));
  if (kind === 'rule' && !name.endsWith('.mdc')) return 'Cursor reads only .mdc files in .cursor/rules.';
  if ((kind === 'agent' || kind === 'command') && !name.endsWith('.md'))
    return `Cursor documents only .md files in ${place}.`;
  if (/(^|\/)\./.test(name)) return `Cursor skips a name in ${place} that starts with a dot.`;
  const isSearched = folder === start.cwd || folder === start.home;
  const isInOpen = isInside(folder, start.cwd) && (kind === 'rule' || NESTED_SKILL_PLACES.includes(place));
  return notSkillFile('Cursor', file) ?? (isSearched || isInOpen ? undefined : openedElsewhere('Cursor', file, start));
}

export const cursorLoader: Loader = {
  checkedAgainst: FROM_DOCUMENTATION,
  load(files, start) {
    const context = new Context('cursor', files, start);
    loadInstructions(context);
    loadRules(context);
    loadSkills(context);
    loadCommandsAndAgents(context);
    loadServersAndSettings(context);
    loadPlugins(context);
    for (const kind of ['skill', 'command', 'agent', 'mcp-server'] as const) context.noteRepeats(kind);
    const reason = 'Cursor asks for no trust in a folder unless you turn that on, and Dotdeck cannot read its answers.';
    return context.finish({ isTrusted: null, reason });
  },
  whyIgnored(file, _files, start) {
    const reason = whyIgnored(file, start);
    return reason ? { reason } : undefined;
  },
};
