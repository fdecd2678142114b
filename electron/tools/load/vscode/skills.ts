// VS Code finds skills, prompt files and custom agents directly in their locations, and no deeper.
import path from 'node:path';
import type { Context, Origin } from '../editors/context.ts';
import type { FrontMatter } from '../editors/front-matter.ts';
import type { LoadedEntry, Verdict } from '../loader.ts';
import { filesAt, type Location, locationsOf } from './places.ts';
import type { Settings } from './settings.ts';

const MAX_DESCRIPTION_LENGTH = 1024;

/** The model may not call it, so all depends on whether the user may. */
function forUserAlone(frontMatter: FrontMatter, why: string, how: string): Verdict {
  return frontMatter.text('user-invocable') === 'false'
    ? { state: 'disabled', reason: `${why} "user-invocable" is false, so you cannot choose it either.` }
    : { state: 'on-demand', reason: `${why} ${how}` };
}

function verdictOnSkill(frontMatter: FrontMatter, id: string): Verdict {
  const description = frontMatter.text('description');
  const how = `It arrives when you type /${id}.`;
  if (frontMatter.isTrue('disable-model-invocation'))
    return forUserAlone(frontMatter, 'VS Code hides this skill from the model.', how);
  if (!description)
    return forUserAlone(frontMatter, 'VS Code does not list a skill with no description to the model.', how);
  const isRenamed = (frontMatter.text('name') ?? id) !== id;
  const notes = [
    ...(isRenamed ? [`under its folder's name, and not its "name"`] : []),
    ...(description.length > MAX_DESCRIPTION_LENGTH ? ['with its description cut at 1,024 characters'] : []),
  ];
  return { state: 'loaded', reason: `${['VS Code lists this skill to the model', ...notes].join(', ')}.` };
}

/** The result lists the skills that the model would be offered if they had a description. */
export function addSkillsAt(context: Context, settings: Settings, location: Location): LoadedEntry[] {
  const origin = { ...location, off: settings.whyOff('chat.useAgentSkills') ?? location.off };
  return context.files.list(location.path, location.namedIn).flatMap((id) => {
    let isUndescribed = false;
    const entry = context.addDocument(
      origin,
      { kind: 'skill', id, path: [location.path, id, 'SKILL.md'].join(path.sep) },
      (frontMatter) => {
        isUndescribed = !frontMatter.text('description') && !frontMatter.isTrue('disable-model-invocation');
        return verdictOnSkill(frontMatter, id);
      },
    );
    return entry && isUndescribed ? entry : [];
  });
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
  const undescribed = locationsOf('skill', context, settings).flatMap((at) => addSkillsAt(context, settings, at));
  context.shadowRepeats('skill');
  context.reportUndescribed(undescribed, "VS Code's model is offered no such skill.");
  for (const location of locationsOf('command', context, settings))
    for (const file of filesAt(context, location)) if (file.endsWith('.prompt.md')) addCommand(context, location, file);
  for (const location of locationsOf('agent', context, settings))
    for (const file of filesAt(context, location)) if (isAgentFile(file)) addAgent(context, location, file);
}
