// The Agent Skills specification has these rules. What each tool really asks of a skill is in its loader.

export const MAX_NAME_LENGTH = 64;
export const MAX_DESCRIPTION_LENGTH = 1024;

export function isPortableName(name: string): boolean {
  return name.length <= MAX_NAME_LENGTH && /^[a-z\d]+(?:-[a-z\d]+)*$/.test(name);
}
