// The `skills` command records what it installed in a lock file, and replaces those skills whole when it updates them.
import path from 'node:path';
import { readJson } from '../formats/json.ts';
import { normalizeId } from '../formats/names.ts';
import { isMap } from '../formats/values.ts';
import { valueAt } from './formats/keys.ts';
import type { Files } from './load/files.ts';
import type { Start } from './load/loader.ts';
import { ifReadable } from './read/files.ts';

/** As for that command, a lock that does not parse names nothing. */
export function installedSkillNames(files: Files, { home, env }: Start, workspace: string | null) {
  const namesIn = (file: string | null) => {
    const skills = file && ifReadable(() => valueAt(readJson(files.read(file).value ?? ''), ['skills']));
    return new Set(isMap(skills) ? Object.keys(skills).map(normalizeId) : []);
  };
  const folder = env.XDG_STATE_HOME ? path.join(env.XDG_STATE_HOME, 'skills') : path.join(home, '.agents');
  return {
    workspace: namesIn(workspace && path.join(workspace, 'skills-lock.json')),
    global: namesIn(path.join(folder, '.skill-lock.json')),
  };
}
