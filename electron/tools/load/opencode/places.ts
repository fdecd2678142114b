// This file says where OpenCode looks, and which of its variables switch a part of that off.
import path from 'node:path';
import { usualFolderOf } from '../../opencode.ts';
import type { Files } from '../files.ts';
import { foldersDownTo } from '../folders.ts';
import type { Start } from '../loader.ts';

export const CONFIG_NAMES = ['opencode.json', 'opencode.jsonc'];

const YES = ['true', 'yes', 'on', '1', 'y'];

/** OpenCode has two readers of variables, which take different words for yes. */
const SWITCHES = {
  OPENCODE_DISABLE_PROJECT_CONFIG: (value: string) => /^(true|1)$/i.test(value),
  OPENCODE_DISABLE_EXTERNAL_SKILLS: (value: string) => YES.includes(value),
  OPENCODE_DISABLE_CLAUDE_CODE: (value: string) => YES.includes(value),
  OPENCODE_DISABLE_CLAUDE_CODE_PROMPT: (value: string) => YES.includes(value),
  OPENCODE_DISABLE_CLAUDE_CODE_SKILLS: (value: string) => YES.includes(value),
  OPENCODE_PURE: (value: string) => YES.includes(value),
};
export type Switch = keyof typeof SWITCHES;

export function switchesSetIn({ env }: Start): Switch[] {
  return (Object.keys(SWITCHES) as Switch[]).filter((name) => SWITCHES[name](env[name] ?? ''));
}

export interface Places {
  /** These folders run from the start up to the repository's root or, outside Git, to the disk's. */
  upwards: string[];
  /** This is `~/.config/opencode`, or its place under `XDG_CONFIG_HOME`. */
  usual: string;
  /** `OPENCODE_CONFIG_DIR` names this folder. */
  named: string | undefined;
  /** The user's `AGENTS.md` is in this folder. */
  user: string;
  /** These folders hold agents, commands, skills, plugins and tools. The weakest comes first. */
  own: string[];
  /** An administrator's settings are in this folder. */
  managed: string;
  isSet(...names: Switch[]): boolean;
}

function managedFolder({ env, platform }: Start): string {
  if (env.OPENCODE_TEST_MANAGED_CONFIG_DIR) return path.resolve(env.OPENCODE_TEST_MANAGED_CONFIG_DIR);
  if (platform === 'win32') return path.join(env.ProgramData || 'C:\\ProgramData', 'opencode');
  return platform === 'darwin' ? '/Library/Application Support/opencode' : '/etc/opencode';
}

export function placesOf(files: Files, start: Start, switches: readonly Switch[]): Places {
  const { cwd, gitRoot, home, env } = start;
  const isSet = (...names: Switch[]) => names.some((name) => switches.includes(name));
  const upwards = foldersDownTo(cwd, gitRoot).reverse();
  const usual = usualFolderOf((name) => path.join(home, name), env);
  // An empty value names no further folder, yet it moves the user's AGENTS.md to the start folder.
  const user = env.OPENCODE_CONFIG_DIR === undefined ? usual : path.resolve(cwd, env.OPENCODE_CONFIG_DIR);
  const named = env.OPENCODE_CONFIG_DIR ? user : undefined;
  const dotted = [...(isSet('OPENCODE_DISABLE_PROJECT_CONFIG') ? [] : upwards), home]
    .map((folder) => path.join(folder, '.opencode'))
    .filter((folder) => files.exists(folder));
  const own = [...new Set([usual, ...dotted, ...(named ? [named] : [])])];
  return { upwards, usual, named, user, own, managed: managedFolder(start), isSet };
}
