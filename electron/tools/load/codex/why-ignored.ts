// This file says why Codex passes over an agent file that looks as if it were meant for it.
import path from 'node:path';
import { isInside } from '../../../fs/confinement.ts';
import { listAt } from '../../formats/keys.ts';
import { whyMisspelt, whyNotSkillFile } from '../fixes.ts';
import { relativeName, shownPath } from '../folders.ts';
import type { AgentFile, Explanation } from '../loader.ts';
import { sameFileAs } from '../names.ts';
import { type Context, fileToSet } from './config.ts';
import { byteLimit, FALLBACK_KEY, namesInOrder } from './instructions.ts';
import { MAX_SKILL_DEPTH, MAX_SKILL_FOLDERS, MAX_SKILL_NAMES, skillRoots } from './skill-folders.ts';

type Seen = Omit<Context, 'list'>;

const PLACES = /^(\.agents\/skills|\.codex\/(skills|agents|config\.toml|hooks\.json))$/;

function whyNotHere({ folder }: AgentFile, { config, start }: Seen): string {
  if (!isInside(start.cwd, folder))
    return `Codex reads this only when it starts in ${shownPath(folder, start)} or below.`;
  const [root = start.cwd] = config.project.folders;
  return `Codex looks no higher than ${shownPath(root, start)}, which it takes for the project's root.`;
}

/** The fix is offered only if the file would then be sent whole. */
function fallBackTo(file: AgentFile, { config, files, start }: Seen): Explanation {
  const name = path.basename(file.path);
  const names = namesInOrder(config);
  const firstIn = (folder: string, among: string[]) =>
    among.map((each) => path.join(folder, each)).find((each) => files.isFile(each));
  const reason = `Codex reads ${name} only if ${FALLBACK_KEY} lists it, and only in a folder with no AGENTS.md.`;
  const target = fileToSet(config, FALLBACK_KEY);
  if (!target || config.distrust || config.stops.length > 0 || firstIn(file.folder, names)) return { reason };
  const sent = config.project.folders.flatMap((folder) => firstIn(folder, [...names, name]) ?? []);
  if (sent.reduce((sum, each) => sum + files.sizeOf(each), 0) > byteLimit(config)) return { reason };
  const value = [...(listAt(config.merged, [FALLBACK_KEY]) ?? []), name];
  const title = `Add ${name} to ${FALLBACK_KEY} in ${shownPath(target, start)}`;
  return { reason, fix: { type: 'setKey', path: target, at: [FALLBACK_KEY], value, title } };
}

function whyNotSkill(file: string, root: string, { files }: Seen): Explanation {
  const folders = relativeName(file, root).split('/').slice(0, -1);
  if (folders.some((name) => name.startsWith('.')))
    return { reason: 'Codex does not look for skills in a folder whose name starts with a dot.' };
  if (path.basename(file) !== 'SKILL.md') return whyNotSkillFile('Codex', files, file, folders.length > 0);
  if (folders.length > MAX_SKILL_DEPTH)
    return { reason: `Codex looks for skills only ${MAX_SKILL_DEPTH} folders deep.` };

  return {
    reason: `Codex stops searching a skills folder after ${MAX_SKILL_FOLDERS} folders or ${MAX_SKILL_NAMES} names.`,
  };
}

/** `listed` gives the path of each entry by its real path. */
export function explainer(
  seen: Seen,
  listed: ReadonlyMap<string, string>,
): (file: AgentFile) => Explanation | undefined {
  const { config, files, start } = seen;
  const roots = skillRoots(seen).reverse();
  const names = namesInOrder(config);
  const usualHome = path.join(start.home, '.codex');
  return (file) => {
    const { kind, place, folder } = file;
    const twin = listed.get(files.realPath(file.path));
    if (twin && twin !== file.path) return { reason: sameFileAs('Codex', twin, start).reason };
    const root = kind === 'skill' && roots.find((each) => file.path.startsWith(each.folder + path.sep));
    if (root) return whyNotSkill(file.path, root.folder, seen);
    if (isInside(file.path, usualHome) && files.realPath(usualHome) !== files.realPath(config.home))
      return { reason: `CODEX_HOME makes Codex read ${shownPath(config.home, start)} in place of ~/.codex.` };
    if (place === '.codex/prompts') return { reason: 'Codex no longer has custom prompts. A skill does the same job.' };
    if (place === '.codex/rules')
      return { reason: 'Codex reads only .rules files here, which say what commands may run.' };
    if (place === '.codex/agents' && !file.path.endsWith('.toml'))
      return { reason: 'Codex takes a sub-agent only from a file that ends in .toml.' };
    if (place === '.mcp.json') return { reason: 'Codex does not read .mcp.json. It takes servers from config.toml.' };
    const isOnPath = config.project.folders.includes(folder);
    if (!isOnPath) return names.includes(place) || PLACES.test(place) ? { reason: whyNotHere(file, seen) } : undefined;
    if (place === 'CLAUDE.md' && !names.includes(place)) return fallBackTo(file, seen);
    return place.includes('/') ? undefined : whyMisspelt('Codex', files, file.path, names);
  };
}
