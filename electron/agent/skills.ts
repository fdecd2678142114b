import path from 'node:path';
import type { TracedText } from '../../shared/chat.ts';
import { DotdeckError, messageOf } from '../../shared/errors.ts';
import { splitFrontMatter } from '../formats/front-matter.ts';
import { parseInvocation } from '../formats/invocation.ts';
import { normalizeId } from '../formats/names.ts';
import { realPathOf } from '../fs/follow-links.ts';
import { readText } from '../fs/read.ts';
import type { ResolvedEntryOf } from '../protocol/entry.ts';
import { fillPlaceholders, type SkillContext } from './skill-placeholders.ts';

type Skill = ResolvedEntryOf<'skill'>;

/** An ID outranks another skill's name. */
export function findSkill(name: string, skills: readonly Skill[]): Skill | undefined {
  const wanted = normalizeId(name);
  return skills.find(({ id }) => id === wanted) ?? skills.find(({ fields }) => normalizeId(fields.name) === wanted);
}

export function unloadable({ id, source }: Skill, why: string): DotdeckError {
  return new DotdeckError('io_error', `The skill ${id} cannot be loaded from ${source.path}. ${why}`);
}

export const MOVED = 'It now leads to another place than the one that was checked.';

/** A skill is read as it is now, but only from the place that resolution checked. */
export function bodyOf(skill: Skill): string {
  if (realPathOf(skill.source.path) !== skill.realPath) throw unloadable(skill, MOVED);
  try {
    return splitFrontMatter(readText(skill.realPath).text).body;
  } catch (error) {
    throw unloadable(skill, messageOf(error));
  }
}

export const headingOf = ({ id }: Skill, folder: string) => `Skill: ${id}\nIts relative paths start at ${folder}`;

export function invokedSkill(text: string, skills: readonly Skill[]): Skill | undefined {
  const name = parseInvocation(text)?.name;
  return name ? findSkill(name, skills) : undefined;
}

/**
 * The model gets the result in place of `/name args`. The result is null when the text names no skill, and a skill that
 * cannot be read is an error.
 */
export function invokeSkill(text: string, skills: readonly Skill[], context: SkillContext): TracedText | null {
  const skill = invokedSkill(text, skills);
  if (!skill) return null;
  const folder = path.dirname(skill.source.path);
  const body = fillPlaceholders(bodyOf(skill), parseInvocation(text)?.rest ?? '', skill, folder, context);
  return { label: `/${skill.id}`, source: skill.source, text: `${headingOf(skill, folder)}\n\n${body}` };
}
