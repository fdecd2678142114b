// This file reads what a `SKILL.md` says of itself.
import { stripVTControlCharacters } from 'node:util';
import { messageOf } from '../../../shared/errors.ts';
import { Report } from '../../base/diagnostics.ts';
import { parseDocument } from '../../formats/front-matter.ts';
import { toPlainText } from '../../formats/line-endings.ts';
import { encodingOf } from '../../formats/text-encoding.ts';
import { isMap } from '../../formats/values.ts';

export interface Description {
  name: string;
  description: string;
  isInternal: boolean;
  /** Dotdeck reads front matter that a strict reader of YAML, such as that of `skills`, refuses. */
  isStrictYaml: boolean;
}

const oneLine = (value: unknown) =>
  typeof value === 'string'
    ? stripVTControlCharacters(value)
        .replace(/[\r\n]+/g, ' ')
        .replace(/(?!\t)\p{Cc}/gu, '')
        .trim()
    : '';

/** A file that describes no skill gives the reason, as the end of a sentence. */
export function describeSkill(bytes: Buffer): Description | string {
  if (encodingOf(bytes) !== 'utf-8') return 'it is saved as UTF-16, and not as UTF-8.';
  const report = new Report({ layer: 'workspace', path: 'SKILL.md' });
  try {
    const { fields } = parseDocument(toPlainText(String(bytes)), report);
    const at = (key: string) => fields.find((field) => field.key === key)?.value;
    const [name, description, metadata] = [oneLine(at('name')), oneLine(at('description')), at('metadata')];
    if (!name || !description) return `its front matter has no ${name ? 'description' : 'name'}.`;
    return {
      name,
      description,
      isInternal: isMap(metadata) && /^true$/i.test(oneLine(metadata.internal)),
      isStrictYaml: !report.diagnostics.some(({ code }) => code === 'frontmatter_not_yaml'),
    };
  } catch (error) {
    return `its front matter cannot be read. ${oneLine(messageOf(error))}`;
  }
}
