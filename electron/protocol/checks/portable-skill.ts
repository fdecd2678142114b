// Agent Skills has rules for a name and a description. Dotdeck asks for none of them and most tools ask for few, so these
// are notes, for a skill that is to be shared. A tool that is present and refuses the skill gives a warning of its own.

import { FILE_START, quote } from '../../base/diagnostics.ts';
import type { Fields } from '../../formats/fields.ts';
import { isPortableName, MAX_DESCRIPTION_LENGTH, MAX_NAME_LENGTH } from '../../tools/skill-rules.ts';

const NAME_RULE = 'up to 64 lower-case letters and digits, with single hyphens between them';

export function checkPortableSkill(fields: Fields, folder: string, name: string | undefined, description = ''): void {
  const { report } = fields;
  const note = (key: string, message: string) => report.add('info', 'skill_not_portable', message, fields.all(key)[0]);

  if (name === undefined) {
    const canFix = isPortableName(folder);
    const advice = canFix ? `Add "name: ${folder}"` : `Give it and its folder one of ${NAME_RULE}`;
    const message = `Gemini CLI and OpenCode do not load a skill that has no "name". ${advice}.`;
    report.add('info', 'skill_not_portable', message, FILE_START, canFix ? { fix: 'Add the name' } : undefined);
  } else if ([...name].length > MAX_NAME_LENGTH) {
    note(
      'name',
      `Codex and Copilot CLI do not load a skill whose name has over ${MAX_NAME_LENGTH} characters. Shorten it.`,
    );
  } else if (name !== folder) {
    const names = `Codex, Gemini CLI and OpenCode call this skill ${quote(name)}, and Claude Code ${quote(folder)}`;
    note('name', `${names}, after its folder. Cursor and VS Code require the two to be the same.`);
  }
  if (description.length > MAX_DESCRIPTION_LENGTH) {
    const limit =
      'Agent Skills allows 1,024 characters in a description, and Copilot CLI refuses a skill that has more';
    note('description', `${limit}. This one has ${description.length}.`);
  }
}
