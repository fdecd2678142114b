export interface SkillFile {
  bytes: Buffer;
  isExecutable: boolean;
}

/** A skill is regular files alone. Each is listed by its path inside the skill, with forward slashes. */
export type SkillFiles = ReadonlyMap<string, SkillFile>;
