// VS Code finds skills, prompt files and custom agents directly in their locations, and no deeper.
import path from 'node:path';
import type { Header } from '../editors/header.ts';
import type { Origin, Search, Verdict } from '../editors/search.ts';
import type { LoadedEntry } from '../loader.ts';
import { filesAt, type Location, locationsOf } from './locations.ts';
import type { Settings } from './settings.ts';

const MAX_DESCRIPTION_LENGTH = 1024;

/** The model may not call it, so all depends on whether the user may. */
function forUserAlone(header: Header, why: string, how: string): Verdict {
  return header.text('user-invocable') === 'false'
    ? { state: 'disabled', reason: `${why} "user-invocable" is false, so you cannot choose it either.` }
    : { state: 'on-demand', reason: `${why} ${how}` };
}

function judgeSkill(header: Header, id: string): Verdict {
  const description = header.text('description');
  const how = `It arrives when you type /${id}.`;
  if (header.isTrue('disable-model-invocation'))
    return forUserAlone(header, 'VS Code hides this skill from the model.', how);
  if (!description) return forUserAlone(header, 'VS Code does not list a skill with no description to the model.', how);
  const isRenamed = (header.text('name') ?? id) !== id;
  const notes = [
    ...(isRenamed ? [`under its folder's name, and not its "name"`] : []),
    ...(description.length > MAX_DESCRIPTION_LENGTH ? ['with its description cut at 1,024 characters'] : []),
  ];
  return { state: 'loaded', reason: `${['VS Code lists this skill to the model', ...notes].join(', ')}.` };
}

/** The result lists the skills that the model would be offered if they had a description. */
export function addSkillsAt(search: Search, settings: Settings, location: Location): LoadedEntry[] {
  const origin = { ...location, off: settings.whyOff('chat.useAgentSkills') ?? location.off };
  return search.files.list(location.path, location.namedIn).flatMap((id) => {
    let isUndescribed = false;
    const entry = search.addDocument(
      origin,
      { kind: 'skill', id, path: path.join(location.path, id, 'SKILL.md') },
      (header) => {
        isUndescribed = !header.text('description') && !header.isTrue('disable-model-invocation');
        return judgeSkill(header, id);
      },
    );
    return entry && isUndescribed ? entry : [];
  });
}

export function addCommand(search: Search, origin: Origin, file: string): void {
  const name = { kind: 'command', id: path.basename(file).replace(/(\.prompt)?\.md$/, ''), path: file } as const;
  search.addDocument(origin, { ...name, state: 'on-demand' }, (header) => {
    const id = header.text('name') ?? name.id;
    const only = origin.plugin === undefined ? ' Only its Local sessions load prompt files.' : '';
    return { id, state: 'on-demand', reason: `VS Code adds this when you type /${id}.${only}` };
  });
}

export function addAgent(search: Search, origin: Origin, file: string): void {
  const name = {
    kind: 'agent',
    id: path.basename(file).replace(/(\.(agent|chatmode))?\.md$/, ''),
    path: file,
  } as const;
  search.addDocument(origin, name, (header) => {
    const isHidden = header.isTrue('disable-model-invocation') || header.text('infer') === 'false';
    const id = header.text('name') ?? name.id;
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

export function addSkillsCommandsAndAgents(search: Search, settings: Settings): void {
  const undescribed = locationsOf('skill', search, settings).flatMap((at) => addSkillsAt(search, settings, at));
  search.shadowRepeats('skill');
  search.findUndescribed(undescribed, "VS Code's model is offered no such skill.");
  for (const location of locationsOf('command', search, settings))
    for (const file of filesAt(search, location)) if (file.endsWith('.prompt.md')) addCommand(search, location, file);
  for (const location of locationsOf('agent', search, settings))
    for (const file of filesAt(search, location)) if (isAgentFile(file)) addAgent(search, location, file);
}
