// VS Code finds skills, prompt files and custom agents directly in their locations, and no deeper.
import path from 'node:path';
import { isPortableName, MAX_DESCRIPTION_LENGTH } from '../../skill-rules.ts';
import type { Context, Origin } from '../editors/context.ts';
import type { FrontMatter } from '../editors/front-matter.ts';
import { rejectedByDocumentation, verdictOnName } from '../editors/skill-name.ts';
import { addSkillNameFix } from '../fixes.ts';
import type { Verdict } from '../loader.ts';
import { filesAt, type Location, locationsOf } from './places.ts';
import type { Settings } from './settings.ts';

/** The model may not call it, so all depends on whether the user may. */
function forUserAlone(frontMatter: FrontMatter, why: string, how: string): Verdict {
  return frontMatter.text('user-invocable') === 'false'
    ? { state: 'disabled', reason: `${why} "user-invocable" is false, so you cannot choose it either.` }
    : { state: 'on-demand', reason: `${why} ${how}` };
}

function faultOf(frontMatter: FrontMatter, id: string, file: string): Verdict | undefined {
  const rejected = (fault: string, key: string) => rejectedByDocumentation('VS Code', fault, frontMatter.lineOf(key));
  const description = frontMatter.text('description') ?? '';
  const misnamed = verdictOnName('VS Code', frontMatter, id, file);
  if (misnamed) return misnamed;
  if (!isPortableName(id))
    return rejected('unless its name has up to 64 lower-case letters, digits and hyphens', 'name');
  if (!description) return rejected('that has no "description"', 'description');
  if (!frontMatter.text('name')) return { ...rejected('that has no "name"', 'name'), fix: addSkillNameFix(file, id) };
  if (description.length <= MAX_DESCRIPTION_LENGTH) return undefined;
  return rejected('whose description has over 1,024 characters', 'description');
}

function verdictOnSkill(frontMatter: FrontMatter, id: string): Verdict {
  return frontMatter.isTrue('disable-model-invocation')
    ? forUserAlone(frontMatter, 'VS Code hides this skill from the model.', `It arrives when you type /${id}.`)
    : { state: 'loaded', reason: 'VS Code lists this skill to the model.' };
}

export function addSkillsAt(context: Context, settings: Settings, location: Location): void {
  const origin = { ...location, off: settings.whyOff('chat.useAgentSkills') ?? location.off };
  for (const id of context.files.list(location.path, location.namedIn)) {
    const file = [location.path, id, 'SKILL.md'].join(path.sep);
    context.addDocument(
      origin,
      { kind: 'skill', id, path: file },
      (frontMatter) => faultOf(frontMatter, id, file) ?? verdictOnSkill(frontMatter, id),
    );
  }
}

export function addCommand(context: Context, origin: Origin, file: string): void {
  const name = { kind: 'command', id: path.basename(file).replace(/(\.prompt)?\.md$/, ''), path: file } as const;
  context.addDocument(origin, { ...name, state: 'on-demand' }, (frontMatter) => {
    const id = frontMatter.text('name') ?? name.id;
    const only = origin.plugin === undefined ? ' Only its Local sessions load prompt files.' : '';
    return { id, state: 'on-demand', reason: `VS Code adds this when you type /${id}.${only}` };
  });
}

export function addAgent(context: Context, origin: Origin, file: string): void {
  const name = {
    kind: 'agent',
    id: path.basename(file).replace(/(\.(agent|chatmode))?\.md$/, ''),
    path: file,
  } as const;
  context.addDocument(origin, name, (frontMatter) => {
    const isHidden = frontMatter.isTrue('disable-model-invocation') || frontMatter.text('infer') === 'false';
    const id = frontMatter.text('name') ?? name.id;
    if (!isHidden) return { id, state: 'loaded', reason: 'VS Code offers this agent to the model as a sub-agent.' };
    const reason = 'VS Code hides this agent from the model, unless you choose it or another agent names it.';
    return { id, state: 'on-demand', reason };
  });
}

/** In the usual folders any Markdown file is an agent. Elsewhere its name must say so. */
function isAgentFile(file: string): boolean {
  if (/\.(agent|chatmode)\.md$/.test(file)) return true;
  const isOfOtherKind = /\.(prompt|instructions)\.md$|[/\\](README|SKILL)\.md$/.test(file);
  return !isOfOtherKind && /[/\\]\.(github|claude|copilot)[/\\]agents[/\\][^/\\]+\.md$/.test(file);
}

export function loadSkillsCommandsAndAgents(context: Context, settings: Settings): void {
  for (const location of locationsOf('skill', context, settings)) addSkillsAt(context, settings, location);
  context.shadowRepeats('skill');
  for (const location of locationsOf('command', context, settings))
    for (const file of filesAt(context, location)) if (file.endsWith('.prompt.md')) addCommand(context, location, file);
  for (const location of locationsOf('agent', context, settings))
    for (const file of filesAt(context, location)) if (isAgentFile(file)) addAgent(context, location, file);
}
