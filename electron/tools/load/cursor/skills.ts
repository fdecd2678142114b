// Cursor finds skills, commands and sub-agents in its own folders, and in some of Claude Code's and Codex's.
import path from 'node:path';
import { cursor } from '../../cursor.ts';
import { type Context, namePatterns, type Origin } from '../editors/context.ts';
import type { FrontMatter } from '../editors/front-matter.ts';
import { verdictOnName } from '../editors/skill-name.ts';
import { shownFolder } from '../editors/why-ignored.ts';
import { agentFoldersBelow, relativeName, walk } from '../folders.ts';
import type { LoadedEntry, Verdict } from '../loader.ts';

export const NESTED_SKILL_PLACES = ['.cursor/skills', '.agents/skills'];
/** Of two sub-agents of one name, that of the earlier place wins. */
export const AGENT_PLACES = ['.cursor/agents', '.claude/agents', '.codex/agents'];

const isVisible = (name: string) => !name.startsWith('.');

function verdictOnSkill(context: Context, frontMatter: FrontMatter, id: string, folder: string): Verdict {
  if (frontMatter.isTrue('disable-model-invocation'))
    return { state: 'on-demand', reason: `Cursor hides this skill from the model, and adds it when you type /${id}.` };
  const paths = frontMatter.patterns('paths');
  const globs = paths.length > 0 ? paths : frontMatter.patterns('globs');
  const lists = 'Cursor lists this skill to the model';
  if (globs.length > 0) {
    const reason = `${lists} when it works with a file that matches ${namePatterns(globs)}.`;
    return { state: 'on-demand', reason, globs, globsFrom: folder };
  }
  if (folder !== context.start.cwd)
    return {
      state: 'on-demand',
      reason: `${lists} when it works with a file in ${shownFolder(folder, context.start)}.`,
    };
  return { state: 'loaded', reason: frontMatter.text('description') ? `${lists}.` : `${lists}, with no description.` };
}

export function addSkill(context: Context, origin: Origin, file: string, folder: string): LoadedEntry | undefined {
  const id = path.basename(path.dirname(file));
  const name = { kind: 'skill', id, path: file, state: folder === context.start.cwd ? 'loaded' : 'on-demand' } as const;
  return context.addDocument(
    origin,
    name,
    (frontMatter) => verdictOnName('Cursor', frontMatter, id, file) ?? verdictOnSkill(context, frontMatter, id, folder),
  );
}

export function loadSkills(context: Context): void {
  const { files, start } = context;
  const placesIn = (folder: string) => cursor.globalPaths((name) => path.join(folder, name), start.env).skills ?? [];
  const places = [
    ...[start.cwd, start.home].flatMap(placesIn).map((place) => ({ place, folder: start.cwd })),
    ...agentFoldersBelow(files, start.cwd).flatMap((folder) =>
      NESTED_SKILL_PLACES.map((name) => ({ place: path.join(folder, name), folder })),
    ),
  ];
  const skills = places.flatMap(({ place, folder }) =>
    walk(files, place, { accepts: isVisible }).flatMap((file) =>
      path.basename(file) === 'SKILL.md' ? (addSkill(context, {}, file, folder) ?? []) : [],
    ),
  );
  const undescribed = skills.filter((skill) => skill.state === 'loaded' && !skill.description && !skill.isUnopened);
  const distinct = new Map(undescribed.toReversed().map((skill) => [files.realPath(skill.path), skill]));
  context.reportUndescribed([...distinct.values()].reverse(), "Cursor's model has nothing but a name to choose by.");
}

export function addCommand(context: Context, origin: Origin, id: string, file: string): void {
  const reason = 'Cursor adds this when you choose it after typing /.';
  context.addDocument(origin, { kind: 'command', id, path: file, state: 'on-demand' }, () => ({
    state: 'on-demand',
    reason: id.includes('/') ? `${reason} The documentation does not cover commands in subfolders.` : reason,
  }));
}

export function addAgent(context: Context, origin: Origin, file: string): void {
  const id = path.parse(file).name;
  context.addDocument(origin, { kind: 'agent', id, path: file }, (frontMatter) => ({
    id: frontMatter.text('name') ?? id,
    state: 'loaded',
    reason: 'Cursor offers this sub-agent to the model.',
  }));
}

export function loadCommandsAndAgents(context: Context): void {
  const { files, start } = context;
  const markdownIn = (folder: string) =>
    walk(files, folder, { accepts: isVisible }).filter((file) => /(?<!README)\.md$/.test(file));
  for (const folder of [start.cwd, start.home]) {
    const commands = path.join(folder, '.cursor', 'commands');
    for (const file of markdownIn(commands)) addCommand(context, {}, relativeName(file, commands).slice(0, -3), file);
    for (const file of AGENT_PLACES.flatMap((place) => markdownIn(path.join(folder, place))))
      addAgent(context, {}, file);
  }
  context.shadowRepeats('agent');
}
