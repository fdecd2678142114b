// What a tool asks of a skill before it loads it. Dotdeck itself asks less.
import path from 'node:path';
import { readText } from '../fs/read.ts';
import type { ResolvedEntryOf } from '../protocol/entry.ts';
import { isPortableName } from '../tools/skill-rules.ts';
import { inFile } from './kinds/kind-syncer.ts';
import { readMarkdown } from './markdown.ts';

type Skill = ResolvedEntryOf<'skill'>;

function factsOf({ source, realPath, fields }: Skill) {
  const { keys, isYaml } = inFile(source.path, () => readMarkdown(readText(realPath).text));
  return { ...fields, isYaml, hasName: Boolean(keys.name), folder: path.basename(path.dirname(source.path)) };
}
type Facts = ReturnType<typeof factsOf>;

/** Each gives what is wrong, if anything is. */
const RULES = {
  yaml: ({ isYaml }) => !isYaml && 'Its front matter is not valid YAML. Put the value in quotes; see Problems.',
  named: ({ hasName }) => !hasName && 'Its front matter needs a "name".',
  described: ({ description }) => !description && 'Its front matter needs a "description".',
  shortName: ({ name }) => [...name].length > 64 && 'Its "name" is longer than 64 characters.',
  shortDescription: ({ description }) =>
    [...description].length > 1024 && 'Its "description" is longer than 1,024 characters.',
  standardName: ({ name, folder }) =>
    !(isPortableName(name) && name === folder) &&
    'Its "name" must be that of its folder, in up to 64 lower-case letters, digits and hyphens.',
} satisfies Record<string, (facts: Facts) => string | false>;
export type SkillRule = keyof typeof RULES;

// Every tool asks about each skill, so its file is read once for each version.
const known = new WeakMap<Skill['fields'], Facts>();

/** Why a tool with these rules would pass the skill over, wherever it lay. */
export function whyRejected(skill: Skill, rules: readonly SkillRule[] = []): string | undefined {
  if (path.basename(skill.source.path) !== 'SKILL.md') return 'Its file must be named SKILL.md, in capitals.';
  const facts = known.get(skill.fields) ?? factsOf(skill);
  known.set(skill.fields, facts);
  return rules.map((rule) => RULES[rule](facts)).find((why) => why !== false);
}
