// Each kind of file has its usual locations, which a setting can switch off and add to.
import path from 'node:path';
import picomatch from 'picomatch';
import { expandPath } from '../../../fs/paths.ts';
import type { Context, Origin } from '../editors/context.ts';
import { relativeName, walk } from '../folders.ts';
import { patternFilter } from '../patterns.ts';
import type { Settings } from './settings.ts';

/** Only the locations of rules and commands may be absolute, or hold a pattern. */
export const LOCATIONS = {
  rule: {
    key: 'chat.instructionsFilesLocations',
    usual: ['.github/instructions', '.claude/rules', '~/.copilot/instructions', '~/.claude/rules'],
  },
  command: { key: 'chat.promptFilesLocations', usual: ['.github/prompts'] },
  skill: {
    key: 'chat.agentSkillsLocations',
    usual: [
      '.agents/skills',
      '.github/skills',
      '.claude/skills',
      '~/.agents/skills',
      '~/.copilot/skills',
      '~/.claude/skills',
    ],
  },
  agent: {
    key: 'chat.agentFilesLocations',
    usual: ['.github/agents', '.claude/agents', '~/.copilot/agents', '~/.claude/agents'],
  },
  settings: {
    key: 'chat.hookFilesLocations',
    usual: [
      '.github/hooks',
      '.claude/settings.local.json',
      '.claude/settings.json',
      '~/.copilot/hooks',
      '~/.claude/settings.json',
    ],
  },
};
type Kind = keyof typeof LOCATIONS;

export interface Location extends Origin {
  /** This is a folder, or else a single file. */
  path: string;
  pattern?: string;
}

const MAX_LOCATION_LENGTH = 1024;
const GLOB_SIGN = /[*?[{]/;
const isUsers = (written: string) => written.startsWith('~/') || path.isAbsolute(written);

/** The project's locations come before the user's, since that is how two skills of one name are told apart. */
export function locationsOf(kind: Kind, { start }: Context, settings: Settings): Location[] {
  const { key, usual } = LOCATIONS[kind];
  const isFree = kind === 'rule' || kind === 'command';
  const written = [...settings.map(key, usual)].sort(([a], [b]) => Number(isUsers(a)) - Number(isUsers(b)));
  const locations = written.flatMap(([name, { value, file }]): Location[] => {
    const isUsual = usual.includes(name);
    const isAllowed = isFree || !(GLOB_SIGN.test(name) || path.isAbsolute(name));
    if (!name || name.length > MAX_LOCATION_LENGTH || !isAllowed || (!isUsual && value !== true)) return [];
    const names = name.split('/');
    const first = names.findIndex((each) => GLOB_SIGN.test(each));
    const folder = first === -1 ? name : [...names.slice(0, first), ''].join('/');
    const pattern = first === -1 ? undefined : names.slice(first).join('/');
    const off = value === false ? settings.switchedOff(key, file) : undefined;
    return (isUsers(name) ? [start.home] : settings.roots).map((root) => ({
      path: expandPath(folder, root, start.home),
      pattern,
      namedIn: isUsual ? undefined : file,
      off,
    }));
  });
  // The profile keeps its rules, commands and sub-agents together in one folder.
  if (isFree || kind === 'agent') locations.push({ path: path.join(settings.userFolder, 'prompts') });
  // A file that is in two locations is used if either is on.
  return locations.sort((a, b) => Number(Boolean(a.off)) - Number(Boolean(b.off)));
}

/** A depth of 1 takes only the folder's own files. A pattern sets its own depth. */
export function filesAt({ files }: Context, { path: place, pattern, namedIn }: Location, depth = 1): string[] {
  if (pattern === undefined) return files.isFile(place) ? [place] : walk(files, place, { depth, namedIn });
  const matching = patternFilter(files, namedIn ?? place, [pattern], () =>
    picomatch(pattern, { dot: true, nocase: true }),
  );
  const found = walk(files, place, { depth: pattern.includes('**') ? undefined : pattern.split('/').length, namedIn });
  return matching(found.map((file) => relativeName(file, place))).map((name) => path.join(place, name));
}
