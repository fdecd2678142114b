// Agent Skills has rules for a name and a description. The protocol is looser, but other tools drop what breaks them.

import { FILE_START, quote } from '../../base/diagnostics.ts';
import type { Fields } from '../../formats/fields.ts';
import { isPortableName } from '../../tools/skill-rules.ts';

const MAX_DESCRIPTION_LENGTH = 1024;
const NAME_RULE = 'up to 64 lower-case letters and digits, with single hyphens between them';

export function checkPortableSkill(fields: Fields, folder: string, name: string | undefined, description = ''): void {
  const { report } = fields;
  const warn = (key: string, problem: string) =>
    report.add('warning', 'skill_not_portable', `Other tools may reject this skill: ${problem}.`, fields.all(key)[0]);

  if (name === undefined) {
    const canFix = isPortableName(folder);
    const advice = canFix ? `Add "name: ${folder}"` : `Give it and its folder one of ${NAME_RULE}`;
    const message = `Other tools may reject this skill, since it has no "name". ${advice}.`;
    report.add('info', 'skill_not_portable', message, FILE_START, canFix ? { fix: 'Add the name' } : undefined);
  } else if (!isPortableName(name)) {
    warn('name', `its name must be ${NAME_RULE}`);
  } else if (name !== folder) {
    warn('name', `its name must be that of its folder, ${quote(folder)}. Rename one of them`);
  }
  if (description.length > MAX_DESCRIPTION_LENGTH)
    warn('description', `its description has ${description.length} characters. Shorten it to 1,024`);
}
