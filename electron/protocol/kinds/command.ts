import { quote } from '../../base/diagnostics.ts';
import { quoteArgumentHint } from '../../formats/argument-hint.ts';
import { markdownTree } from '../discovery/markdown-tree.ts';
import type { MarkdownReader } from '../readers/markdown-entry.ts';
import type { KindModule } from './kind-module.ts';

export const commandReader: MarkdownReader<'command'> = {
  kind: 'command',
  keys: ['enabled', 'description', 'argument-hint'],
  repair: quoteArgumentHint,
  read({ id, fields, body, enabled }) {
    const hints = [fields.find('argument-hint')?.value].flat().filter((hint) => typeof hint === 'string');
    if (enabled && !body)
      fields.fail('missing_field', 'This command has no prompt, so it is not used. Write it below the front matter.');
    if (enabled && /\s/.test(id)) {
      const message = `A space ends a command's name, so ${quote(`/${id}`)} cannot be typed. Rename it, with hyphens.`;
      fields.report.add('warning', 'invalid_value', message);
    }
    const argumentHint = hints.join(' ').trim() || null;
    return { fields: { description: fields.text('description') ?? '', argumentHint, body } };
  },
};

/** `workflows` is Antigravity's name for the folder. Of two with one name, the one in `commands` wins. */
const workflowReader: MarkdownReader<'command'> = {
  ...commandReader,
  read: (input) => ({ ...commandReader.read(input), priority: -1 }),
};

export const COMMAND_FILES = { extension: /\.md$/i, separator: ':' };

export const command: KindModule<'command'> = {
  readFolder: markdownTree(commandReader, COMMAND_FILES),
  otherFolders: { workflows: markdownTree(workflowReader, COMMAND_FILES) },
  fromForm: ({ description, argumentHint }) => ({ description, 'argument-hint': argumentHint }),
};
