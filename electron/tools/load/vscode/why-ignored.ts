// This file says why VS Code passes over an agent file that looks as if it were meant for it.
import path from 'node:path';
import { isInside } from '../../../fs/confinement.ts';
import { notSkillFile, openedElsewhere } from '../editors/why-ignored.ts';
import type { Files } from '../files.ts';
import { relativeName } from '../folders.ts';
import type { AgentFile, Explanation, Start } from '../loader.ts';
import { PROJECT_FILES } from './instructions.ts';
import { LOCATIONS } from './places.ts';
import { DISCOVERY, discoverableFiles, PROJECT_SERVER_FILES } from './servers.ts';

const PLACES = new Set([...Object.keys(PROJECT_FILES), ...Object.values(LOCATIONS).flatMap(({ usual }) => usual)]);
const ENDINGS: Record<string, string> = { rule: '.instructions.md', command: '.prompt.md', agent: '.md' };

/** The file lies in one of the usual locations, and yet was not taken from it. */
function whyPassedOver(file: AgentFile, files: Files): Explanation | undefined {
  const { kind, place, folder } = file;
  const ending = place === '.claude/rules' ? '.md' : ENDINGS[kind];
  if (ending && !file.path.endsWith(ending))
    return { reason: `VS Code reads only files that end in ${ending} in ${place}.` };
  const depth = relativeName(file.path, path.join(folder, place)).split('/').length;
  if (kind === 'skill' && depth > 2)
    return { reason: `VS Code finds a skill only in a folder directly within ${place}.` };
  if ((kind === 'agent' || kind === 'command') && depth > 1)
    return { reason: `VS Code does not search the folders within ${place}.` };
  return notSkillFile('VS Code', files, file);
}

export function whyIgnored(file: AgentFile, files: Files, start: Start): Explanation | undefined {
  const { kind, place, folder } = file;
  const sources = kind === 'mcp-server' || kind === 'settings' ? Object.entries(discoverableFiles(start)) : [];
  const source = sources.find(([, each]) => each === file.path)?.[0];
  if (source) return { reason: `VS Code takes servers from this file only if "${source}" is on in ${DISCOVERY}.` };
  if (place === 'copilot-instructions.md') return { reason: 'VS Code looks for this file in .github.' };
  if (place === '.github/chatmodes')
    return { reason: 'VS Code has replaced chat modes with custom agents, in .github/agents.' };
  if (folder === start.home) return PLACES.has(`~/${place}`) ? whyPassedOver(file, files) : undefined;
  if (folder !== start.cwd && PROJECT_SERVER_FILES.some((name) => name === place))
    return openedElsewhere('VS Code', file, start);
  if (!PLACES.has(place)) return undefined;
  const passedOver = whyPassedOver(file, files);
  if (passedOver || folder === start.cwd) return passedOver;
  const hint = ' It searches the folders above that only with chat.useCustomizationsInParentRepositories.';
  return { reason: openedElsewhere('VS Code', file, start).reason + (isInside(start.cwd, folder) ? hint : '') };
}
