// This file says why Cursor passes over an agent file that looks as if it were meant for it.
import path from 'node:path';
import { isInside } from '../../../fs/confinement.ts';
import { notSkillFile, openedElsewhere } from '../editors/why-ignored.ts';
import type { Files } from '../files.ts';
import { relativeName } from '../folders.ts';
import type { AgentFile, Explanation, Start } from '../loader.ts';
import { HOOK_FILES, PROJECT_FILES, SERVER_FILE } from './settings.ts';
import { AGENT_PLACES, NESTED_SKILL_PLACES } from './skills.ts';

const PLACES = new Set([
  ...[...PROJECT_FILES, ...HOOK_FILES, SERVER_FILE, ...AGENT_PLACES, ...NESTED_SKILL_PLACES],
  ...['.cursor/rules', '.cursor/commands', '.claude/skills', '.codex/skills'],
]);

export function whyIgnored(file: AgentFile, files: Files, start: Start): Explanation | undefined {
  const { kind, place, folder } = file;
  if (/^(agents|claude)\.md$/i.test(place) && !PLACES.has(place))
    return { reason: 'Cursor documents only AGENTS.md and CLAUDE.md, spelt so.' };
  if (!PLACES.has(place) || (folder === start.home && PROJECT_FILES.includes(place))) return undefined;
  const name = relativeName(file.path, path.join(folder, place));
  if (kind === 'rule' && !name.endsWith('.mdc')) return { reason: 'Cursor reads only .mdc files in .cursor/rules.' };
  if ((kind === 'agent' || kind === 'command') && !name.endsWith('.md'))
    return { reason: `Cursor documents only .md files in ${place}.` };
  if (/(^|\/)\./.test(name)) return { reason: `Cursor skips a name in ${place} that starts with a dot.` };
  const isSearched = folder === start.cwd || folder === start.home;
  const isInOpen = isInside(folder, start.cwd) && (kind === 'rule' || NESTED_SKILL_PLACES.includes(place));
  return (
    notSkillFile('Cursor', files, file) ?? (isSearched || isInOpen ? undefined : openedElsewhere('Cursor', file, start))
  );
}
