import { checkPortableSkill } from '../checks/portable-skill.ts';
import { isSavedByDotAgents } from '../dotagents/saved.ts';
import { reportUnsupported } from '../dotagents/unsupported.ts';
import type { MarkdownKind } from './markdown-entry.ts';

export const skillKind: MarkdownKind<'skill'> = {
  kind: 'skill',
  keys: ['name', 'description', 'id', 'enabled', 'disable-model-invocation'],
  read({ id, fallbackId, fields, enabled }) {
    // DotAgents saves a skill with an empty description, and offers it by its name.
    const description = fields.text('description') ?? (isSavedByDotAgents(fields) ? fields.text('name') : undefined);
    if (enabled && description === undefined && !fields.has('description')) {
      fields.fail(
        'missing_field',
        'This skill has no "description". Add one to its front matter that says when to use it.',
      );
    }
    const disableModelInvocation = fields.flag('disablemodelinvocation') ?? false;
    const name = fields.text('name');
    for (const field of enabled && fields.keys.includes('filepath') ? fields.all('filePath') : [])
      reportUnsupported(fields, field, 'warning', "the skill is this file's own text, with the files beside it");
    if (enabled && !fields.failed) checkPortableSkill(fields, fallbackId, name, description);
    return { fields: { name: name ?? id, description: description ?? '', disableModelInvocation } };
  },
};

/** A skill that a file beside it keeps from the model, whatever its front matter says. */
export const explicitOnlySkillKind: MarkdownKind<'skill'> = {
  ...skillKind,
  read: (input) => ({ fields: { ...skillKind.read(input).fields, disableModelInvocation: true } }),
};
