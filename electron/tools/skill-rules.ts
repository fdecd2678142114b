// A tool asks these things of a skill before it loads it. Dotdeck itself asks less.

export interface SkillFacts {
  name: string;
  description: string;
  /** The skill's folder has this name. */
  folder: string;
  /** The name stands in the front matter, and was not taken from the folder. */
  hasName: boolean;
  isYaml: boolean;
}

export const MAX_NAME_LENGTH = 64;
export const MAX_DESCRIPTION_LENGTH = 1024;

/** The Agent Skills specification has this rule for a name. */
export function isPortableName(name: string): boolean {
  return name.length <= MAX_NAME_LENGTH && /^[a-z\d]+(?:-[a-z\d]+)*$/.test(name);
}

/** Each rule returns what is wrong, or false if nothing is. */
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
} satisfies Record<string, (facts: SkillFacts) => string | false>;
export type SkillRule = keyof typeof RULES;

/**
 * The result says why a tool with these rules would pass over the skill in a file of this name, wherever it lay.
 * `readFacts` is called only if the name is right.
 */
export function whySkillIsRejected(
  rules: readonly SkillRule[],
  fileName: string,
  readFacts: () => SkillFacts,
): string | undefined {
  if (fileName !== 'SKILL.md') return 'Its file must be named SKILL.md, in capitals.';
  const facts = readFacts();
  return rules.map((rule) => RULES[rule](facts)).find((why) => why !== false);
}
